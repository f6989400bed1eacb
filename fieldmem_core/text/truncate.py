"""Making things fit by search, since no tokenizer is sure to count the parts as it counts the whole."""

from collections.abc import Callable

from fieldmem_core.text.estimate import CountTokens

_LONGEST_TOKEN = 16  # characters; more text than this for each token of the budget is not worth counting


def largest(limit: int, fits: Callable[[int], bool]) -> int:
    """The largest size from 1 to `limit` that was seen to fit, or 0."""
    if limit < 1 or fits(limit):
        return max(limit, 0)
    low, high = 0, limit
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


def shorten(text: str, size: int) -> str:
    """At most `size` characters of the text. Its middle goes, since a question often comes last."""
    if len(text) <= size:
        return text
    tail = size // 3
    return f"{text[: size - tail]} … {text[len(text) - tail :]}"


def fit(render: Callable[[int], str], size: int, budget: int, count: CountTokens) -> str:
    """`render(n)` for the largest n up to `size` that keeps to the budget, or nothing."""
    best = largest(longest_worth_trying(size, budget), lambda n: count(render(n)) <= budget)
    return render(best) if best else ""


def longest_worth_trying(size: int, budget: int) -> int:
    return min(size, budget * _LONGEST_TOKEN)
