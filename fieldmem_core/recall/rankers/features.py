"""What is measured of each active memory. Each feature has one fitted weight.

*Sources* say how well a memory matches the question, and their light flows along the edges. *Gains* say
how likely a memory is to be the answer to whatever light reaches it, and stay where they are.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from fieldmem_core.index.postings import saturated
from fieldmem_core.index.sittings import NONE
from fieldmem_core.models.weights import Features
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.text import terms
from fieldmem_core.text.dates import Period
from fieldmem_core.values.arrays import Floats, Ints, Mask, distinct
from fieldmem_core.values.checks import DAY
from fieldmem_core.values.lazy import cached_property

_TURNS_AROUND = 5
_TURNS_BEFORE = 2
_MOST_WORDS = 32  # of the question, for the features that keep a bit for each
_FOREIGN_TRUST = 0.1  # in meaning, where the embedder does not know the language


def seed_scores(candidates: Candidates) -> Floats:
    """For every slot, a rough score that decides which become active."""
    index = candidates.index
    question = candidates.question
    everything = slice(None)
    rough = _meaning(candidates, everything) + 6 * _keywords(candidates, everything)
    if question.speakers:
        rough += np.float32(3) * _among(index["speaker"], question.speakers)
    if question.said_in:
        rough += np.float32(5) * within(index["at"], question.said_in)
    if not question.asks_listener and index["reply"].any():
        rough -= np.float32(2) * index["reply"]
    if index.sources:
        rough -= candidates.doubt(everything)
    return rough


class Active:
    """The active memories, with what several features need of them. Each array has an entry for each."""

    def __init__(self, candidates: Candidates, slots: Ints) -> None:
        self.candidates = candidates
        self.index = candidates.index
        self.question = candidates.question
        self.slots = slots
        self.at = self.index["at"][slots]
        self.speaker = self.index["speaker"][slots]
        self.assistant = self.index["reply"][slots]
        self.traits = self.index.traits.values[slots]
        self.meaning = _meaning(candidates, slots)
        self.keywords = _keywords(candidates, slots)
        self.sittings = distinct(self.index["sitting"][slots])
        """The first turns of the sittings that they belong to."""
        self.sitting = self.sittings.searchsorted(self.index["sitting"][slots])
        """A place in `sittings`."""

    @cached_property
    def words_nearby(self) -> Floats:
        """How much of the question each turn covers: with those before it, and with those around it."""
        found, idf, _ = self.candidates.keywords
        worth = idf * (np.bincount(found.term, minlength=len(idf)) > 0)
        rarest = np.argsort(-worth, kind="stable")[:_MOST_WORDS]
        bit = np.zeros(len(idf), np.uint32)
        bit[rarest] = 1 << np.arange(len(rarest))
        held = np.zeros(len(self.index), np.uint32)
        np.add.at(held, found.slot, bit[found.term])
        earlier = held[_walk(self.slots, self.index["before"])]
        later = held[_walk(self.slots, self.index["after"])]
        union: Callable[..., Ints] = np.bitwise_or.reduce
        covered = np.stack((union(earlier[: _TURNS_BEFORE + 1]), union(earlier) | union(later)))
        has_word: Any = (covered[..., None] & bit[rarest]) > 0
        shares: Floats = has_word @ (worth[rarest] / (worth[rarest].sum() or 1))
        return shares


SOURCES = Features[Active]("sources")
GAINS = Features[Active]("gains")


@SOURCES
def meaning(active: Active) -> Floats:
    """Its cosine with the question, in standard deviations above the space's mean."""
    return active.meaning


@SOURCES
def meaning_excess(active: Active) -> Floats:
    """The part of that beyond two deviations, which lets the weight of meaning level off."""
    return np.maximum(active.meaning - 2, 0)


@SOURCES
def keywords(active: Active) -> Floats:
    """Its BM25, as a share of the best in the space."""
    return active.keywords


@SOURCES
def keywords_squared(active: Active) -> Floats:
    """The square of that, which sets the best matches apart."""
    return active.keywords**2


@SOURCES
def words_before(active: Active) -> Floats:
    """The share of the question's words, by rarity, that it and the two turns before it hold."""
    shares: Floats = active.words_nearby[0]
    return shares


@SOURCES
def words_around(active: Active) -> Floats:
    """The same for the five turns on either side."""
    shares: Floats = active.words_nearby[1]
    return shares


@SOURCES
def sitting_keywords(active: Active) -> Floats:
    """The BM25 of its whole sitting, read as one text."""
    found, idf, _ = active.candidates.keywords
    index = active.index
    count = len(active.sittings)
    row_of = np.full(len(index), count, np.int32)  # a spare last row takes the sittings that are not active
    row_of[active.sittings] = np.arange(count)
    cells = row_of[index["sitting"][found.slot]] * len(idf) + found.term
    times = np.bincount(cells, found.times, (count + 1) * len(idf)).reshape(count + 1, -1)[:-1]
    lengths = index["sitting_length"][active.sittings] + 1
    scores: Floats = saturated(times, (lengths / lengths.mean())[:, None]) @ idf
    return (scores / (scores.max() or 1))[active.sitting]


