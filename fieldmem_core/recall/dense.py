"""How near each memory is to the question in meaning.

A small space is compared whole. In a larger one only likely answers are: those whose sketch is nearest or,
where the vectors are too many to hold, those that Chroma names, and those that share the question's words.
"""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.cache import View
from fieldmem_core.index.vectors import Vectors
from fieldmem_core.recall.scores import top
from fieldmem_core.store.chroma.base import Chroma
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import outbox
from fieldmem_core.values.arrays import Floats, Ints, Mask

_BY_SKETCH, _BY_CHROMA, _BY_WORDS, _SAMPLE = 400, 100, 150, 256
_USUAL_SPREAD, _USUAL_WEIGHT = 0.1, 8  # a prior worth eight memories, as one or two have no spread


class DenseScores:
    def __init__(self, view: View, query: Floats, floor: float, embedded: Mask, exact_limit: int) -> None:
        """`floor` is the embedder's cosine for unrelated texts."""
        self.query, self.floor = query, floor
        self._view, self._embedded = view, embedded
        held = view.arrays.vectors
        self._vectors = Vectors(len(query)) if held is None else held
        self._rows = np.zeros(len(embedded), np.int32) if held is None else None  # of vectors read from SQL
        self._rows_used = 0
        self.complete = held is not None and len(held) <= exact_limit
        if self.complete:
            self.cosine, self.known = self._vectors.cosines(query), embedded
            background = self.cosine if embedded.all() else self.cosine[embedded]
        else:
            self.cosine, self.known = np.zeros(len(embedded), np.float32), np.zeros(len(embedded), bool)
            everything = embedded.nonzero()[0]
            sample = everything[:: max(1, len(everything) // _SAMPLE)]
            self.refine(sample)
            background = self.cosine[sample]
        self.mean, usual = float(background.mean()), _USUAL_SPREAD * (1 - floor)
        squares = len(background) * float(background.var()) + _USUAL_WEIGHT * usual**2
        self.spread: float = (squares / (len(background) + _USUAL_WEIGHT)) ** 0.5
        self.cosine[~self.known] = self.mean

    def find_candidates(self, chroma: Chroma, allowed: Mask, keywords: Floats, k: int) -> None:
        if self.complete:
            return
        allowed = allowed & self._embedded
        if self._rows is None:
            nearest = top(self._vectors.likeness(self.query), allowed, max(_BY_SKETCH, 4 * k))
        else:
            nearest = self._nearest_stored(chroma, allowed, max(_BY_CHROMA, 2 * k))
        self.refine(nearest)
        self.refine(top(keywords, allowed & (keywords > 0), max(_BY_WORDS, k)))

    def refine(self, slots: Ints) -> None:
        """Work out the cosines of these distinct slots. Until then each counts as the mean."""
        if self.complete or not len(rows := (slots := slots[self._embedded[slots] & ~self.known[slots]])):
            return
        if self._rows is not None:
            rows = self._rows[slots] = self._rows_used + np.arange(len(slots))
            self._rows_used += len(slots)
            _read(self._view, slots, self._vectors, rows.tolist())
        self.cosine[slots], self.known[slots] = self._vectors.cosines_of(rows, self.query), True

    def standardised(self, slots: Ints | slice) -> Floats:
        return (self.cosine[slots] - self.mean) / self.spread

    def first_chunks(self, slots: Ints) -> Floats:
        vectors = self._vectors.first_chunks(slots if self._rows is None else self._rows[slots])
        vectors[~self.known[slots]] = 0
        return vectors

    def best_chunk(self, slot: int) -> int:
        row = slot if self._rows is None else self._rows[slot]
        return self._vectors.best_chunk(row, self.query) if self.known[slot] else 0

    def _nearest_stored(self, chroma: Chroma, allowed: Mask, count: int) -> Ints:
        index, candidates = self._view.arrays, allowed.nonzero()[0]
        spaces = index.space_keys()
        # Chroma knows nothing of filters, so it serves only those that let most memories through.
        if 2 * len(candidates) > len(index.slots) and (
            keys := chroma.nearest(spaces, self.query, 2 * count, len(index.slots))
        ):
            keys += [key for space in spaces for key in outbox.not_in_chroma(self._view.db, space)]
            slots = np.unique(np.array([index.slots[key] for key in keys if key in index.slots], np.int64))
            if np.count_nonzero(allowed[slots]) >= min(count // 2, len(candidates)):
                candidates = slots[allowed[slots]]
        if len(candidates) <= 4 * count:
            return candidates
        cosine = np.zeros(len(candidates), np.float32)
        for part in batches(range(len(candidates))):
            vectors = Vectors(len(self.query))
            _read(self._view, candidates[part], vectors, range(len(part)))
            cosine[part] = vectors.cosines(self.query)
        return candidates[np.argsort(-cosine, kind="stable")[:count]]


def _read(view: View, slots: Ints, into: Vectors, rows: Sequence[int]) -> None:
    row_of = dict(zip(view.arrays["key"][slots].tolist(), rows, strict=True))
    into.cover(rows[-1] + 1)
    for part in outbox.read_vectors(view.db, list(row_of)):
        into.put([row_of[key] for key, _ in part], [data for _, data in part])
