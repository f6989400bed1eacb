"""How near each memory is to the question in meaning."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldmem_core.arrays import Floats, Ints, Mask
from fieldmem_core.graph import sequence
from fieldmem_core.index.cache import View
from fieldmem_core.index.vectors import Vectors
from fieldmem_core.recall.scores import top
from fieldmem_core.store import outbox
from fieldmem_core.store.chroma import Chroma
from fieldmem_core.store.database import batches

_CANDIDATES = 100
_SAMPLE = 256
_USUAL_SPREAD, _USUAL_WEIGHT = (
    0.1,
    8,
)  # a prior worth eight memories, as one or two have no spread of their own


class Query(NamedTuple):
    vector: Floats
    floor: float
    """The embedder's cosine for unrelated texts."""


@dataclass(frozen=True)
class Meaning:
    query: Floats
    floor: float
    cosine: Floats
    """By slot. Where a memory's own is not known, the mean."""
    known: Mask
    mean: float
    spread: float
    _vectors: Vectors
    _held: Ints | None = None
    """The slots whose vectors were read, if that was not all of them."""

    def standardised(self) -> Floats:
        return (self.cosine - self.mean) / self.spread

    def first_chunks(self, slots: Ints) -> Floats:
        vectors: Floats = self._vectors.first_chunks(self._rows(slots)) * self.known[slots, None]
        return vectors

    def best_chunk(self, slot: int) -> int:
        if not self.known[slot]:
            return 0
        return self._vectors.best_chunk(int(self._rows(np.array(slot))), self.query)

    def _rows(self, slots: Ints) -> Ints:
        return (
            slots if self._held is None else np.minimum(self._held.searchsorted(slots), len(self._held) - 1)
        )


def exact(vectors: Vectors, query: Query, known: Mask) -> Meaning:
    cosine = vectors.cosines(query.vector)
    return _meaning(query, cosine, known, cosine if known.all() else cosine[known], vectors)


def from_candidates(
    view: View, chroma: Chroma, query: Query, visible: Mask, allowed: Mask, keywords: Floats, k: int
) -> Meaning:
    """For a space too large to hold: read only the vectors of likely answers and of the turns around them."""
    index = view.arrays
    embedded = visible & index["embedded"]
    count = max(_CANDIDATES, 2 * k)
    seeds = np.union1d(
        _nearest(view, chroma, query.vector, allowed & embedded, count), top(keywords, allowed, count)
    )
    everything = np.flatnonzero(embedded)
    sample = everything[:: max(1, len(everything) // _SAMPLE)]
    held = np.union1d(sequence.around(seeds, index["before"], index["after"], 2), sample)
    held = held[embedded[held]]
    vectors = _read(view, held)
    cosine, known = np.zeros(len(index), np.float32), np.zeros(len(index), bool)
    cosine[held], known[held] = vectors.cosines(query.vector), True
    return _meaning(query, cosine, known, cosine[sample], vectors, held)


def _nearest(view: View, chroma: Chroma, query: Floats, allowed: Mask, count: int) -> Ints:
    index = view.arrays
    candidates = np.flatnonzero(allowed)
    # Chroma knows nothing of filters, so it serves only those that let most memories through.
    if 2 * len(candidates) > len(index.slots) and (keys := chroma.nearest(index.key, query, 2 * count)):
        keys += outbox.not_in_chroma(view.db, index.key)
        slots = np.unique(np.array([index.slots[key] for key in keys if key in index.slots], np.int64))
        if np.count_nonzero(allowed[slots]) >= min(count // 2, len(candidates)):
            candidates = slots[allowed[slots]]
    cosine = np.zeros(len(candidates), np.float32)
    for part in batches(range(len(candidates))):
        cosine[part] = _read(view, candidates[part]).cosines(query)
    return candidates[np.argsort(-cosine, kind="stable")[:count]]


def _read(view: View, slots: Ints) -> Vectors:
    keys = view.arrays["key"][slots].tolist()
    rows = {key: row for row, key in enumerate(keys)}
    vectors = Vectors(view.arrays.dimensions)
    vectors.cover(len(keys))
    for part in outbox.read_vectors(view.db, keys):
        vectors.put([rows[row.record] for row in part], [row.data for row in part])
    return vectors


def _meaning(
    query: Query, cosine: Floats, known: Mask, background: Floats, vectors: Vectors, held: Ints | None = None
) -> Meaning:
    mean, usual = float(background.mean()), _USUAL_SPREAD * (1 - query.floor)
    squares = len(background) * float(background.var()) + _USUAL_WEIGHT * usual**2
    spread = (squares / (len(background) + _USUAL_WEIGHT)) ** 0.5
    cosine[~known] = mean
    return Meaning(query.vector, query.floor, cosine, known, mean, spread, vectors, held)
