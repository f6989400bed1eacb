"""How long a call waits for a lock that another holds."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fieldmem_core.errors import BusyError

WAIT_SECONDS = 30

_limit: ContextVar[float | None] = ContextVar("fieldmem_waiting", default=None)


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """For a caller that would rather go on without what it waits for."""
    token = _limit.set(seconds)
    try:
        yield
    finally:
        _limit.reset(token)


def seconds(usual: float = WAIT_SECONDS) -> float:
    return _limit.get() or usual


@contextmanager
def holding(lock: "threading.Lock", busy: str, usual: float = -1) -> Iterator[None]:
    """By default it waits for as long as it takes."""
    if not lock.acquire(timeout=seconds(usual)):
        raise BusyError(f"{busy} Try again.")
    try:
        yield
    finally:
        lock.release()
