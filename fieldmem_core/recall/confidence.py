"""The chance that a memory helps with a request: a regression that `training/helping.py` fits."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fieldmem_core.index.sittings import NONE
from fieldmem_core.models.weights import Features
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.scores import places_in_groups
from fieldmem_core.recall.shortlist import FeedbackLinks, Ranked
from fieldmem_core.store.tables.repairs import Action
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, logistic

_FIRST_SHARE = 0.35
_SHARES_FALL = 1.3  # as a power of the place
_NEAR = 0.35  # a cosine
_RELATED = 0.22
_BY_WORDS_ALONE = 0.5  # the chance that some match of words helps, where meaning cannot be compared


class Evidence:
    """A request beside its ranking. A feature has one number, or one for each ranked memory."""

    def __init__(self, candidates: Candidates, ranked: Sequence[Ranked], shares: Floats) -> None:
        assert candidates.dense is not None
        self.candidates = candidates
        self.index = index = candidates.index
        self.intent = candidates.question.intent
        self.slots = np.array([place.slot for place in ranked])
        self.log_share = np.log(shares + 1e-9)
        self.traits = index.traits.values[self.slots]
        self.assistant = index["reply"][self.slots]
        self.nearness = (candidates.dense.cosine[self.slots] - candidates.dense.floor) / (
            1 - candidates.dense.floor
        )
        self.small_talk = candidates.small_talk()
        found, idf, _ = candidates.keywords
        rarest = np.log(len(index.slots) + 1)  # the idf of a word that one memory holds, or none
        worth = np.minimum(idf, rarest)
        held = np.bincount(found.slot, worth[found.term], len(index))[self.slots]
        self.covered = held / (worth.sum() or 1)
        self.rare_words = np.minimum(held / rarest, 2)


def against(chance: float) -> float:
    """The chance of a kind of request that needs nothing, on the scale of the odds that it lowers."""
    return -math.log(1.02 - chance)


HELPS = Features[Evidence]("helps", with_constant=True)


@HELPS
def log_share(evidence: Evidence) -> Any:
    """The logarithm of its share of the ranking."""
    return evidence.log_share


@HELPS
def log_place(evidence: Evidence) -> Any:
    """The logarithm of its place there."""
    return np.log1p(np.arange(len(evidence.slots)))


@HELPS
def nearness(evidence: Evidence) -> Any:
    """Its cosine with the request, where unrelated texts have 0."""
    return evidence.nearness


@HELPS
def nearest(evidence: Evidence) -> Any:
    """The same for the nearest of the ranked memories."""
    return evidence.nearness.max()


@HELPS
def covered(evidence: Evidence) -> Any:
    """The share of the request's words, by rarity, that it holds."""
    return evidence.covered


@HELPS
def best_covered(evidence: Evidence) -> Any:
    """The same for the memory that holds most."""
    return evidence.covered.max()


@HELPS
def rare_words(evidence: Evidence) -> Any:
    """How many very rare words that memory's match amounts to, up to two."""
    return evidence.rare_words.max()


@HELPS
def size(evidence: Evidence) -> float:
    """The logarithm of the number of memories: among many, one is near by chance."""
    return float(np.log10(min(int(np.count_nonzero(evidence.candidates.allowed)), 1000)))


@HELPS
def assistant(evidence: Evidence) -> Any:
    """The assistant said it, and the request is not about the assistant's words."""
    return evidence.assistant & (not evidence.candidates.question.asks_listener)


@HELPS
def asking(evidence: Evidence) -> Any:
    """The share of it that is questions."""
    return evidence.traits["asking_share"]


@HELPS
def length(evidence: Evidence) -> Any:
    """How long it is, up to 60 words."""
    return evidence.traits["length"]


@HELPS
def bare(evidence: Evidence) -> Any:
    """It has hardly a word, and so is a little near to anything."""
    return 1 / (1 + evidence.index.postings.lengths.values[evidence.slots])


@HELPS
def far(evidence: Evidence) -> Any:
    """How far it falls short of any real nearness. A share says little when nothing matches."""
    return np.maximum(_NEAR - evidence.nearness, 0) * (1 - evidence.covered)


@HELPS
def nothing_near(evidence: Evidence) -> Any:
    """The same for the nearest memory of all. In a small space, one that is unrelated has a large share."""
    return 10 * max(_RELATED - evidence.nearness.max(), 0) * (1 - evidence.covered.max())


@HELPS
def speaker_named(evidence: Evidence) -> bool:
    """The request names someone who speaks in the space."""
    return bool(evidence.candidates.question.speakers)


