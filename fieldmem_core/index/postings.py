"""An inverted index that takes one record at a time, and BM25 over it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.text import terms as text_terms
from fieldmem_core.text.analysis import POSTING
from fieldmem_core.values.arrays import Floats, Ints, Mask

K1, B = 1.2, 0.5


class Found(NamedTuple):
    """An entry for each memory that holds one of the terms that were looked up."""

    term: Ints
    """Which of those terms."""
    slot: Ints
    times: Ints


class Keywords(NamedTuple):
    found: Found
    idf: Floats
    """By term."""
    bm25: Floats
    """By slot."""


class Postings:
    """Entries are kept in slot order. Most are also sorted by term; the newest few are scanned."""

    def __init__(self) -> None:
        self._terms = GrowableArray(np.int64)
        self._counts = GrowableArray(np.uint16)
        self._slots = GrowableArray(np.int32)
        self._ends = GrowableArray(np.int64)
        self.lengths = GrowableArray(np.float32)
        self._order: Ints = np.zeros(0, np.int32)
        self._sorted_terms: Ints = np.zeros(0, np.int64)

    @property
    def nbytes(self) -> int:
        entries = self._terms.nbytes + self._counts.nbytes + self._slots.nbytes
        return (
            entries + self._ends.nbytes + self.lengths.nbytes + self._order.nbytes + self._sorted_terms.nbytes
        )

    def extend(self, blobs: Sequence[bytes]) -> None:
        entries = np.frombuffer(b"".join(blobs), POSTING)
        sizes = np.array([len(blob) for blob in blobs]) // POSTING.itemsize
        local = np.repeat(np.arange(len(blobs)), sizes)
        self._slots.extend(local + len(self._ends))
        self._ends.extend(len(self._terms) + np.cumsum(sizes))
        self._terms.extend(entries["term"])
        self._counts.extend(entries["count"])
        is_word = entries["term"] & text_terms.KIND_BITS == text_terms.WORD
        self.lengths.extend(np.bincount(local, entries["count"] * is_word, len(blobs)))

    def settle(self) -> None:
        """Merge the newest entries into the sorted ones, once scanning them costs more than that."""
        start = len(self._order)
        if len(self._terms) - start <= max(1024, start // 512):
            return
        order = start + np.argsort(self._terms.values[start:])
        terms = self._terms.values[order]
        if start:
            places = np.searchsorted(self._sorted_terms, terms, side="right")
            order, terms = np.insert(self._order, places, order), np.insert(self._sorted_terms, places, terms)
        self._order, self._sorted_terms = order.astype(np.int32, copy=False), terms

    def lookup(self, terms: Sequence[int] | Ints, mask: Mask, most: int | None = None) -> Found:
        """The slots of the mask that hold these distinct terms. With `most`, of rare terms only."""
        wanted = np.asarray(terms, np.int64)
        low = self._sorted_terms.searchsorted(wanted)
        sizes = self._sorted_terms.searchsorted(wanted, "right") - low
        if most is not None:
            common = sizes > 8 * most  # far too many, however many of them are dead
            sizes[common] = 0
        which = np.arange(len(wanted)).repeat(sizes)
        entries = self._order[np.arange(len(which)) + (low - sizes.cumsum() + sizes)[which]]
        start = len(self._order)
        if start < len(self._terms) and len(wanted):
            newest, by_term = self._terms.values[start:], wanted.argsort()
            nearest = by_term[wanted.searchsorted(newest, sorter=by_term) % len(wanted)]
            same = (wanted[nearest] == newest).nonzero()[0]
            which, entries = np.concatenate((which, nearest[same])), np.concatenate((entries, start + same))
        slots = self._slots.values[entries]
        keep = mask[slots]
        if most is not None:
            keep &= ~(common | (np.bincount(which[keep], minlength=len(wanted)) > most))[which]
        return Found(which[keep], slots[keep].astype(np.int64), self._counts.values[entries[keep]])

    def terms_of(self, slot: int) -> tuple[Ints, Ints]:
        span = slice(self._ends.values[slot - 1] if slot else 0, self._ends.values[slot])
        return self._terms.values[span], self._counts.values[span]

    def novelty(self, mask: Mask, in_time: Ints) -> tuple[Floats, Floats]:
        """For each slot: how many words it is the first to use, and the sum of 1 / each word's holders."""
        entries = mask[self._slots.values] & (self._terms.values & text_terms.KIND_BITS == text_terms.WORD)
        slots = self._slots.values[entries]
        order = np.argsort(np.argsort(in_time)[slots], kind="stable")
        _, first, word, holders = np.unique(self._terms.values[entries][order], True, True, True)
        slots = slots[order]
        rarity = np.bincount(slots, 1 / holders[word], len(mask)).astype(float)
        return np.bincount(slots[first], minlength=len(mask)).astype(float), rarity

    def keywords(self, terms: Sequence[int], visible: Mask) -> Keywords:
        """Okapi BM25 with Lucene's idf, which stays positive even among one or two memories."""
        found, lengths = self.lookup(terms, visible), self.lengths.values
        total = int(np.count_nonzero(visible))
        mean_length = float(lengths.sum() if total == len(visible) else lengths[visible].sum()) / total or 1.0
        weights = idf(np.bincount(found.term, minlength=len(terms)), total)
        scores = weights[found.term] * saturated(found.times, lengths[found.slot] / mean_length)
        return Keywords(found, weights, np.bincount(found.slot, scores, len(visible)).astype(np.float32))


def idf(holders: Ints, total: int) -> Floats:
    weights: Floats = np.log1p((total - holders + 0.5) / (holders + 0.5))
    return weights


def saturated(times: Ints | Floats, relative_length: Floats) -> Floats:
    worth: Floats = (K1 + 1) * times / (times + K1 * (1 - B) + K1 * B * relative_length)
    return worth
