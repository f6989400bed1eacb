"""What every framework's adapter needs, so that none holds memory logic of its own.

`binding` ties an adapter to a memory from the `registry` and to a space, and decides what an outage does.
`history` reads a history that the framework keeps, and `tools` defines the model's memory tools. `recording`
makes a case of a turn, which `replay` runs again with its tool results on a `tape`, and `rewards` scores.
Adapters import the names below, and the package's public ones, and nothing else.
"""

from fieldmem_core.adapting.binding import Binding, MemorySource
from fieldmem_core.adapting.history import (
    after_gap,
    as_passed,
    finished_turn,
    insert_of,
    is_held,
    is_stored_as_typed,
    keeps_old_reasoning,
    needs_history,
    recent_start,
    with_insert,
    with_older_turns,
    withheld,
    without_prompt,
)
from fieldmem_core.adapting.options import checked_options, checked_placement, positive
from fieldmem_core.adapting.recording import Setup
from fieldmem_core.adapting.replay import Replay
from fieldmem_core.adapting.tape import Tape
from fieldmem_core.adapting.tools import MemoryTool, memory_tools
from fieldmem_core.api.outages import is_behind
from fieldmem_core.text.markup import after_memory, is_memory_text
from fieldmem_core.text.quotes import MARKER as FORGOTTEN
from fieldmem_core.values.checks import MAX_K
from fieldmem_core.values.checks import shape as check_shape
from fieldmem_core.values.messages import Placement, is_reply
from fieldmem_core.values.roles import ROLES
from fieldmem_core.values.shells import SIGNED_REASONING
from fieldmem_core.values.shells import split as split_text

__all__ = [
    "FORGOTTEN",
    "MAX_K",
    "ROLES",
    "SIGNED_REASONING",
    "Binding",
    "MemorySource",
    "MemoryTool",
    "Placement",
    "Replay",
    "Setup",
    "Tape",
    "after_gap",
    "after_memory",
    "as_passed",
    "check_shape",
    "checked_options",
    "checked_placement",
    "finished_turn",
    "insert_of",
    "is_behind",
    "is_held",
    "is_memory_text",
    "is_reply",
    "is_stored_as_typed",
    "keeps_old_reasoning",
    "memory_tools",
    "needs_history",
    "positive",
    "recent_start",
    "split_text",
    "with_insert",
    "with_older_turns",
    "withheld",
    "without_prompt",
]
