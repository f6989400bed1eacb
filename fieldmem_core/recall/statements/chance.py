"""From a statement's share of a request's need to the chance that it helps, as `training/helping.py` fits it.

Shares add up to 1, but one request needs ten statements and another none.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fieldmem_core.models.weights import Features
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.confidence import against
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.values.arrays import Floats, Ints, logistic

_UNRANKED = 0.002  # about the chance of a message that the ranking did not find


class Shares(NamedTuple):
    """Of the best statements, the best first."""

    candidates: Candidates
    shares: Floats
    nearness: Floats
    slots: Ints
    ranked: Sequence[Ranked]
    """The messages, with their chances."""


STATEMENT_HELPS = Features[Shares]("statement_helps", with_constant=True)


@STATEMENT_HELPS
def log_share(best: Shares) -> Any:
    """The logarithm of its share."""
    return np.log(best.shares + 1e-9)


@STATEMENT_HELPS
def nearness(best: Shares) -> Any:
    """Its cosine with the request, where unrelated texts have 0."""
    return best.nearness


@STATEMENT_HELPS
def question(best: Shares) -> float:
    """The request is no task. The ranking of messages answers the others better."""
    return 1 - best.candidates.question.task


@STATEMENT_HELPS
def question_and_message(best: Shares) -> Any:
    """For those, the logarithm of the chance that its message helps."""
    chances = {place.slot: place.chance for place in best.ranked}
    return question(best) * np.log1p(
        np.array([chances.get(slot, 0) for slot in best.slots.tolist()]) / _UNRANKED
    )


@STATEMENT_HELPS
def question_and_share(best: Shares) -> Any:
    """And its share says less."""
    return question(best) * log_share(best)


@STATEMENT_HELPS
def personal(best: Shares) -> bool:
    """The request speaks of the user, or of a speaker."""
    return best.candidates.question.personal


@STATEMENT_HELPS
def remark(best: Shares) -> float:
    """The request only tells something."""
    return best.candidates.question.intent.remark


@STATEMENT_HELPS
def general(best: Shares) -> Any:
    """It asks for general knowledge, which a note may hold and a person's words seldom do."""
    return against(best.candidates.question.general) * best.candidates.index["person"][best.slots]


@STATEMENT_HELPS
def no_topic(best: Shares) -> float:
    """It is small talk, or asks for a time, a sitting or the profile."""
    kinds = best.candidates.question.intent
    return against(kinds.chat + kinds.recap + kinds.resume + kinds.profile)


@STATEMENT_HELPS
def small_talk(best: Shares) -> float:
    """How near it is to a greeting or a thanks."""
    return best.candidates.small_talk()


def of(best: Shares) -> Floats:
    return logistic(STATEMENT_HELPS.weights @ STATEMENT_HELPS.measure(best, len(best.shares)))
