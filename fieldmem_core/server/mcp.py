"""The agent tools as an MCP server on standard input and output, bound to one space."""

import asyncio
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from fieldmem_core import FieldMemError, FieldMemory, MissingExtraError
from fieldmem_core.adapting import Binding, memory_tools

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise MissingExtraError.of("mcp") from error

_INSTRUCTIONS = "Long-term memory. Search it before answering from the past, and save what will matter later."


def serve(memory: FieldMemory, space: str, shared: Collection[str], allow_delete: bool) -> None:
    binding = Binding(memory, space=space, shared=shared)
    tools = {tool.name: tool for tool in memory_tools(binding, allow_delete=allow_delete)}

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name, description=tool.description, input_schema=tool.arguments.model_json_schema()
                )
                for name, tool in tools.items()
            ]
        )

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if call.name in tools:
                reply = await asyncio.to_thread(tools[call.name].run, binding.space(), call.arguments or {})
            else:
                reply = f"Error: there is no tool {call.name!r}."
        except FieldMemError as error:
            reply = f"Error: {error}"
        return types.CallToolResult(
            content=[types.TextContent(text=reply)], is_error=reply.startswith("Error: ")
        )

    async def run() -> None:
        # No prompt of ours carries the core blocks here, so the client is given them as it connects.
        blocks = binding.space().thread("mcp").prepare(trim=False, recall=False).memory
        server = Server(
            "fieldmem",
            version=version("fieldmem"),
            instructions=f"{_INSTRUCTIONS}\n{blocks}".strip(),
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(run())
