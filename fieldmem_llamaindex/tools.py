"""The core's memory tools as LlamaIndex tools."""

import asyncio
from collections.abc import Collection
from typing import Any

from llama_index.core.tools import FunctionTool, ToolMetadata

from fieldmem_core import adapting
from fieldmem_core.adapting import Binding, MemorySource, MemoryTool
from fieldmem_llamaindex import arguments, open_turns
from fieldmem_llamaindex.arguments import OnError, SpaceFrom


def memory_tools(
    memory: MemorySource,
    *,
    space: str | None = None,
    space_from: SpaceFrom | None = None,
    shared: Collection[str] = (),
    allow_delete: bool = False,
    on_error: OnError | None = None,
    timeout: float | None = None,
) -> list[FunctionTool]:
    """Tools to search, remember, correct, rate and forget, and to edit core memory, all in one space.

    Args:
        shared: Further spaces that a search reaches. They are never written to.
        allow_delete: Let the model forget for good. Without it, forgetting archives.
    """
    binding = arguments.binding(memory, space, space_from, shared, on_error, timeout)
    return [_wrap(tool, binding) for tool in adapting.memory_tools(binding, allow_delete=allow_delete)]


def _wrap(tool: MemoryTool, binding: Binding) -> FunctionTool:
    def run(**given: Any) -> str:
        space = binding.space()
        open_turns.note_tool_use(space.name)
        return tool.run(space, given)

    async def arun(**given: Any) -> str:
        # Unlike FunctionTool's own executor, this carries the ContextVars that space_from may read.
        return await asyncio.to_thread(run, **given)

    metadata = ToolMetadata(name=tool.name, description=tool.description, fn_schema=tool.arguments)
    return FunctionTool(fn=run, async_fn=arun, metadata=metadata)
