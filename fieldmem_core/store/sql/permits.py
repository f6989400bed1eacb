"""Bounds on how many threads of a process use a database server at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from fieldmem_core.errors import BusyError
from fieldmem_core.store.sql import waiting


class Permits:
    """A thread that has a permit needs no second one, or all could end up waiting for theirs."""

    def __init__(self, count: int, busy: str) -> None:
        self._free = threading.Semaphore(count)
        self._busy = busy
        self._thread = threading.local()

    @contextmanager
    def one(self) -> Iterator[None]:
        if getattr(self._thread, "has_one", False):
            yield
            return
        if not self._free.acquire(timeout=waiting.seconds()):
            raise BusyError(f"{self._busy} Try again.")
        self._thread.has_one = True
        try:
            yield
        finally:
            self._thread.has_one = False
            self._free.release()


class Queues:
    """One writer for each space at a time. The others wait here, where they hold no connection."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_space: WeakValueDictionary[str, Permits] = WeakValueDictionary()

    def of(self, space: str) -> Permits:
        with self._lock:
            return self._by_space.setdefault(space, Permits(1, "Another thread keeps the space busy."))
