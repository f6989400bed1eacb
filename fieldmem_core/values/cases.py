"""A run that can be replayed, and what a replay gives."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from numbers import Real
from typing import Any, Protocol, Self

from fieldmem_core.errors import InputError
from fieldmem_core.values import checks

_VERSION = 1

ACCEPTED = "accepted"
"""A key of a recorded case's metadata: how its user took the reply."""
FAILED_CALLS = "failed_calls"
"""Another: the places of its calls that failed."""


@dataclass(frozen=True)
class RecordedCall:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    result: str | None = None
    """None if there is none on record."""

    def __post_init__(self) -> None:
        checks.name(self.name, "A tool's name")
        object.__setattr__(self, "arguments", checks.metadata(self.arguments, "arguments"))
        if not isinstance(self.result, str | None):
            raise InputError(f"A tool's result must be a string, not {type(self.result).__name__}.")


@dataclass(frozen=True)
class Case:
    """All that is needed to run a task again. `input`, `expected` and `output` are any JSON."""

    input: Any
    expected: Any = None
    _: KW_ONLY
    output: Any = None
    tool_calls: Sequence[RecordedCall] = ()
    seed: int = 0
    config: str = ""
    """A hash of the model, prompt and tools that made the run."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    id: str = ""
    """By default, the start of its `hash`."""

    def __post_init__(self) -> None:
        calls = self.tool_calls
        if not isinstance(calls, list | tuple) or not all(isinstance(call, RecordedCall) for call in calls):
            raise InputError("tool_calls must be a list of RecordedCall.")
        if self.input is None or not isinstance(self.config, str):
            raise InputError("A case needs an input, and its config must be a string.")
        object.__setattr__(self, "tool_calls", tuple(calls))
        object.__setattr__(self, "seed", checks.whole(self.seed, "seed", 0, 2**63))
        object.__setattr__(self, "metadata", checks.metadata(self.metadata))
        content = checks.metadata(self._content(), "case")
        for name in ("input", "expected", "output"):  # as they come back from JSON
            object.__setattr__(self, name, content[name])
        object.__setattr__(self, "id", checks.name(self.id or self.hash[:16], "A case's id"))

    def __hash__(self) -> int:
        return hash(self.hash)

    @property
    def hash(self) -> str:
        """SHA-256 of everything but the id."""
        return hashlib.sha256(json.dumps(self._content(), sort_keys=True).encode()).hexdigest()

    @property
    def question(self) -> str:
        """The input as text, by which memories are recalled for it."""
        text = self.input if isinstance(self.input, str) else ""
        return text if text.strip() and "\0" not in text else json.dumps(self.input, ensure_ascii=False)

    def to_json(self) -> str:
        values = {"version": _VERSION, "id": self.id, "hash": self.hash, **self._content()}
        return json.dumps(values, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            values = {**json.loads(text)}
            version, stated = values.pop("version"), values.pop("hash")
            if version != _VERSION:
                raise InputError(
                    f"This case has version {version!r}; this fieldmem reads version {_VERSION}."
                )
            values["tool_calls"] = [RecordedCall(**call) for call in values["tool_calls"]]
            case = cls(**values)
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"This is not a case's JSON: {error!r}.") from error
        if case.hash != stated:
            raise InputError("This case was changed after it was saved: its hash does not match.")
        return case

    def _content(self) -> dict[str, Any]:
        values = {name: value for name, value in vars(self).items() if name != "id"}
        return values | {"tool_calls": [asdict(call) for call in self.tool_calls]}


@dataclass(frozen=True)
class Outcome:
    """What a replay gives, where a reward alone does not say enough."""

    reward: float
    tokens: float | None = None
    """By default, those of the memories."""
    seconds: float | None = None
    """By default, the replay's own time."""
    unrecorded: Sequence[str] = ()
    """The tools that were called in a way that has no recorded result."""

    def __post_init__(self) -> None:
        for name in ("reward", "tokens", "seconds"):
            value = getattr(self, name)
            if value is None and name != "reward":
                continue
            number = value.item() if getattr(value, "shape", None) == () else value  # NumPy's and torch's
            if not isinstance(number, Real) or not math.isfinite(number):
                raise InputError(f"The {name} of a replay must be a finite number, not {value!r:.60}.")
            object.__setattr__(self, name, float(number))
        object.__setattr__(self, "unrecorded", checks.names(self.unrecorded, "unrecorded"))


Run = Callable[[Case, list[str]], float | Outcome]


class CountedRun(Protocol):
    """A run whose calls of models can be budgeted."""

    calls: int
    """So far."""

    def most_calls(self, case: Case) -> int: ...

    def __call__(self, case: Case, memories: list[str], /) -> Outcome: ...


Replayer = Callable[[], CountedRun]
"""An adapter gives one for its agent."""
