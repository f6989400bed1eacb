"""An inverted index that takes one record at a time, and BM25 over it.

A slot is a memory's place in the space's arrays. An entry says that one slot holds one term so many times.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.text.analysis import POSTING
from fieldmem_core.text.terms import KIND_BITS, WORD
from fieldmem_core.values.arrays import Floats, Ints, Mask

K1 = 1.2  # BM25: how slowly repeats of a term stop adding to the score
B = 0.5  # BM25: how much a long memory is marked down, from 0 to 1

# The newest entries stay unsorted until there are more than both of these allow.
_MAX_UNSORTED = 1024
_SORTED_PER_UNSORTED = 512

_ENTRY_BITS = 2**32 - 1
_USUAL_ENTRIES = 32  # of a slot, at most; a few long texts at the start say nothing of the rest
_AT_ONCE = 65536  # entries, which bounds the temporary memory

# A term with this many times the holders allowed is not read at all: masking is unlikely to leave few enough.
_HOPELESSLY_COMMON = 8


class Found(NamedTuple):
    """An entry for each memory that holds one of the terms that were looked up."""

    term: Ints
    """Which of those terms, as an index into them."""
    slot: Ints
    times: Ints
    """How often the memory holds it."""


class Keywords(NamedTuple):
    """How a question's terms match the memories."""

    found: Found
    idf: Floats
    """By term."""
    bm25: Floats
    """By slot."""


