"""What every framework's adapter needs, so that none holds memory logic of its own."""

from fieldmem_core.adapting.binding import Binding, MemorySource
from fieldmem_core.adapting.history import finished_turn
from fieldmem_core.adapting.tools import MemoryTool, memory_tools

__all__ = ["Binding", "MemorySource", "MemoryTool", "finished_turn", "memory_tools"]
