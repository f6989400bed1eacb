"""Whether a hit is worth its tokens in a prompt.

The setting `abstain_below` is the price. As odds, it is the chance of helping that so many tokens must have.
"""

import math
from collections.abc import Sequence

from fieldmem_core.values.records import Hit

_PRICED_TOKENS = 1000
_BYTES_A_TOKEN = 3
_LABEL_TOKENS = 14  # a memory's date and speaker
_STATEMENT_TOKENS = 6  # its dash, and its share of a heading
_ATTENTION_TOKENS = 14  # charged for any line, however short, since the model must weigh it
# A task's labels name one or two statements that it needs, where several would help. So the fitted chances
# of statements are too low for tasks, and they get a discount.
_TASK_DISCOUNT = 0.6
_BESIDE_AN_ANSWER = 0.06
_PRIVATE_SURCHARGE = 5  # times the price, since a private memory makes the reply private too


def least_chance(
    abstain_below: float, tokens: float = (_STATEMENT_TOKENS + _ATTENTION_TOKENS) * (1 - _TASK_DISCOUNT)
) -> float:
    """From which so many tokens are worth showing. By default, the fewest that a hit is charged."""
    odds = abstain_below / max(1 - abstain_below, 1e-9)
    return min(odds * tokens / _PRICED_TOKENS, abstain_below)


def tokens(hit: Hit) -> float:
    """Roughly, and whatever the tokenizer, so that every worker would show the same."""
    return len(hit.excerpt.encode()) / _BYTES_A_TOKEN + (
        _STATEMENT_TOKENS if hit._statements else _LABEL_TOKENS
    )


def charged(hit: Hit, task: float) -> float:
    """`task` is the chance that the request is one."""
    discount = _TASK_DISCOUNT * task if hit._statements else 0
    return (tokens(hit) + _ATTENTION_TOKENS) * (1 - discount) * (_PRIVATE_SURCHARGE if hit.private else 1)


def beside_an_answer(best: float, lookup: float) -> float:
    """The least chance worth showing beside the `best`. Little adds to a plain question's answer."""
    return _BESIDE_AN_ANSWER * lookup * best**3


def are_worth_a_block(hits: Sequence[Hit], abstain_below: float) -> bool:
    """The block itself takes tokens and attention, so something in it must be likely enough to help."""
    return 1 - math.prod(1 - hit.confidence for hit in hits) >= abstain_below
