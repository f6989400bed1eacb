"""An adapter's tie to a memory: whose space, which shared ones, and what an outage does."""

import logging
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Self, TypeVar
from weakref import WeakValueDictionary

from fieldmem_core.adapting import registry
from fieldmem_core.adapting.recording import Setup, keep_case
from fieldmem_core.adapting.replay import Replay
from fieldmem_core.adapting.rewards import Reward, Verifying
from fieldmem_core.api import outages
from fieldmem_core.api.space import Space
from fieldmem_core.api.thread import Thread
from fieldmem_core.api.timeouts import Timeout
from fieldmem_core.errors import ConfigError, InputError, ModelError, StoreError
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message, Prompt
from fieldmem_core.values.records import Record, Repair

log = logging.getLogger("fieldmem")

MemorySource = registry.MemorySource
Result = TypeVar("Result")

_FUNCTIONS = ("space_from", "thread_from")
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
        thread_from: Callable[[], object] | None = None,
    ) -> None:
        if (space is None) == (space_from is None):
            raise ConfigError("Give exactly one of space (a name) and space_from (a key or a function).")
        if not (space_from is None or callable(space_from)):
            checks.name(space_from, "space_from")
        self._space = checks.optional_name(space, "space")
        self._space_from = _weakly_held(space_from)
        self._thread_from = _weakly_held(thread_from)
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
        if not _is_name(found):
            what = repr(key) if isinstance(key, str) else "value from space_from"
            raise InputError(
                f"This run has no {what} to name its space (got {found!r}). There is no default.",
                code="no_space",
            )
        return self.memory.space(str(found))

    def thread(self, space: Space, name: str) -> Thread:
        """The one that `thread_from` names, or without that the one of this name."""
        if self._thread_from is None:
            return space.thread(name)
        try:
            found = self._thread_from()
        except (LookupError, AttributeError, TypeError) as error:
            raise InputError(f"thread_from found no conversation in this run: {error!r}.") from error
        if not _is_name(found):
            raise InputError(f"This run has no value from thread_from to name its thread (got {found!r}).")
        return space.thread(str(found))

    def guarded(
        self, call: Callable[[], Result], fallback: Result, space: Space | Thread | None = None
    ) -> Result:
        """Run a call on the memory, under the timeout. With on_error="log", an outage gives `fallback`.

        Mistakes in arguments or settings are always raised.
        """
        if self._on_error == "raise":
            return self._in_time(call, space)
        try:
            with outages.impatient(space):
                return self._in_time(call, space)
        except (StoreError, ModelError) as error:
            log.warning("Going on without memory. %s", error)
            return fallback

    def prepare(self, thread: Thread, *arguments: Any, **options: Any) -> Prompt | None:
        """As `Thread.prepare`. None in an outage of the store that is only logged."""
        prepare = partial(thread.prepare, *arguments, shared=self.shared, **options)
        prompt = self.guarded(prepare, None, thread)
        if prompt is None and options.get("recall", True):  # it may be the embedder that hangs
            return self.guarded(partial(prepare, recall="keywords"), None, thread)
        return prompt

    def store(self, thread: Thread, write: Callable[[], Result]) -> Result | None:
        """Run a write to a thread. With on_error="log", an outage gives None, and it is tried again later."""
        thread._learn_by_itself()
        if self._on_error == "raise":
            return self._in_time(write, thread)
        return outages.now_or_later(thread, write, partial(self._in_time, space=thread))

    def _in_time(self, call: Callable[[], Result], space: Space | Thread | None) -> Result:
        """Calls that hang count against their space alone."""
        owner = space._space if isinstance(space, Thread) else space
        return call() if self._timeout is None else self._timeout.run(call, owner.name if owner else None)

    def feedback(
        self,
        thread: Thread,
        helpful: Iterable[Record | str],
        harmful: Iterable[Record | str],
        passed: bool | None,
        text: str | None,
        reply: Record | str | None = None,
    ) -> Repair | None:
        """None in an outage that is only logged."""
        thread._learn_by_itself()
        give = partial(thread.feedback, helpful, harmful, passed=passed, text=text, reply=reply)
        if outages.is_behind(thread):  # the turn that it is about is not stored yet
            return self.store(thread, give)
        return self.guarded(give, None, thread)

    def record(self, thread: Thread, history: Sequence[Message], setup: Setup | None = None) -> None:
        """Keep the last turn as a case. Only after its commit, or it would be tied to the turn before."""
        self.store(thread, lambda: keep_case(thread, history, setup))

    @property
    def verifies(self) -> bool:
        """Turns are to be recorded, and lessons tested on them."""
        return self.memory.settings.learn == "verified"

    def offer_replay(self, thread: Thread, make: Callable[[Reward, int], Replay]) -> None:
        """`make` is given a reward and the most steps, and gives a replay of the thread's agent."""
        thread._learn_by_itself(partial(Verifying, make, thread._space.store.llm))

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, for frameworks that copy an adapter by serialising it.

        A function is found again only in this process, while some binding still uses it.
        """
        return {
            "memory": registry.describe(self.memory),
            "space": self._space,
            **{name: self._saved(name) for name in _FUNCTIONS},
            "shared": list(self.shared),
            "on_error": self._on_error,
            "timeout": self._timeout and self._timeout.seconds,
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        found = {name: values.get(name) for name in _FUNCTIONS}
        for name, saved in found.items():
            if isinstance(saved, Mapping):
                found[name] = _functions.get(saved["function"])
                if found[name] is None:
                    raise ConfigError(f"A {name} function cannot be saved. Make the adapter anew.")
        return cls(**{**values, **found, "memory": registry.find(values["memory"])})

    def _saved(self, name: str) -> object:
        value = self._space_from if name == "space_from" else self._thread_from
        if not callable(value):
            return value
        _functions[self._handle + name] = value
        return {"function": self._handle + name}


def _weakly_held(value: Any) -> Any:
    """A partial can be referred to weakly, as a builtin such as `ContextVar.get` cannot."""
    return partial(value) if callable(value) and not isinstance(value, partial) else value


def _is_name(value: object) -> bool:
    return (
        isinstance(value, str | int | uuid.UUID) and not isinstance(value, bool) and bool(str(value).strip())
    )


def _look_up(place: object, key: str) -> object:
    return place.get(key) if isinstance(place, Mapping) else getattr(place, key, None)
