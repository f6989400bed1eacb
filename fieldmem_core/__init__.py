"""Long-term memory for agents. Start with `FieldMemory`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fieldmem_core.errors import (
    BusyError,
    ConfigError,
    FieldMemError,
    InputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    StoreError,
)
from fieldmem_core.values.cases import Case, Outcome, RecordedCall
from fieldmem_core.values.messages import Message, Prompt, ToolCall
from fieldmem_core.values.records import Episode, Hit, MemoryContext, Record, Repair, Skill, Verdict

if TYPE_CHECKING:
    from fieldmem_core.api.memory import FieldMemory
    from fieldmem_core.api.space import Space
    from fieldmem_core.api.thread import Thread

__all__ = [
    "BusyError",
    "Case",
    "ConfigError",
    "Episode",
    "FieldMemError",
    "FieldMemory",
    "Hit",
    "InputError",
    "MemoryContext",
    "Message",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Outcome",
    "Prompt",
    "Record",
    "RecordedCall",
    "Repair",
    "Skill",
    "Space",
    "StoreError",
    "Thread",
    "ToolCall",
    "Verdict",
]

# These bring NumPy and SQLAlchemy with them, so they load on first use.
_LAZY = {"FieldMemory": "api.memory", "Space": "api.space", "Thread": "api.thread"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
