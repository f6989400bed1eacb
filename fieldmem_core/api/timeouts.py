"""Giving up on a call that takes too long. The call itself cannot be stopped, and may still complete."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from fieldmem_core.errors import BusyError
from fieldmem_core.runtime import daemon

log = logging.getLogger("fieldmem")

Result = TypeVar("Result")

_MOST_STUCK = 16  # calls of one space that outlived their timeout; past this, its new ones fail at once


class Timeout:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._stuck: dict[Future[Any], str | None] = {}  # with the space of each

    def run(self, call: Callable[[], Result], space: str | None) -> Result:
        if list(self._stuck.values()).count(space) >= _MOST_STUCK:
            raise BusyError("Memory has not answered earlier calls yet. Try again.", code="timeout")
        future = daemon.start(call)
        if not wait([future], self.seconds).done:
            self._stuck[future] = space
            future.add_done_callback(self._unstick)
            raise BusyError(
                f"Memory did not answer within the timeout of {self.seconds:g} s. Try again.", code="timeout"
            )
        return future.result()

    def _unstick(self, future: Future[Any]) -> None:
        del self._stuck[future]
        if error := future.exception():
            log.warning("A call on the memory failed after its timeout: %s", error)
