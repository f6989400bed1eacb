"""Calls for a caller that would rather go on than wait for a store that is down."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Generic, TypeVar

from fieldmem_core.api.space import Space
from fieldmem_core.api.thread import Thread
from fieldmem_core.errors import StoreError
from fieldmem_core.store.sql import waiting

log = logging.getLogger("fieldmem")

Result = TypeVar("Result")

_LOCK_SECONDS = 1.5
_LOCK_SECONDS_IN_OUTAGE = 0.05


def impatient(owner: Space | Thread | None) -> AbstractContextManager[None]:
    """Within it, a lock that another holds soon counts as an outage."""
    space = owner._handle if isinstance(owner, Space) else owner._space if owner else None
    is_down = space is not None and space.store.late_writes.holds(space.name)
    return waiting.at_most(_LOCK_SECONDS_IN_OUTAGE if is_down else _LOCK_SECONDS)


def is_behind(thread: Thread) -> bool:
    """Some of its turns still wait for the store."""
    return thread._space.store.late_writes.holds(thread._space.name, thread.name)


def now_or_later(
    thread: Thread, write: Callable[[], Result], run: Callable[[Callable[[], Any]], Any]
) -> Result | None:
    """None if it is left to the background, after the thread's earlier writes. `run` makes the first try."""
    once = _Once(write)
    space = thread._space
    try:
        with impatient(thread):
            if is_behind(thread):
                run(partial(space.store.late_writes.write_all, space.name, thread.name))
            result: Result = run(once)
            return result
    except StoreError as error:
        log.warning("This turn is stored once the store answers again. %s", error)
    space.store.late_writes.add(space.name, thread.name, once)
    return None


class _Once(Generic[Result]):
    """A write that outlasted its timeout may still complete, and must not be made twice."""

    def __init__(self, write: Callable[[], Result]) -> None:
        self._write = write
        self._lock = threading.Lock()
        self._results: list[Result] = []

    def __call__(self) -> Result:
        with waiting.holding(self._lock, "An earlier try to store this turn has not ended."):
            if not self._results:
                self._results.append(self._write())
        return self._results[0]
