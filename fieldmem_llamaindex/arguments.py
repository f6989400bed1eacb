"""Checks on the arguments that the adapters share, made when an adapter is built."""

from collections.abc import Callable
from typing import Literal

from fieldmem_core import ConfigError

SpaceFrom = Callable[[], object]
OnError = Literal["raise", "log"]


def function(space_from: SpaceFrom | None) -> SpaceFrom | None:
    if space_from is not None and not callable(space_from):
        raise ConfigError(
            f"space_from must be a function, such as a ContextVar's get, not {space_from!r}: "
            "LlamaIndex passes no run in which to look up a key."
        )
    return space_from


def positive(value: int, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise ConfigError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return value