@HELPS
def stranger(evidence: Evidence) -> bool:
    """The space's speakers have names, and the request names only someone whom it has never heard of."""
    question = evidence.candidates.question
    if question.speakers or not question.names:
        return False
    found, idf, _ = evidence.candidates.keywords
    holders = np.bincount(found.term, minlength=len(idf)).tolist()
    unheard = {term for term, count in zip(question.words, holders, strict=True) if not count}
    names_a_stranger = any(unheard.issuperset(map(terms.word_term, name.split())) for name in question.names)
    return names_a_stranger and evidence.index.count_names() > 1


@HELPS
def small_talk(evidence: Evidence) -> float:
    """How near the request is to a greeting or a thanks."""
    return evidence.small_talk


@HELPS
def chat(evidence: Evidence) -> float:
    """By its words it asks for nothing."""
    return against(evidence.intent.chat)


@HELPS
def no_topic(evidence: Evidence) -> float:
    """It asks for a time, a sitting or the profile, which are not found by a match."""
    return against(evidence.intent.recap + evidence.intent.resume + evidence.intent.profile)


@HELPS
def general(evidence: Evidence) -> Any:
    """It asks for general knowledge, which a document may hold and a chat seldom does."""
    return against(evidence.candidates.question.general) * ~document(evidence)


@HELPS
def general_and_covered(evidence: Evidence) -> Any:
    """It seems to, but the memory holds its words, and they are rare."""
    return general(evidence) * evidence.covered**2 * evidence.rare_words


@HELPS
def personal(evidence: Evidence) -> bool:
    """The request speaks of the user, or of a speaker."""
    return evidence.candidates.question.personal


@HELPS
def document(evidence: Evidence) -> Any:
    """The memory is no turn of a chat."""
    return evidence.index["conversation"][evidence.slots] == NONE


@HELPS
def task(evidence: Evidence) -> float:
    """The request is a task or a remark, and so no question about the past."""
    return evidence.candidates.question.task


@HELPS
def task_and_nearness(evidence: Evidence) -> Any:
    """For those, nearness in meaning says less."""
    return task(evidence) * evidence.nearness


@HELPS
def task_and_assistant(evidence: Evidence) -> Any:
    """For those, the ranking has already marked replies down."""
    return task(evidence) * evidence.assistant


@HELPS
def overview(evidence: Evidence) -> float:
    """The request asks for a summary, a list or a count, which needs many memories."""
    return evidence.intent.overview


@HELPS
def overview_and_share(evidence: Evidence) -> Any:
    """For those, the ranking says less."""
    return evidence.intent.overview * evidence.log_share


@HELPS
def overview_and_repeats(evidence: Evidence) -> Any:
    """And each further turn of one sitting adds less."""
    return evidence.intent.overview * np.log1p(places_in_groups(evidence.index["sitting"][evidence.slots]))


def judged(candidates: Candidates, ranked: Sequence[Ranked], *, by_place: bool = False) -> list[Ranked]:
    """The ranking with each memory's chance.

    The weights were fitted on the field's shares. Other rankings go `by_place`, with the field's usual ones.
    """
    shares = (
        _FIRST_SHARE / np.arange(1, len(ranked) + 1) ** _SHARES_FALL
        if by_place
        else np.array([place.share for place in ranked])
    )
    if candidates.dense is None or not candidates.understood:
        matches = candidates.keywords.bm25[[place.slot for place in ranked]] > 0
        lit = _BY_WORDS_ALONE * matches.any() * shares
        chances: Floats = np.where(matches, np.sqrt(_BY_WORDS_ALONE * lit), lit)
    else:
        chances = logistic(HELPS.weights @ HELPS.measure(Evidence(candidates, ranked, shares), len(ranked)))
    return [
        place._replace(chance=0 if place.is_empty else chance)
        for place, chance in zip(ranked, chances.tolist(), strict=True)
    ]


def after_stages(before: Sequence[Ranked], after: Sequence[Ranked], links: FeedbackLinks) -> list[Ranked]:
    """A stage knows what the regression does not. What it moves up is as likely as any that it passes."""
    old = {place.slot: (number, place) for number, place in enumerate(before)}
    settled = []
    for number, place in enumerate(after):
        was_at, was = old.get(place.slot, (len(after), place))
        chance = was.chance
        if number < was_at:
            chance = max([chance, *(each.chance for each in before[number:was_at])])
        if place.share < was.share:
            chance *= (place.share / was.share) ** 0.5
        told = links.told.get(place.slot) or links.guessed.get(place.slot)
        if told and told.link.action is Action.EXPAND:
            chance = max(chance, told.chance * place.share)
        settled.append(place._replace(chance=min(chance, 1)))
    return settled
