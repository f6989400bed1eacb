"""Turns that could not be stored when they ended, and are tried again in the background.

They are held in this process's memory alone, since it is the store that is down.
"""

import atexit
import logging
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fieldmem_core.errors import FieldMemError, StoreError
from fieldmem_core.store.sql import waiting

log = logging.getLogger("fieldmem")

_MOST = 10_000  # writes
_FIRST_PAUSE = 0.25  # seconds, which double
_LONGEST_PAUSE = 10
_LOCK_SECONDS = 2


class _Late(NamedTuple):
    space: str
    thread: str
    write: Callable[[], object]


class LateWrites:
    def __init__(self) -> None:
        self._queue: deque[_Late] = deque()
        self._changing = threading.Lock()
        self._writing = threading.Lock()
        self._stopping = threading.Event()
        self._is_running = False

    def holds(self, space: str, thread: str | None = None) -> bool:
        return bool(self._queue) and self._first(space, thread) is not None

    def add(self, space: str, thread: str, write: Callable[[], object]) -> None:
        with self._changing:
            if len(self._queue) >= _MOST or self._stopping.is_set():
                log.error("A turn is lost: the memory is closed, or %d others wait for the store.", _MOST)
                return
            self._queue.append(_Late(space, thread, write))
            if not self._is_running:
                self._is_running = True
                atexit.register(self.close)
                threading.Thread(target=self._keep_trying, name="fieldmem-late", daemon=True).start()

    def drop(self, space: str) -> None:
        """What is erased must not be stored afterwards. Waits for a write that is under way."""
        if self.holds(space):
            with self._writing, self._changing:
                self._queue = deque(late for late in self._queue if late.space != space)

    def write_all(self, space: str | None = None, thread: str | None = None) -> None:
        """In order, those of a space or of a thread if one is given. Raises StoreError in an outage."""
        while self._first(space, thread):
            with waiting.holding(self._writing, "An earlier turn is being stored."):
                late = self._first(space, thread)
                if late is None:
                    return
                try:
                    late.write()
                except StoreError:
                    raise
                except FieldMemError as error:
                    log.error("A turn is lost, as it cannot be stored. %s", error)
                with self._changing:
                    self._queue.remove(late)

    def _first(self, space: str | None, thread: str | None) -> _Late | None:
        with self._changing:
            of_space = (late for late in self._queue if space in (None, late.space))
            return next((late for late in of_space if thread in (None, late.thread)), None)

    def close(self) -> None:
        """After one more try."""
        self._stopping.set()
        atexit.unregister(self.close)
        try:
            with waiting.at_most(_LOCK_SECONDS):
                self.write_all()
        except StoreError as error:
            log.error("%d writes of turns are lost. %s", len(self._queue), error)

    def _keep_trying(self) -> None:
        pause = _FIRST_PAUSE
        while not self._stopping.wait(pause):
            # The outage was logged when the first write failed.
            with suppress(StoreError), waiting.at_most(_LOCK_SECONDS):
                self.write_all()
            pause = min(2 * pause, _LONGEST_PAUSE)
            with self._changing:
                if not self._queue:
                    self._is_running = False
                    atexit.unregister(self.close)
                    return
