"""A space's vectors in memory.

Products go through `np.vecdot`, not `@`: BLAS would start threads that spin on after it and slow the
embedder several times over.
"""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.index.sketch import Chunks, Sketches
from fieldmem_core.values.arrays import STORED_FLOAT, Floats, Ints, to_matrix


def split(slots: Ints, blobs: Sequence[bytes], dimensions: int) -> Chunks:
    """`blobs` are the stored vectors of these slots."""
    rows = to_matrix(b"".join(blobs), dimensions)
    if len(rows) == len(blobs):
        return Chunks(slots, rows, np.zeros(len(slots), np.int32), rows[:0])
    counts = np.fromiter(map(len, blobs), np.int32, len(blobs)) // (STORED_FLOAT.itemsize * dimensions)
    opens = np.zeros(len(rows), bool)
    opens[counts.cumsum() - counts] = True
    return Chunks(slots, rows[opens], counts - 1, rows[~opens])


class Vectors:
    """Row i of one matrix is slot i's first chunk. The further chunks of long texts stand in another."""

    def __init__(self, dimensions: int, expected: int = 0) -> None:
        self.dimensions = dimensions
        self._first = GrowableArray(np.float32, dimensions, expected=expected)
        self._further = GrowableArray(np.float32, dimensions)
        self._owners = GrowableArray(np.int32)
        self._spans = GrowableArray(np.int32, 2)  # by slot: the first and the count of its further chunks
        self._sketches: Sketches | None = None
        self._last: tuple[Floats, Floats] | None = None
        """A query and its cosines, which the searches for one prompt share."""

    def __len__(self) -> int:
        return len(self._first) + len(self._further)

    @property
    def nbytes(self) -> int:
        held = self._first.nbytes + self._further.nbytes
        return held + held // 32 + self._owners.nbytes + self._spans.nbytes  # a sketch has a bit for a float

    @property
    def sketches(self) -> Sketches:
        """They are made when first needed."""
        if self._sketches is None:
            self._sketches = Sketches()
            counts = self._spans.values[:, 1]
            further = self._further.values[self._owners.values.argsort(kind="stable")]
            self._sketches.put(Chunks(np.arange(len(counts)), self._first.values, counts, further))
        return self._sketches

    def cover(self, slots: int) -> None:
        self._spans.grow(slots - len(self._first))
        self._first.grow(slots - len(self._first))
        self._last = None

    def put(self, chunks: Chunks) -> None:
        slots, first, counts, further = chunks
        if len(further):
            self._spans.values[slots] = np.stack(
                (len(self._further) + counts.cumsum() - counts, counts), axis=1
            )
            self._further.extend(further)
            self._owners.extend(slots.repeat(counts))
        self._first.values[slots] = first
        self._last = None
        if self._sketches:
            self._sketches.put(chunks)

    def cosines(self, query: Floats) -> Floats:
        """For each slot, the cosine of its best chunk."""
        if self._last is None or self._last[0] is not query:
            best: Floats = np.vecdot(self._first.values, query)
            if len(self._further):
                np.maximum.at(best, self._owners.values, np.vecdot(self._further.values, query))
            self._last = query, best
        return self._last[1].copy()

    def cosines_of(self, slots: Ints, query: Floats) -> Floats:
        best: Floats = np.vecdot(self._first.values[slots], query)
        if not len(self._further):
            return best
        starts, counts = self._spans.values[slots].T
        owner = np.arange(len(slots)).repeat(counts)
        if len(owner):
            rows = np.arange(len(owner)) + (starts - counts.cumsum() + counts)[owner]
            np.maximum.at(best, owner, np.vecdot(self._further.values[rows], query))
        return best

    def first_chunks(self, slots: Ints) -> Floats:
        return self._first.values[slots]

    def best_chunk(self, slot: int, query: Floats) -> int:
        start, count = self._spans.values[slot]
        chunks = np.vstack((self._first.values[slot], self._further.values[start : start + count]))
        return int(np.argmax(np.vecdot(chunks, query)))
