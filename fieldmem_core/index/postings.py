"""An inverted index that takes one record at a time, and BM25 over it."""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.arrays import Floats, Ints, Mask
from fieldmem_core.index.growing import Growing
from fieldmem_core.text.analysis import POSTING

K1, B = 1.2, 0.5


class Postings:
    """Entries are kept in slot order. Most are also sorted by term; the newest few are scanned."""

    def __init__(self) -> None:
        self._terms = Growing(np.int64)
        self._counts = Growing(np.uint16)
        self._slots = Growing(np.int32)
        self._ends = Growing(np.int64)
        self.lengths = Growing(np.float32)
        self._order: Ints = np.zeros(0, np.int32)
        self._sorted_terms: Ints = np.zeros(0, np.int64)

    @property
    def nbytes(self) -> int:
        return 26 * len(self._terms) + 12 * len(self._ends)

    def extend(self, blobs: Sequence[bytes]) -> None:
        entries = np.frombuffer(b"".join(blobs), POSTING)
        sizes = np.array([len(blob) for blob in blobs]) // POSTING.itemsize
        local = np.repeat(np.arange(len(blobs)), sizes)
        self._slots.extend(local + len(self._ends))
        self._ends.extend(len(self._terms) + np.cumsum(sizes))
        self._terms.extend(entries["term"])
        self._counts.extend(entries["count"])
        self.lengths.extend(np.bincount(local, entries["count"], len(blobs)))

    def settle(self) -> None:
        """Merge the newest entries into the sorted ones, once scanning them costs more than that."""
        start = len(self._order)
        if len(self._terms) - start <= max(2048, start // 128):
            return
        order = start + np.argsort(self._terms.values[start:], kind="stable")
        terms = self._terms.values[order]
        if start:
            places = np.searchsorted(self._sorted_terms, terms, side="right")
            order, terms = np.insert(self._order, places, order), np.insert(self._sorted_terms, places, terms)
        self._order, self._sorted_terms = order.astype(np.int32, copy=False), terms

    def lookup(self, term: int) -> tuple[Ints, Ints]:
        """The slots that hold a term, in order, and how often each does."""
        start = len(self._order)
        low, high = self._sorted_terms.searchsorted((term, term + 1))
        newest = (self._terms.values[start:] == term).nonzero()[0]
        entries = np.concatenate((self._order[low:high], newest + start))
        return self._slots.values[entries], self._counts.values[entries]

    def terms_of(self, slot: int) -> tuple[Ints, Ints]:
        span = slice(self._ends.values[slot - 1] if slot else 0, self._ends.values[slot])
        return self._terms.values[span], self._counts.values[span]

    def bm25(self, terms: Sequence[int], visible: Mask) -> Floats:
        """Okapi BM25 with Lucene's idf, which stays positive even among one or two memories."""
        scores = np.zeros(len(visible), np.float32)
        total = int(np.count_nonzero(visible))
        mean_length = float(self.lengths.values.sum(where=visible)) / max(total, 1) or 1.0
        for term in terms:
            slots, counts = self.lookup(term)
            keep = visible[slots]
            slots, counts = slots[keep], counts[keep]
            damping = K1 * (1 - B + B * self.lengths.values[slots] / mean_length)
            scores[slots] += idf(len(slots), total) * (K1 + 1) * counts / (counts + damping)
        return scores


def idf(holders: int, total: int) -> float:
    return float(np.log1p((total - holders + 0.5) / (holders + 0.5)))
