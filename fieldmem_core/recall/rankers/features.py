"""What is measured of each active memory. Each signal has one fitted weight.

*Sources* say how well a memory matches the question, and their light flows along the edges. *Gains* say
how likely a memory is to be the answer to whatever light reaches it, and stay where they are.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from fieldmem_core.index.postings import saturated
from fieldmem_core.index.sittings import NONE
from fieldmem_core.recall.match import Match
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, Ints, Mask, distinct
from fieldmem_core.values.checks import DAY

SOURCES = (
    "meaning", "meaning_excess", "keywords", "keywords_squared", "words_before", "words_around",
    "sitting_keywords", "sitting_meaning", "subject_named", "said_then", "said_near_then",
)  # fmt: skip
GAINS = (
    "speaker_named", "speaker_named_first", "speaks_of_then", "tells_when", "assistant", "assistant_asked",
    "first_person", "opens_sitting", "has_name", "has_number", "asking",
)  # fmt: skip
EXPLAINED = {
    "subject_named": "the question names its subject",
    "said_then": "said at the time asked about",
    "speaker_named": "the question names its speaker",
    "speaks_of_then": "speaks of the time asked about",
}

_AROUND, _BEFORE = 5, 2  # turns
_FOREIGN_TRUST = 0.1  # in meaning, where the embedder does not know the language


class Signals:
    def __init__(self, match: Match) -> None:
        self._match = match
        bm25 = match.keywords.bm25
        self._keywords: Floats = bm25 / (bm25.max() or 1)

    def _meaning(self, slots: Ints | slice) -> Floats:
        if self._match.meaning is None:
            return np.zeros_like(self._keywords[slots])
        standardised = self._match.meaning.standardised(slots)
        return standardised if self._match.understood else _FOREIGN_TRUST * standardised

    def promise(self) -> Floats:
        """For every slot, a rough score that decides which become active."""
        index, question = self._match.index, self._match.question
        rough = self._meaning(slice(None)) + 6 * self._keywords
        if question.speakers:
            rough += np.float32(3) * _among(index["speaker"], question.speakers)
        if question.said_in:
            rough += np.float32(5) * self._said_then(index["at"])
        if not question.asks_listener and index["assistant"].any():
            rough -= np.float32(2) * index["assistant"]
        if index.sources:
            rough -= self._match.doubt(slice(None))
        return rough

    def measure(self, nodes: Ints) -> tuple[Floats, Floats]:
        """The sources and the gains, a row for each signal and a column for each node."""
        index, question = self._match.index, self._match.question
        traits, at, assistant = index.traits.values[nodes], index["at"][nodes], index["assistant"][nodes]
        meaning, keywords, speaker = self._meaning(nodes), self._keywords[nodes], index["speaker"][nodes]
        sittings = distinct(index["sitting"][nodes])
        sitting = sittings.searchsorted(index["sitting"][nodes])
        best_meaning = np.full(len(sittings), -9, np.float32)
        np.maximum.at(best_meaning, sitting, meaning)
        words_before, words_around = self._words_nearby(nodes)
        values = {
            "meaning": meaning,
            "meaning_excess": np.maximum(meaning - 2, 0),
            "keywords": keywords,
            "keywords_squared": keywords**2,
            "words_before": words_before,
            "words_around": words_around,
            "sitting_keywords": self._sitting_keywords(sittings)[sitting],
            "sitting_meaning": best_meaning[sitting],
            "subject_named": self._subject_named(nodes),
            "said_then": self._said_then(at),
            "said_near_then": self._said_near_then(at),
            "speaker_named": _among(speaker, question.speakers),
            "speaker_named_first": _among(speaker, question.speakers[:1]),
            "speaks_of_then": self._speaks_of_then(traits["first_day"], traits["last_day"]),
            "tells_when": question.asks_when and traits["first_day"] > 0,
            "assistant": assistant,
            "assistant_asked": question.asks_listener and assistant,
            "first_person": traits["first_person"],
            "opens_sitting": (sittings[sitting] == nodes) & (index["conversation"][nodes] != NONE),
            "has_name": traits["has_name"],
            "has_number": traits["has_number"],
            "asking": traits["asking_share"],
        }
        table = np.empty((len(values), len(nodes)))
        for row, name in zip(table, (*SOURCES, *GAINS), strict=True):
            row[:] = values[name]
        return table[: len(SOURCES)], table[len(SOURCES) :]

    def _words_nearby(self, nodes: Ints) -> tuple[Floats, Floats]:
        """How much of the question a turn covers together with those just before it, and those around it."""
        index, (found, idf, _) = self._match.index, self._match.keywords
        worth = idf * (np.bincount(found.term, minlength=len(idf)) > 0)
        rarest = np.argsort(-worth, kind="stable")[:32]
        bit = np.zeros(len(idf), np.uint32)
        bit[rarest] = 1 << np.arange(len(rarest))
        held = np.zeros(len(index), np.uint32)
        np.add.at(held, found.slot, bit[found.term])
        back, on = (held[_walk(nodes, index[way])] for way in ("before", "after"))
        union: Callable[..., Ints] = np.bitwise_or.reduce
        covered = np.stack((union(back[: _BEFORE + 1]), union(back) | union(on)))
        shares = ((covered[..., None] & bit[rarest]) > 0) @ (worth[rarest] / (worth[rarest].sum() or 1))
        return shares[0], shares[1]

    def _sitting_keywords(self, sittings: Ints) -> Floats:
        """BM25 of each sitting as one text."""
        index, (found, idf, _) = self._match.index, self._match.keywords
        row_of = np.full(len(index), len(sittings), np.int32)
        row_of[sittings] = np.arange(len(sittings))
        cells = row_of[index["sitting"][found.slot]] * len(idf) + found.term
        times = np.bincount(cells, found.times, (len(sittings) + 1) * len(idf)).reshape(
            len(sittings) + 1, -1
        )[:-1]
        lengths = index["sitting_length"][sittings] + 1
        scores: Floats = saturated(times, (lengths / lengths.mean())[:, None]) @ idf
        return scores / (scores.max() or 1)

    def _subject_named(self, nodes: Ints) -> Mask | bool:
        match = self._match
        subjects = list({terms.term(name, terms.SUBJECT) for name in match.question.names})
        return bool(subjects) and np.isin(nodes, match.index.postings.lookup(subjects, match.visible).slot)

    def _said_then(self, at: Ints) -> Mask:
        inside = np.zeros(len(at), bool)
        for start, end in self._match.question.said_in:
            inside |= (at >= start) & (at < end)
        return inside

    def _said_near_then(self, at: Ints) -> Floats:
        """Fades more slowly afterwards, since people tell of things after they happen."""
        fit = np.zeros(len(at))
        for start, end in self._match.question.said_in:
            scale = DAY + (end - start) / 10
            distance = np.maximum(start - at, 0) / scale + np.maximum(at - end, 0) / (scale + 3 * DAY)
            fit = np.maximum(fit, np.exp(-distance))
        return fit

    def _speaks_of_then(self, first: Ints, last: Ints) -> Mask:
        fits = np.zeros(len(first), bool)
        for start, end in self._match.question.periods:
            as_exact = last - first <= max(7, (end - start).days)
            fits |= (first <= end.toordinal()) & (last >= start.toordinal()) & as_exact
        return fits


def _among(values: Ints, few: Sequence[int]) -> Mask:
    mask = np.zeros(len(values), bool)
    for value in few:
        mask |= values == value
    return mask


def _walk(nodes: Ints, neighbour: Ints) -> Ints:
    """Row n holds each node's nth neighbour, or the last that it has."""
    rows = np.empty((_AROUND + 1, len(nodes)), np.int64)
    rows[0] = nodes
    for here, there in pairwise(rows):
        there[:] = neighbour[here]
        np.copyto(there, here, where=there == NONE)
    return rows
