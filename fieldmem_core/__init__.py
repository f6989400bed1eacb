"""Long-term memory for agents. Start with `FieldMemory`.

The names below are the public API, and keep working in every later release. All else is internal: each
feature has a package of its own, which docs/contributing.md lists.
"""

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
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import (
    Activation,
    Adjustment,
    Checkup,
    Consolidation,
    Episode,
    Erasure,
    Hit,
    ImportReport,
    Link,
    MemoryContext,
    Page,
    Point,
    Record,
    Repair,
    Revision,
    Skill,
    Solution,
    Stats,
    Trial,
    Verdict,
)
from fieldmem_core.values.statements import Profile, Statement

if TYPE_CHECKING:
    from fieldmem_core.api.field_map import FieldMap
    from fieldmem_core.api.memory import FieldMemory
    from fieldmem_core.api.space import Space
    from fieldmem_core.api.thread import Thread
    from fieldmem_core.config import Settings

__all__ = [
    "Activation",
    "Adjustment",
    "BusyError",
    "Case",
    "Checkup",
    "ConfigError",
    "Consolidation",
    "Episode",
    "Erasure",
    "FieldMap",
    "FieldMemError",
    "FieldMemory",
    "Hit",
    "ImportReport",
    "InputError",
    "Link",
    "MemoryContext",
    "Message",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "Outcome",
    "Page",
    "Point",
    "Profile",
    "Prompt",
    "Receipt",
    "Record",
    "RecordedCall",
    "Repair",
    "Revision",
    "Settings",
    "Skill",
    "Solution",
    "Space",
    "Statement",
    "Stats",
    "StoreError",
    "Thread",
    "ToolCall",
    "Trial",
    "Verdict",
]

# These bring NumPy, pydantic or SQLAlchemy with them, so they load on first use.
_LAZY = {
    "FieldMap": "api.field_map",
    "Settings": "config",
    "FieldMemory": "api.memory",
    "Space": "api.space",
    "Thread": "api.thread",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
