"""Shorten a text to a budget of tokens.

The size is found by search, since no tokenizer is sure to count the parts as it counts the whole.
"""

from collections.abc import Callable

from fieldmem_core.text.estimate import CountTokens

_LONGEST_TOKEN = 16  # characters; more text than this for each token of the budget is not worth counting


def largest(limit: int, fits: Callable[[int], bool]) -> int:
    """By bisection, the largest size from 1 to `limit` that was seen to fit, or 0."""
    if limit < 1:
        return 0
    if fits(limit):
        return limit
    fitting = 0
    too_large = limit
    while too_large - fitting > 1:
        middle = (fitting + too_large) // 2
        if fits(middle):
            fitting = middle
        else:
            too_large = middle
    return fitting


def shorten(text: str, size: int) -> str:
    """At most `size` characters of the text, and an ellipsis where the rest was.

    It is the middle that goes, since a question often comes last.
    """
    if len(text) <= size:
        return text
    tail = size // 3
    head = size - tail
    return f"{text[:head]} … {text[len(text) - tail :]}"


def fit(render: Callable[[int], str], size: int, budget: int, count: CountTokens) -> str:
    """`render(n)` for the largest n up to `size` that keeps to `budget` tokens, or "" if none does."""
    best = largest(longest_worth_trying(size, budget), lambda n: count(render(n)) <= budget)
    return render(best) if best else ""


def longest_worth_trying(size: int, budget: int) -> int:
    """How many of `size` characters could possibly fit into `budget` tokens."""
    return min(size, budget * _LONGEST_TOKEN)
