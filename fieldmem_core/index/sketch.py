"""One bit for each dimension of a vector. The more bits two vectors share, the smaller their angle.

Comparing bits is far cheaper than taking cosines, so a large space uses them to choose which to take.
"""

import math
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.values.arrays import Floats, Ints

_WORD_BITS = 64  # the bits are packed into unsigned integers of this size
_BATCH_ROWS = 8192  # sketched at once, which bounds the temporary memory
_COMPARED_AT_ONCE = 32768  # rows, whose temporaries then stay in the processor's cache
_CENTRE_SAMPLE = 1024
_CENTRE_PRIOR = 64  # vectors of zeros, since the mean of the first few says little of the rest


class Chunks(NamedTuple):
    """The vectors of some slots."""

    slots: Ints
    first: Floats
    """A row for each."""
    counts: Ints
    """How many further chunks each has."""
    further: Floats


class Sketches:
    """Of a space's vectors."""

    def __init__(self) -> None:
        self._matrices: tuple[_Bits, _Bits] | None = None  # first chunks by slot, and further ones
        self._owners = GrowableArray(np.int32)

    @property
    def nbytes(self) -> int:
        return self._owners.nbytes + sum(each.nbytes for each in self._matrices or ())

    def put(self, chunks: Chunks) -> None:
        if self._matrices is None:
            # Against zero, what all vectors have in common would set the same bits in each.
            sample = chunks.first[:: max(1, len(chunks.first) // _CENTRE_SAMPLE)]
            centre = sample.sum(axis=0) / (len(sample) + _CENTRE_PRIOR)
            self._matrices = _Bits(centre), _Bits(centre)
        first, further = self._matrices
        first.put(chunks.slots, chunks.first)
        further.put(len(self._owners) + np.arange(len(chunks.further)), chunks.further)
        self._owners.extend(chunks.slots.repeat(chunks.counts))

    def likeness(self, query: Floats, slots: int) -> Ints:
        """For each slot, a rough and much quicker stand-in for its cosine."""
        assert self._matrices is not None
        first, further = self._matrices
        best = first.agreement(query, slots)
        if len(self._owners):
            np.maximum.at(best, self._owners.values, further.agreement(query, len(self._owners)))
        return best


class _Bits:
    """For each row of a matrix, whether each value is above that of `centre`."""

    def __init__(self, centre: Floats) -> None:
        self._centre = centre
        # An array for each word, with an entry for each row, so that a comparison reads memory in order.
        self._words = [GrowableArray(np.uint64) for _ in range(math.ceil(len(centre) / _WORD_BITS))]

    @property
    def nbytes(self) -> int:
        return sum(word.nbytes for word in self._words)

    def put(self, rows: Ints, vectors: Floats) -> None:
        """Set these rows, which may be new, to the bits of these vectors."""
        self._grow_to(int(rows.max(initial=-1)) + 1)
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = slice(start, start + _BATCH_ROWS)
            for word, values in zip(self._words, self._packed(vectors[batch]).T, strict=True):
                word.values[rows[batch]] = values

    def agreement(self, query: Floats, rows: int) -> Ints:
        """How many bits each row shares with the query. `rows` is how many the matrix has by now."""
        self._grow_to(rows)
        shared = np.zeros(rows, np.uint16)
        opposites = ~self._packed(query[None])[0]
        for start in range(0, rows, _COMPARED_AT_ONCE):
            batch = slice(start, start + _COMPARED_AT_ONCE)
            for word, opposite in zip(self._words, opposites, strict=True):
                shared[batch] += np.bitwise_count(
                    word.values[batch] ^ opposite
                )  # set where the two are equal
        return shared

    def _grow_to(self, rows: int) -> None:
        for word in self._words:
            word.grow(max(0, rows - len(word)))

    def _packed(self, vectors: Floats) -> Ints:
        """A row of words for each vector. The last word is filled up with zeros."""
        bits = np.zeros((len(vectors), _WORD_BITS * len(self._words)), bool)
        np.greater(vectors, self._centre, out=bits[:, : len(self._centre)])
        return np.packbits(bits, axis=1).view(np.uint64)
