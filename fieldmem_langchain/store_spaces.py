"""Which space holds the items of a namespace."""

import threading
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

from fieldmem_core import ConfigError, FieldMemory, InputError, Record, Space
from fieldmem_langchain import store_items as items

SpaceFrom = Callable[[tuple[str, ...]], str | None]
Found = TypeVar("Found", bound=Record)


class Spaces:
    def __init__(self, memory: FieldMemory, default: str, space_from: SpaceFrom | None) -> None:
        if not (space_from is None or callable(space_from)):
            raise ConfigError("space_from must be a function from a namespace to the name of a space.")
        self._memory = memory
        self._default = default
        self._space_from = space_from
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._finding_lock = threading.Lock()

    def of(self, namespace: tuple[str, ...]) -> Space:
        return self._memory.space(self._named_by(namespace) or self._default)

    def under(self, prefix: tuple[str, ...]) -> list[Space]:
        """A prefix that is too short to name a space may have items in any."""
        if self._space_from is None or self._named_by(prefix):
            return [self.of(prefix)]
        return list(map(self._memory.space, self._memory.spaces()))

    def own(self, records: list[Found]) -> list[Found]:
        """Another store may keep its items in the same memory."""
        if self._space_from is None:
            return records
        return [record for record in records if self.of(items.to_item(record).namespace).name == record.space]

    def lock(self, space: Space) -> threading.Lock:
        """Keeps a refresh or a sweep from hitting a newer value."""
        with self._finding_lock:
            return self._locks.setdefault(space.name, threading.Lock())

    def _named_by(self, namespace: tuple[str, ...]) -> str | None:
        try:
            name: object = self._space_from(namespace) if self._space_from else None
        except IndexError:  # as `lambda namespace: namespace[1]` raises for a shorter one
            return None
        if name is None or (isinstance(name, str) and name.strip()):
            return name
        raise InputError(f"space_from must give a space's name or None, not {name!r}.", code="no_space")
