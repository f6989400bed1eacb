"""Arrays that grow at the end, at a constant cost for each item, and codes by which they hold strings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

# Estimates for `nbytes`.
_OBJECT_BYTES = 400  # a GrowableArray and its two array headers
_NAME_BYTES = 250  # a string of usual length, and its entries here and in the index's table of last turns

_UNKNOWN_CODE = -1  # no array holds it, so a comparison with it matches nothing


def _capacity_for(size: int) -> int:
    """An eighth more than `size`, and not double: spare room takes real memory where pages are reused."""
    if size == 0:
        return 0
    return size + size // 8 + 4


class GrowableArray:
    """A NumPy array with spare room at its end.

    Attributes:
        values: The items so far. Growing replaces this view, so it must not be kept across that.
    """

    def __init__(self, dtype: DTypeLike, *row_shape: int, expected: int = 0) -> None:
        """Start empty, with room for `expected` items. Each has `row_shape`, or is a scalar without one."""
        self._buffer: NDArray[Any] = np.zeros((_capacity_for(expected), *row_shape), dtype)
        self.values = self._buffer[:0]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        """About how much memory it takes, with its spare room."""
        return _OBJECT_BYTES + self._buffer.nbytes

    def reserve(self, size: int) -> None:
        """Make room for so many items in all."""
        if size > len(self._buffer):
            self._buffer = np.zeros((_capacity_for(size), *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[: len(self.values)] = self.values
            self.values = self._buffer[: len(self.values)]

    def grow(self, count: int) -> None:
        """Append so many items of zeros."""
        size = len(self.values) + count
        self.reserve(size)
        self.values = self._buffer[:size]

    def extend(self, items: ArrayLike) -> None:
        """Append these items."""
        array = np.asarray(items, self._buffer.dtype)
        if len(array):
            self.grow(len(array))
            self.values[-len(array) :] = array


class Codes:
    """Small integers for strings, so that arrays can hold them. None is 0.

    Attributes:
        names: The string of each code.
    """

    def __init__(self) -> None:
        self.names: list[str | None] = [None]
        self._codes: dict[str | None, int] = {None: 0}

    @property
    def nbytes(self) -> int:
        """About how much memory it takes."""
        return _NAME_BYTES * len(self.names)

    def assign(self, name: str | None) -> int:
        """The name's code. A new name gets the next one."""
        if name not in self._codes:
            self._codes[name] = len(self.names)
            self.names.append(name)
        return self._codes[name]

    def assign_all(self, names: Sequence[str | None]) -> list[int]:
        for name in dict.fromkeys(names):
            self.assign(name)
        return list(map(self._codes.__getitem__, names))

    def find(self, name: str | None) -> int:
        """The name's code, or −1 if it has none."""
        return self._codes.get(name, _UNKNOWN_CODE)
