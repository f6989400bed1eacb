"""How long indexing waits for a model that the caller gave us."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from fieldmem_core.errors import ModelError
from fieldmem_core.runtime import daemon

_ENDING_SECONDS = 3  # for each call, once the store is being closed or the program ends
_LOOK_EVERY = 0.1  # seconds


Result = TypeVar("Result")


class Patience:
    def __init__(self, seconds: float, model: str = "embedder") -> None:
        self._seconds = seconds
        self._model = model

    def shorten(self) -> None:
        """Also for the calls that are being waited for."""
        self._seconds = min(self._seconds, _ENDING_SECONDS)

    def wait_for(self, call: Callable[[], Result]) -> Result:
        """A call that is given up on goes on by itself, and keeps no program from ending."""
        started = time.monotonic()
        future = daemon.start(call)
        while not wait([future], _LOOK_EVERY).done:
            if time.monotonic() - started > self._seconds:
                raise ModelError(
                    f"The {self._model} did not answer within {self._seconds:g} s.", code="timeout"
                )
        return future.result()
