"""Checks on the arguments that the adapters share, made when an adapter is built."""

from collections.abc import Callable, Collection
from typing import Literal

from fieldmem_core import ConfigError
from fieldmem_core.adapting import Binding, MemorySource

SpaceFrom = Callable[[], object]
OnError = Literal["raise", "log"]


def function(space_from: SpaceFrom | None) -> SpaceFrom | None:
    if space_from is not None and not callable(space_from):
        raise ConfigError(
            f"space_from must be a function, such as a ContextVar's get, not {space_from!r}: "
            "LlamaIndex passes no run in which to look up a key."
        )
    return space_from


def binding(
    memory: MemorySource,
    space: str | None,
    space_from: SpaceFrom | None,
    shared: Collection[str],
    on_error: OnError | None,
    timeout: float | None,
    thread_from: Callable[[], object] | None = None,
) -> Binding:
    if not (thread_from is None or callable(thread_from)):
        raise ConfigError(f"thread_from must be a function, such as a ContextVar's get, not {thread_from!r}.")
    return Binding(
        memory,
        space=space,
        space_from=function(space_from),
        shared=shared,
        on_error=on_error,
        timeout=timeout,
        thread_from=thread_from,
    )