class Postings:
    """Entries are kept in slot order. Most are also sorted by term; the newest few are scanned."""

    def __init__(self, expected: int = 0) -> None:
        """`expected` is the number of slots that are about to be loaded."""
        self._expected = expected
        # By entry.
        self._terms = GrowableArray(np.int64)
        self._counts = GrowableArray(np.uint16)
        self._slots = GrowableArray(np.int32)
        # By slot: where its entries end, and its number of words.
        self._ends = GrowableArray(np.int64)
        self.lengths = GrowableArray(np.float32)
        # All but the newest entries, each as its term's bucket and then its own number. Sorting such plain
        # numbers is many times as quick as finding the order of the terms.
        self._sorted: Ints = np.zeros(0, np.int64)

    @property
    def nbytes(self) -> int:
        by_entry = self._terms.nbytes + self._counts.nbytes + self._slots.nbytes
        by_slot = self._ends.nbytes + self.lengths.nbytes
        return by_entry + by_slot + self._sorted.nbytes

    def extend(self, blobs: Sequence[bytes]) -> None:
        """Add a slot for each blob, which is a record's stored array of `POSTING`."""
        entries = np.frombuffer(b"".join(blobs), POSTING)
        sizes = np.fromiter(map(len, blobs), np.int64, len(blobs)) // POSTING.itemsize
        if not len(self._ends):  # the first batch tells how much room all will need
            for column in (self._terms, self._counts, self._slots):
                column.reserve(int(min(len(entries) / len(blobs), _USUAL_ENTRIES) * self._expected))
        blob_of_entry = np.repeat(np.arange(len(blobs)), sizes)
        self._slots.extend(blob_of_entry + len(self._ends))
        self._ends.extend(len(self._terms) + np.cumsum(sizes))
        self._terms.extend(entries["term"])
        self._counts.extend(entries["count"])
        word_counts = entries["count"] * _is_word(entries["term"])
        self.lengths.extend(np.bincount(blob_of_entry, weights=word_counts, minlength=len(blobs)))

    def settle(self) -> None:
        """Merge the newest entries into the sorted ones, once scanning them costs more than that."""
        sorted_count = len(self._sorted)
        unsorted_count = len(self._terms) - sorted_count
        if unsorted_count <= max(_MAX_UNSORTED, sorted_count // _SORTED_PER_UNSORTED):
            return
        newest = np.arange(sorted_count, len(self._terms))
        for start in range(0, unsorted_count, _AT_ONCE):
            newest[start : start + _AT_ONCE] |= _buckets(
                self._terms.values[sorted_count + start :][:_AT_ONCE]
            )
        newest.sort()
        self._sorted = (
            np.insert(self._sorted, self._sorted.searchsorted(newest), newest) if sorted_count else newest
        )

    def lookup(self, terms: Sequence[int] | Ints, mask: Mask, most: int | None = None) -> Found:
        """Find the memories that hold any of the terms.

        Args:
            terms: What to look for. No term may stand twice.
            mask: By slot, whether the memory may be found.
            most: If given, terms that more than so many of those memories hold are left out.
        """
        wanted = np.asarray(terms, np.int64)

        # Among the sorted entries, those of one bucket are a range.
        buckets = _buckets(wanted)
        starts = self._sorted.searchsorted(buckets)
        sizes = self._sorted.searchsorted(buckets | _ENTRY_BITS, "right") - starts
        if most is not None:
            is_common = sizes > _HOPELESSLY_COMMON * most
            sizes[is_common] = 0
        # Lay the ranges end to end. A place in the result, plus its term's shift, is a place in the range.
        which_term = np.arange(len(wanted)).repeat(sizes)
        shifts = starts - (sizes.cumsum() - sizes)
        entries = self._sorted[np.arange(len(which_term)) + shifts.repeat(sizes)] & _ENTRY_BITS

        if len(self._sorted) < len(self._terms) and len(wanted):
            newest_terms, newest_entries = self._scan_unsorted(wanted)
            which_term = np.concatenate((which_term, newest_terms))
            entries = np.concatenate((entries, newest_entries))

        slots = self._slots.values[entries]
        keep = mask[slots] & (self._terms.values[entries] == wanted[which_term])  # terms may share a bucket
        if most is not None:
            is_common |= np.bincount(which_term[keep], minlength=len(wanted)) > most
            keep &= ~is_common[which_term]
        if not keep.all():
            which_term, slots, entries = which_term[keep], slots[keep], entries[keep]
        return Found(which_term, slots.astype(np.int64), self._counts.values[entries])

    def terms_of(self, slot: int) -> tuple[Ints, Ints]:
        """The terms that the memory holds, and how often it holds each."""
        start = self._ends.values[slot - 1] if slot else 0
        end = self._ends.values[slot]
        return self._terms.values[start:end], self._counts.values[start:end]

    def novelty(self, mask: Mask, in_time: Ints) -> tuple[Floats, Floats]:
        """For each slot: how many words it is the first to use, and the sum of 1 / each word's holders.

        Args:
            mask: By slot, whether the memory counts.
            in_time: All slots, the earliest first.
        """
        is_counted = mask[self._slots.values] & _is_word(self._terms.values)
        slots = self._slots.values[is_counted]
        words = self._terms.values[is_counted]

        # With the entries in the order of time, a word's first entry is its first use.
        rank_in_time = np.argsort(in_time)
        order = np.argsort(rank_in_time[slots], kind="stable")
        slots = slots[order]
        words = words[order]
        _, first_uses, word_of_entry, holders = np.unique(
            words, return_index=True, return_inverse=True, return_counts=True
        )
        new_words = np.bincount(slots[first_uses], minlength=len(mask))
        rarity = np.bincount(slots, weights=1 / holders[word_of_entry], minlength=len(mask))
        return new_words.astype(float), rarity.astype(float)

    def keywords(self, terms: Sequence[int], visible: Mask) -> Keywords:
        """Score the visible memories, of which there must be one at least, by Okapi BM25."""
        found = self.lookup(terms, visible)
        total = int(np.count_nonzero(visible))
        lengths = self.lengths.values
        visible_lengths = lengths if total == len(visible) else lengths[visible]  # the first saves a copy
        mean_length = float(visible_lengths.sum()) / total
        if mean_length == 0:  # no memory has a keyword
            mean_length = 1.0
        weights = idf(np.bincount(found.term, minlength=len(terms)), total)
        scores = weights[found.term] * saturated(found.times, lengths[found.slot] / mean_length)
        bm25 = np.bincount(found.slot, weights=scores, minlength=len(visible))
        return Keywords(found, weights, bm25.astype(np.float32))

    def _scan_unsorted(self, wanted: Ints) -> tuple[Ints, Ints]:
        """The newest entries that hold a wanted term: which term it is, and the entry's number."""
        sorted_count = len(self._sorted)
        newest = self._terms.values[sorted_count:]
        order = wanted.argsort()
        # A term above all the wanted ones would fall off the end. Any index will do for it, so it wraps.
        nearest = order[wanted.searchsorted(newest, sorter=order) % len(wanted)]
        matching = (wanted[nearest] == newest).nonzero()[0]
        return nearest[matching], sorted_count + matching


def idf(holders: Ints, total: int) -> Floats:
    """Lucene's inverse document frequency, which stays positive even among one or two memories."""
    weights: Floats = np.log1p((total - holders + 0.5) / (holders + 0.5))
    return weights


def saturated(times: Ints | Floats, relative_length: Floats) -> Floats:
    """BM25's term frequency: what so many uses are worth in a memory of this length, against the mean."""
    worth: Floats = (K1 + 1) * times / (times + K1 * (1 - B) + K1 * B * relative_length)
    return worth


def _buckets(terms: Ints) -> Ints:
    """A hash of each term in the high half, and zeros in the low one."""
    buckets: Ints = (terms ^ (terms << 32)) & ~_ENTRY_BITS
    return buckets


def _is_word(terms: Ints) -> Mask:
    is_word: Mask = (terms & KIND_BITS) == WORD
    return is_word
