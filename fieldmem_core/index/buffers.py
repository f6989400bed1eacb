"""Arrays that grow at the end, at a constant cost for each item."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

_OBJECT_BYTES = 400  # a GrowableArray and its two array headers
_NAME_BYTES = 250  # a string of usual length, and its entries here and among the last turns


def _with_room(size: int) -> int:
    """Little to spare, because it takes real memory once the allocator hands out used pages."""
    return size + size // 8 + 4 if size else 0


class GrowableArray:
    def __init__(self, dtype: DTypeLike, *row_shape: int, expected: int = 0) -> None:
        self._buffer: NDArray[Any] = np.zeros((_with_room(expected), *row_shape), dtype)
        self.values = self._buffer[:0]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        return _OBJECT_BYTES + self._buffer.nbytes

    def grow(self, count: int) -> None:
        """Add zeros."""
        size = len(self.values) + count
        if size > len(self._buffer):
            self._buffer = np.zeros((_with_room(size), *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[: len(self.values)] = self.values
        self.values = self._buffer[:size]

    def extend(self, items: ArrayLike) -> None:
        array = np.asarray(items, self._buffer.dtype)
        if len(array):
            self.grow(len(array))
            self.values[-len(array) :] = array


class Codes:
    """Small integers for strings, so that arrays can hold them. None is 0."""

    def __init__(self) -> None:
        self.names: list[str | None] = [None]
        self._codes: dict[str | None, int] = {None: 0}

    @property
    def nbytes(self) -> int:
        return _NAME_BYTES * len(self.names)

    def assign(self, name: str | None) -> int:
        if name not in self._codes:
            self._codes[name] = len(self.names)
            self.names.append(name)
        return self._codes[name]

    def find(self, name: str | None) -> int:
        return self._codes.get(name, -1)
