"""What every framework's adapter needs, so that none holds memory logic of its own."""

from fieldmem_core.adapting.binding import Binding, MemorySource
from fieldmem_core.adapting.history import finished_turn
from fieldmem_core.adapting.recording import Setup
from fieldmem_core.adapting.replay import Replay
from fieldmem_core.adapting.tape import Tape
from fieldmem_core.adapting.tools import MemoryTool, memory_tools
from fieldmem_core.text.markup import is_memory_text
from fieldmem_core.values.checks import MAX_K

__all__ = [
    "MAX_K",
    "Binding",
    "MemorySource",
    "MemoryTool",
    "Replay",
    "Setup",
    "Tape",
    "finished_turn",
    "is_memory_text",
    "memory_tools",
]
