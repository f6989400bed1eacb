"""An adapter's tie to a memory: whose space, which shared ones, and what an outage does."""

import logging
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Self, TypeVar
from weakref import WeakValueDictionary

from fieldmem_core.adapting import registry
from fieldmem_core.adapting.recording import Setup, keep_case
from fieldmem_core.api.space import Space
from fieldmem_core.api.thread import Thread
from fieldmem_core.api.timeouts import Timeout
from fieldmem_core.errors import ConfigError, InputError, ModelError, StoreError
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message
from fieldmem_core.values.records import Record, Repair

log = logging.getLogger("fieldmem")

MemorySource = registry.MemorySource
Result = TypeVar("Result")


_functions: WeakValueDictionary[str, Callable[..., object]] = WeakValueDictionary()


class Binding:
    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: str | Callable[..., object] | None = None,
        shared: Collection[str] = (),
        on_error: Literal["raise", "log"] | None = None,
        timeout: float | None = None,
    ) -> None:
        if (space is None) == (space_from is None):
            raise ConfigError("Give exactly one of space (a name) and space_from (a key or a function).")
        if not (space_from is None or callable(space_from)):
            checks.name(space_from, "space_from")
        self._space = checks.optional_name(space, "space")
        # A partial can be referred to weakly, as a builtin such as `ContextVar.get` cannot.
        if callable(space_from) and not isinstance(space_from, partial):
            space_from = partial(space_from)
        self._space_from = space_from
        self._handle = uuid.uuid4().hex
        self.shared = checks.names(shared, "shared")
        self.memory = registry.open_memory(memory)
        settings = self.memory.settings
        self._on_error = checks.choice(on_error or settings.on_error, "on_error", ("raise", "log"))
        seconds = settings.timeout if timeout is None else checks.duration(timeout, "timeout") / 1e6
        self._timeout = None if seconds is None else Timeout(seconds)

    def space(self, *places: object, run: tuple[object, ...] = ()) -> Space:
        """This run's space. A key is looked up in each of `places`; a function is called with `run`."""
        if self._space is not None:
            return self.memory.space(self._space)
        key = self._space_from
        if isinstance(key, str):
            values = (_look_up(place, key) for place in places)
            found = next((value for value in values if value is not None), None)
        else:
            try:
                found = key(*run) if key else None
            except (LookupError, AttributeError, TypeError) as error:
                raise InputError(
                    f"space_from found no user in this run: {error!r}.", code="no_space"
                ) from error
        if isinstance(found, int | uuid.UUID) and not isinstance(found, bool):
            found = str(found)
        if not isinstance(found, str) or not found.strip():
            what = repr(key) if isinstance(key, str) else "value from space_from"
            raise InputError(
                f"This run has no {what} to name its space (got {found!r}). There is no default.",
                code="no_space",
            )
        return self.memory.space(found)

    def guarded(
        self, call: Callable[[], Result], fallback: Result, space: Space | Thread | None = None
    ) -> Result:
        """Run a call on the memory, under the timeout. With on_error="log", an outage gives `fallback`.

        Mistakes in arguments or settings are always raised. Calls that hang count against their `space`
        alone.
        """
        owner = space._space if isinstance(space, Thread) else space
        try:
            return call() if self._timeout is None else self._timeout.run(call, owner.name if owner else None)
        except (StoreError, ModelError) as error:
            if self._on_error == "raise":
                raise
            log.warning("Going on without memory. %s", error)
            return fallback

    def feedback(
        self,
        thread: Thread,
        helpful: Iterable[Record | str],
        harmful: Iterable[Record | str],
        passed: bool | None,
        text: str | None,
    ) -> Repair | None:
        """None in an outage that is only logged."""
        return self.guarded(lambda: thread.feedback(helpful, harmful, passed=passed, text=text), None, thread)

    def record(self, thread: Thread, history: Sequence[Message], setup: Setup | None = None) -> None:
        """Keep the last turn as a case. Only after its commit, or it would be tied to the turn before."""
        self.guarded(lambda: keep_case(thread, history, setup), None, thread)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, for frameworks that copy an adapter by serialising it.

        A `space_from` function is found again only in this process, while some binding still uses it.
        """
        space_from: object = self._space_from
        if callable(self._space_from):
            _functions[self._handle] = self._space_from
            space_from = {"function": self._handle}
        return {
            "memory": registry.describe(self.memory),
            "space": self._space,
            "space_from": space_from,
            "shared": list(self.shared),
            "on_error": self._on_error,
            "timeout": self._timeout and self._timeout.seconds,
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        space_from = values["space_from"]
        if isinstance(space_from, Mapping):
            space_from = _functions.get(space_from["function"])
            if space_from is None:
                raise ConfigError("A space_from function cannot be saved. Make the adapter anew.")
        return cls(**{**values, "memory": registry.find(values["memory"]), "space_from": space_from})


def _look_up(place: object, key: str) -> object:
    return place.get(key) if isinstance(place, Mapping) else getattr(place, key, None)
