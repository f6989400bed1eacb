"""The memory tools, as LangChain tools."""

import asyncio
from collections.abc import Collection
from typing import Any, Literal

from langchain_core.tools import BaseTool

from fieldmem_core import adapting
from fieldmem_core.adapting import Binding, MemorySource, MemoryTool
from fieldmem_langchain.runs import SpaceFrom, current_runtime, space_of


def memory_tools(
    memory: MemorySource,
    *,
    space: str | None = None,
    space_from: SpaceFrom | None = None,
    shared: Collection[str] = (),
    allow_delete: bool = False,
    prefix: str = "",
    on_error: Literal["raise", "log"] | None = None,
    timeout: float | None = None,
) -> list[BaseTool]:
    """Tools with which a model searches, writes, corrects, rates and forgets memories, and edits core blocks.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: The one space that every run uses.
        space_from: A key in the run's context or `configurable`, or a function of the `Runtime`.
        shared: Further spaces to search. They are never written.
        allow_delete: The model's forgetting is for good. Without this it archives.
        prefix: Goes before each tool's name, so that an agent can have the tools of two spaces.
        on_error: In an outage, raise, or log and tell the model that memory is unavailable.
        timeout: Seconds to wait for memory.
    """
    binding = Binding(
        memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
    )
    return tools_for(binding, allow_delete=allow_delete, prefix=prefix)


def tools_for(binding: Binding, *, allow_delete: bool, prefix: str = "") -> list[BaseTool]:
    return [
        FieldTool(tool, binding, prefix) for tool in adapting.memory_tools(binding, allow_delete=allow_delete)
    ]


class FieldTool(BaseTool):
    """Takes its space from the run, never from the model's arguments."""

    _tool: MemoryTool
    _binding: Binding

    def __init__(self, tool: MemoryTool, binding: Binding, prefix: str) -> None:
        # LangChain does not check arguments against a JSON schema. The core does, and answers in words.
        schema = tool.arguments.model_json_schema()
        super().__init__(name=prefix + tool.name, description=tool.description, args_schema=schema)
        self._tool, self._binding = tool, binding

    def _run(self, /, *_: Any, **arguments: Any) -> str:
        return self._tool.run(space_of(self._binding, current_runtime()), arguments)

    async def _arun(self, /, *_: Any, **arguments: Any) -> str:
        return await asyncio.to_thread(self._run, **arguments)
