"""How near each memory is to the question in meaning."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Meaning:
    query: Floats
    cosine: Floats
    """By slot. Where a memory's own is not known, the mean."""
    known: Mask
    mean: float
    spread: float
    _vectors: Vectors
    _held: Ints | None = None
    """The slots whose vectors were read, if that was not all of them."""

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


def exact(vectors: Vectors, query: Floats, known: Mask) -> Meaning:
    cosine = vectors.cosines(query)
    return _meaning(query, cosine, known, cosine if known.all() else cosine[known], vectors)


def from_candidates(
    view: View, chroma: Chroma, query: Floats, visible: Mask, allowed: Mask, keywords: Floats, k: int
) -> Meaning:
    """For a space too large to hold: read only the vectors of likely answers and of the turns around them."""
    index = view.arrays
    embedded = visible & index["embedded"]
    count = max(_CANDIDATES, 2 * k)
    seeds = np.union1d(
        _nearest(view, chroma, query, allowed & embedded, count), top(keywords, allowed, count)
    )
    everything = np.flatnonzero(embedded)
    sample = everything[:: max(1, len(everything) // _SAMPLE)]
    held = np.union1d(sequence.around(seeds, index["before"], index["after"], 2), sample)
    held = held[embedded[held]]
    vectors = _read(view, held)
    cosine, known = np.zeros(len(index), np.float32), np.zeros(len(index), bool)
    cosine[held], known[held] = vectors.cosines(query), True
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
    query: Floats, cosine: Floats, known: Mask, background: Floats, vectors: Vectors, held: Ints | None = None
) -> Meaning:
    mean, spread = float(background.mean()), float(background.std())
    cosine[~known] = mean
    return Meaning(query, cosine, known, mean, spread, vectors, held)
