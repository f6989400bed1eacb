"""From a record's key to its slot. A dictionary would take ten times the memory."""

from collections.abc import Iterable, Sequence

import numpy as np

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.index.sittings import NONE
from fieldmem_core.values.arrays import Ints


class Slots:
    """The keys are kept in order. One that is removed keeps its place, with the slot NONE."""

    def __init__(self) -> None:
        self._keys = GrowableArray(np.int64)
        self._slots = GrowableArray(np.int32)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: int) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: int) -> int:
        if (slot := self.get(key)) is None:
            raise KeyError(key)
        return slot

    @property
    def nbytes(self) -> int:
        return self._keys.nbytes + self._slots.nbytes

    def get(self, key: int) -> int | None:
        place = self._keys.values.searchsorted(key)
        if place == len(self._keys) or self._keys.values[place] != key or self._slots.values[place] == NONE:
            return None
        return int(self._slots.values[place])

    def of(self, keys: Sequence[int] | Ints) -> Ints:
        """NONE for a key that has none."""
        places = self._places(np.asarray(keys, np.int64))
        slots = np.full(len(places), NONE)
        slots[places != NONE] = self._slots.values[places[places != NONE]]
        return slots

    def held(self, keys: Iterable[int]) -> Ints:
        """The slots of those keys that have one."""
        slots = self.of(list(keys))
        held: Ints = slots[slots != NONE]
        return held

    def add(self, keys: Ints, first_slot: int) -> None:
        """Give consecutive slots to distinct keys that have none."""
        self._count += len(keys)
        places = self._places(keys)
        self._slots.values[places[places != NONE]] = first_slot + np.flatnonzero(places != NONE)
        new = np.flatnonzero(places == NONE)
        if not len(new):
            return
        # New keys are mostly the highest, so little has to be sorted again.
        start = self._keys.values.searchsorted(keys[new].min())
        self._keys.extend(keys[new])
        self._slots.extend(first_slot + new)
        order = self._keys.values[start:].argsort(kind="stable")
        for column in (self._keys.values[start:], self._slots.values[start:]):
            column[:] = column[order]

    def remove(self, keys: Sequence[int] | Ints) -> Ints:
        """Gives the slots that they had."""
        places = self._places(np.unique(np.asarray(keys, np.int64)))
        places = places[places != NONE]
        slots = self._slots.values[places]
        self._slots.values[places] = NONE
        freed: Ints = slots[slots != NONE]
        self._count -= len(freed)
        return freed

    def _places(self, keys: Ints) -> Ints:
        if not len(self._keys):
            return np.full(len(keys), NONE)
        places = np.minimum(self._keys.values.searchsorted(keys), len(self._keys) - 1)
        return np.where(self._keys.values[places] == keys, places, NONE)
