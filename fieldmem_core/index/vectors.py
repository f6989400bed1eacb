"""A space's vectors in memory."""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.arrays import Floats, Ints
from fieldmem_core.index.growing import Growing


class Vectors:
    """Row i of one matrix is slot i's first chunk. The further chunks of long texts stand in another."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._first = Growing(np.float32, dimensions)
        self._further = Growing(np.float32, dimensions)
        self._owners = Growing(np.int32)
        self._spans: dict[int, slice] = {}

    def __len__(self) -> int:
        return len(self._first) + len(self._further)

    @property
    def nbytes(self) -> int:
        return 4 * self.dimensions * len(self)

    def cover(self, slots: int) -> None:
        self._first.grow(slots - len(self._first))

    def put(self, slots: Sequence[int], blobs: Sequence[bytes]) -> None:
        width = 4 * self.dimensions
        self._first.values[slots] = self._matrix(b"".join(blob[:width] for blob in blobs))
        for slot, blob in zip(slots, blobs, strict=True):
            if len(blob) > width:
                further = self._matrix(blob[width:])
                self._spans[slot] = slice(len(self._further), len(self._further) + len(further))
                self._further.extend(further)
                self._owners.extend(np.full(len(further), slot))

    def cosines(self, query: Floats) -> Floats:
        """For each slot, the cosine of its best chunk."""
        best: Floats = self._first.values @ query
        if len(self._further):
            np.maximum.at(best, self._owners.values, self._further.values @ query)
        return best

    def first_chunks(self, slots: Ints) -> Floats:
        return self._first.values[slots]

    def best_chunk(self, slot: int, query: Floats) -> int:
        if slot not in self._spans:
            return 0
        chunks = np.vstack((self._first.values[slot], self._further.values[self._spans[slot]]))
        return int(np.argmax(chunks @ query))

    def _matrix(self, data: bytes) -> Floats:
        return np.frombuffer(data, "<f4").reshape(-1, self.dimensions)
