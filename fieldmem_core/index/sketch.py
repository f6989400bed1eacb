"""One bit for each dimension of a vector. The more bits two vectors share, the smaller their angle.

Comparing bits is far cheaper than taking cosines, so a large space uses them to choose which to take.
"""

import math
from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.values.arrays import Floats, Ints

_WORD_BITS = 64  # the bits are packed into unsigned integers of this size
_BATCH_ROWS = 8192  # sketched at once, which bounds the temporary memory


class Sketch:
    """The bits of each row of a matrix."""

    def __init__(self, matrix: Floats, centre: Floats) -> None:
        """A bit says whether a value is above that of `centre`, which should be the vectors' mean.

        Against zero, what all vectors have in common would set the same bits in each.
        """
        self._centre = centre
        # An array for each word, with an entry for each row, so that a comparison reads memory in order.
        word_count = math.ceil(len(centre) / _WORD_BITS)
        self._words = [GrowableArray(np.uint64) for _ in range(word_count)]
        for start in range(0, len(matrix), _BATCH_ROWS):
            batch = matrix[start : start + _BATCH_ROWS]
            self.put(range(start, start + len(batch)), batch)

    def put(self, rows: Sequence[int], vectors: Floats) -> None:
        """Set these rows, which may be new, to the bits of these vectors."""
        if not rows:
            return
        self._grow_to(max(rows) + 1)
        places = np.array(rows)
        for word, values in zip(self._words, self._packed_bits(vectors).T, strict=True):
            word.values[places] = values

    def agreement(self, query: Floats, rows: int) -> Ints:
        """How many bits each row shares with the query. `rows` is how many the matrix has by now."""
        self._grow_to(rows)
        shared = np.zeros(rows, np.uint16)
        query_words = self._packed_bits(query[None])[0]
        for word, query_word in zip(self._words, query_words, strict=True):
            shared += np.bitwise_count(word.values ^ ~query_word)  # a bit is set where the two are equal
        return shared

    def _grow_to(self, rows: int) -> None:
        for word in self._words:
            word.grow(max(0, rows - len(word)))

    def _packed_bits(self, vectors: Floats) -> Ints:
        """A row of words for each vector. The last word is filled up with zeros."""
        bits = np.zeros((len(vectors), _WORD_BITS * len(self._words)), bool)
        bits[:, : len(self._centre)] = vectors > self._centre
        return np.packbits(bits, axis=1).view(np.uint64)
