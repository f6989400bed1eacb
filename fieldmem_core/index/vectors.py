"""A space's vectors in memory.

Products go through `np.vecdot`, not `@`: BLAS would start threads that spin on after it and slow the
embedder several times over.
"""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.index.sketch import Sketch
from fieldmem_core.values.arrays import STORED_FLOAT, Floats, Ints, to_matrix


class Vectors:
    """Row i of one matrix is slot i's first chunk. The further chunks of long texts stand in another."""

    def __init__(self, dimensions: int, expected: int = 0) -> None:
        self.dimensions = dimensions
        self._first = GrowableArray(np.float32, dimensions, expected=expected)
        self._further = GrowableArray(np.float32, dimensions)
        self._owners = GrowableArray(np.int32)
        self._spans = GrowableArray(np.int32, 2)  # by slot: the first and the count of its further chunks
        self._sketches: tuple[Sketch, Sketch] | None = None

    def __len__(self) -> int:
        return len(self._first) + len(self._further)

    @property
    def nbytes(self) -> int:
        held = self._first.nbytes + self._further.nbytes
        return held + held // 32 + self._owners.nbytes + self._spans.nbytes  # a sketch has a bit for a float

    def cover(self, slots: int) -> None:
        self._spans.grow(slots - len(self._first))
        self._first.grow(slots - len(self._first))

    def put(self, slots: Sequence[int], blobs: Sequence[bytes]) -> None:
        start = len(self._further)
        counts = (
            np.fromiter(map(len, blobs), np.int32, len(blobs)) // (STORED_FLOAT.itemsize * self.dimensions)
            - 1
        )
        first = chunks = to_matrix(b"".join(blobs), self.dimensions)
        further = chunks[:0]
        if counts.any():
            opens = np.zeros(len(chunks), bool)
            opens[(counts + 1).cumsum() - counts - 1] = True
            first = chunks[opens]
            further = chunks[~opens]
            self._further.extend(further)
            self._owners.extend(np.repeat(slots, counts))
            self._spans.values[slots] = np.stack((start + counts.cumsum() - counts, counts), axis=1)
        self._first.values[slots] = first
        if self._sketches:
            self._sketches[0].put(slots, first)
            self._sketches[1].put(range(start, len(self._further)), further)

    def cosines(self, query: Floats) -> Floats:
        """For each slot, the cosine of its best chunk."""
        best: Floats = np.vecdot(self._first.values, query)
        if len(self._further):
            np.maximum.at(best, self._owners.values, np.vecdot(self._further.values, query))
        return best

    def cosines_of(self, slots: Ints, query: Floats) -> Floats:
        best: Floats = np.vecdot(self._first.values[slots], query)
        starts, counts = self._spans.values[slots].T
        owner = np.arange(len(slots)).repeat(counts)
        if len(owner):
            rows = np.arange(len(owner)) + (starts - counts.cumsum() + counts)[owner]
            np.maximum.at(best, owner, np.vecdot(self._further.values[rows], query))
        return best

    def likeness(self, query: Floats) -> Ints:
        """For each slot, a rough and much quicker stand-in for its cosine."""
        if self._sketches is None:
            centre = self._first.values[:: max(1, len(self._first) // 1024)].mean(axis=0)
            self._sketches = Sketch(self._first.values, centre), Sketch(self._further.values, centre)
        best = self._sketches[0].agreement(query, len(self._first))
        np.maximum.at(best, self._owners.values, self._sketches[1].agreement(query, len(self._further)))
        return best

    def first_chunks(self, slots: Ints) -> Floats:
        return self._first.values[slots]

    def best_chunk(self, slot: int, query: Floats) -> int:
        start, count = self._spans.values[slot]
        chunks = np.vstack((self._first.values[slot], self._further.values[start : start + count]))
        return int(np.argmax(np.vecdot(chunks, query)))