@SOURCES
def sitting_meaning(active: Active) -> Floats:
    """The best `meaning` among the active turns of its sitting."""
    best = np.full(len(active.sittings), -9, np.float32)
    np.maximum.at(best, active.sitting, active.meaning)
    return best[active.sitting]


@SOURCES
def subject_named(active: Active) -> Mask | bool:
    """It is a document about someone or something that the question names."""
    subjects = list({terms.term(name, terms.SUBJECT) for name in active.question.names})
    if not subjects:
        return False
    return np.isin(active.slots, active.index.postings.lookup(subjects, active.candidates.visible).slot)


@SOURCES
def said_then(active: Active) -> Mask:
    """It was said in a period that the question asks about."""
    return within(active.at, active.question.said_in)


@SOURCES
def said_near_then(active: Active) -> Floats:
    """How near to such a period it was said. It fades more slowly afterwards, when people tell of things."""
    nearness = np.zeros(len(active.at))
    for start, end in active.question.said_in:
        scale = DAY + (end - start) / 10
        early = np.maximum(start - active.at, 0) / scale
        late = np.maximum(active.at - end, 0) / (scale + 3 * DAY)
        nearness = np.maximum(nearness, np.exp(-(early + late)))
    return nearness


@GAINS
def speaker_named(active: Active) -> Mask:
    """The question names its speaker."""
    return _among(active.speaker, active.question.speakers)


@GAINS
def speaker_named_first(active: Active) -> Mask:
    """Its speaker is the first whom the question names."""
    return _among(active.speaker, active.question.speakers[:1])


@GAINS
def speaks_of_then(active: Active) -> Mask:
    """It mentions a time that overlaps the one asked about, and is about as exact."""
    return speaks_of(active.traits, active.question.periods)


@GAINS
def tells_when(active: Active) -> Mask | bool:
    """The question asks when, and it mentions a time."""
    return active.question.asks_when and active.traits["first_day"] > 0


@GAINS
def assistant(active: Active) -> Mask:
    """The assistant said it, which mostly repeats or generalises what the user said."""
    return active.assistant


@GAINS
def assistant_asked(active: Active) -> Mask | bool:
    """The assistant said it, and the question is about the assistant's words."""
    return active.question.asks_listener and active.assistant


@GAINS
def first_person(active: Active) -> Floats:
    """Its speaker talks about themselves."""
    return active.traits["first_person"]


@GAINS
def opens_sitting(active: Active) -> Mask:
    """It is the first turn of a sitting, where people tell their news."""
    opens: Mask = (active.sittings[active.sitting] == active.slots) & (
        active.index["conversation"][active.slots] != NONE
    )
    return opens


@GAINS
def has_name(active: Active) -> Floats:
    """It holds a proper name."""
    return active.traits["has_name"]


@GAINS
def has_number(active: Active) -> Floats:
    """It holds a number."""
    return active.traits["has_number"]


@GAINS
def asking(active: Active) -> Floats:
    """The share of it that is questions, which seldom answer one."""
    return active.traits["asking_share"]


EXPLAINED = {
    subject_named.__name__: "the question names its subject",
    said_then.__name__: "said at the time asked about",
    speaker_named.__name__: "the question names its speaker",
    speaks_of_then.__name__: "speaks of the time asked about",
}
"""The features that a hit's `why` mentions, and how."""


def _meaning(candidates: Candidates, slots: Ints | slice) -> Floats:
    if candidates.dense is None:
        return np.zeros_like(candidates.keywords.bm25[slots])
    standardised = candidates.dense.standardised(slots)
    return standardised if candidates.understood else _FOREIGN_TRUST * standardised


def _keywords(candidates: Candidates, slots: Ints | slice) -> Floats:
    bm25 = candidates.keywords.bm25
    return bm25[slots] / (bm25.max() or 1)


def speaks_of(traits: Any, periods: Sequence[Period]) -> Mask:
    first = traits["first_day"]
    last = traits["last_day"]
    fits = np.zeros(len(first), bool)
    for start, end in periods:
        as_exact = last - first <= max(7, (end - start).days)
        fits |= (first <= end.toordinal()) & (last >= start.toordinal()) & as_exact
    return fits


def within(times: Ints, periods: Sequence[tuple[int, int]]) -> Mask:
    inside = np.zeros(len(times), bool)
    for start, end in periods:
        inside |= (times >= start) & (times < end)
    return inside


def _among(values: Ints, few: Sequence[int]) -> Mask:
    """`np.isin`, which takes several times as long for so few."""
    mask = np.zeros(len(values), bool)
    for value in few:
        mask |= values == value
    return mask


def _walk(slots: Ints, neighbour: Ints) -> Ints:
    """Row n holds each slot's nth neighbour, or the last that it has."""
    rows = np.empty((_TURNS_AROUND + 1, len(slots)), np.int64)
    rows[0] = slots
    for here, there in pairwise(rows):
        there[:] = neighbour[here]
        np.copyto(there, here, where=there == NONE)
    return rows
