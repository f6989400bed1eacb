"""Arrays that grow at the end, at a constant cost for each item."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class Growing:
    def __init__(self, dtype: DTypeLike, *row_shape: int, expected: int = 0) -> None:
        self._buffer: NDArray[Any] = np.zeros((2 * expected, *row_shape), dtype)
        self.values = self._buffer[:0]

    def __len__(self) -> int:
        return len(self.values)

    def grow(self, count: int) -> None:
        """Add zeros."""
        size = len(self.values) + count
        if size > len(self._buffer):
            # Spare capacity is never touched, so the system does not back it with memory.
            self._buffer = np.zeros((2 * size, *self._buffer.shape[1:]), self._buffer.dtype)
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

    def assign(self, name: str | None) -> int:
        if name not in self._codes:
            self._codes[name] = len(self.names)
            self.names.append(name)
        return self._codes[name]

    def find(self, name: str | None) -> int:
        return self._codes.get(name, -1)
