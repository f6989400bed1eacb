"""How near each memory is to the question in meaning.

A small space is compared whole. In a larger one only likely answers are: those whose sketch is nearest or,
where no sketches are held, those that Chroma names; and those that share the question's words.
"""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.vectors import Vectors, split
from fieldmem_core.recall.scores import top
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import outbox
from fieldmem_core.values.arrays import Floats, Ints, Mask

# How many memories of a large space are compared exactly, by what picked them.
_BY_SKETCH = 400
_BY_CHROMA = 100
_BY_WORDS = 150
_SAMPLE = 256  # memories from which a large space's mean and spread are estimated
# A prior on the spread of cosines, worth eight memories, as one or two have no spread.
_USUAL_SPREAD = 0.1
_USUAL_WEIGHT = 8


class DenseScores:
    def __init__(self, view: View, query: Floats, embedded: Mask) -> None:
        self.query = query
        self.floor = view.store.embedder.anchors().floor
        """The embedder's cosine for unrelated texts."""
        self._view = view
        self._embedded = embedded
        held = view.index.vectors
        self._vectors = Vectors(len(query)) if held is None else held
        self._rows = np.zeros(len(embedded), np.int32) if held is None else None
        """Where each slot's vector lies in `_vectors`, if vectors are read from SQL as they are needed."""
        self._rows_used = 0
        self._complete = held is not None and len(held) <= view.store.settings.exact_limit
        self.cosine: Floats
        """By slot. One that is not `known` counts as the mean."""
        self.known: Mask
        background = self._compare_all() if self._complete else self._compare_sample()
        self._mean = float(background.mean())
        usual = _USUAL_SPREAD * (1 - self.floor)
        squares = len(background) * float(background.var()) + _USUAL_WEIGHT * usual**2
        self._spread: float = (squares / (len(background) + _USUAL_WEIGHT)) ** 0.5
        self.cosine[~self.known] = self._mean

    def find_nearest(self, allowed: Mask, keywords: Floats, k: int) -> None:
        """Work out the cosines of the likely answers."""
        if self._complete:
            return
        allowed = allowed & self._embedded
        sketches = self._vectors.sketches if self._rows is None else self._view.index.sketches
        if sketches and np.count_nonzero(allowed) <= _BY_SKETCH:
            nearest: Ints = allowed.nonzero()[0]
        elif sketches:
            nearest = top(sketches.likeness(self.query, len(allowed)), allowed, max(_BY_SKETCH, 4 * k))
        else:
            nearest = self._nearest_stored(allowed, max(_BY_CHROMA, 2 * k))
        self.refine(nearest)
        self.refine(top(keywords, allowed & (keywords > 0), max(_BY_WORDS, k)))

    def refine(self, slots: Ints) -> None:
        """Work out the cosines of these distinct slots."""
        if self._complete:
            return
        slots = slots[self._embedded[slots] & ~self.known[slots]]
        if not len(slots):
            return
        rows = slots
        if self._rows is not None:
            rows = self._rows[slots] = self._rows_used + np.arange(len(slots))
            self._rows_used += len(slots)
            _read(self._view, slots, self._vectors, rows.tolist())
        self.cosine[slots] = self._vectors.cosines_of(rows, self.query)
        self.known[slots] = True

    def standardised(self, slots: Ints | slice) -> Floats:
        return (self.cosine[slots] - self._mean) / self._spread

    def first_chunks(self, slots: Ints) -> Floats:
        """Zeros for a slot that was not compared."""
        vectors = self._vectors.first_chunks(slots if self._rows is None else self._rows[slots])
        vectors[~self.known[slots]] = 0
        return vectors

    def best_chunk(self, slot: int) -> int:
        row = slot if self._rows is None else self._rows[slot]
        return self._vectors.best_chunk(row, self.query) if self.known[slot] else 0

    def _compare_all(self) -> Floats:
        self.cosine = self._vectors.cosines(self.query)
        self.known = self._embedded
        return self.cosine if self.known.all() else self.cosine[self.known]

    def _compare_sample(self) -> Floats:
        self.cosine = np.zeros(len(self._embedded), np.float32)
        self.known = np.zeros(len(self._embedded), bool)
        everything = self._embedded.nonzero()[0]
        sample = everything[:: max(1, len(everything) // _SAMPLE)]
        self.refine(sample)
        return self.cosine[sample]

    def _nearest_stored(self, allowed: Mask, count: int) -> Ints:
        candidates: Ints = allowed.nonzero()[0]
        # Chroma knows nothing of filters, so it serves only those that let most memories through.
        if 2 * len(candidates) > len(self._view.index.slots):
            named = self._ask_chroma(2 * count)
            named = named[allowed[named]]
            if len(named) >= min(count // 2, len(candidates)):
                candidates = named
        if len(candidates) <= 4 * count:
            return candidates
        cosine = np.zeros(len(candidates), np.float32)
        for part in batches(range(len(candidates))):
            vectors = Vectors(len(self.query))
            _read(self._view, candidates[part], vectors, range(len(part)))
            cosine[part] = vectors.cosines(self.query)
        return candidates[np.argsort(-cosine, kind="stable")[:count]]

    def _ask_chroma(self, count: int) -> Ints:
        """The slots that it finds nearest, and those that it has not been sent yet.

        Empty if it cannot answer.
        """
        index = self._view.index
        spaces = index.space_keys()
        keys = self._view.store.chroma.nearest(spaces, self.query, count, len(index.slots)) or []
        if keys:
            keys += [key for space in spaces for key in outbox.not_in_chroma(self._view.db, space)]
        return np.unique(index.slots.held(keys))


def _read(view: View, slots: Ints, into: Vectors, rows: Sequence[int]) -> None:
    row_of = dict(zip(view.index["key"][slots].tolist(), rows, strict=True))
    into.cover(rows[-1] + 1)
    for part in outbox.read_vectors(view.db, list(row_of)):
        if part:
            into.put(split(np.array([row_of[key] for key in part]), list(part.values()), into.dimensions))
