"""One bit for each dimension of a vector. The more bits two vectors share, the smaller their angle."""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.values.arrays import Floats, Ints

_BATCH = 8192


class Sketch:
    def __init__(self, matrix: Floats, centre: Floats) -> None:
        self._centre = centre  # what all vectors have in common would set the same bits in each
        self._words = [GrowableArray(np.uint64) for _ in range(-(-len(centre) // 64))]
        for start in range(0, len(matrix), _BATCH):
            part = matrix[start : start + _BATCH]
            self.put(range(start, start + len(part)), part)

    def put(self, rows: Sequence[int], vectors: Floats) -> None:
        if rows:
            self._cover(max(rows) + 1)
            places = np.array(rows)
            for word, values in zip(self._words, self._bits(vectors).T, strict=True):
                word.values[places] = values

    def agreement(self, query: Floats, rows: int) -> Ints:
        self._cover(rows)
        shared = np.zeros(rows, np.uint16)
        for word, bits in zip(self._words, self._bits(query[None])[0], strict=True):
            shared += np.bitwise_count(word.values ^ ~bits)
        return shared

    def _cover(self, rows: int) -> None:
        for word in self._words:
            word.grow(max(0, rows - len(word)))

    def _bits(self, vectors: Floats) -> Ints:
        signs = np.zeros((len(vectors), 64 * len(self._words)), bool)
        signs[:, : len(self._centre)] = vectors > self._centre
        return np.packbits(signs, axis=1).view(np.uint64)
