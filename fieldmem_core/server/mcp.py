"""The agent tools as an MCP server on standard input and output, bound to one space."""

import asyncio
from collections.abc import Collection
from importlib.metadata import version

from fieldmem_core import FieldMemError, FieldMemory, MissingExtraError
from fieldmem_core.adapting import Binding, memory_tools

try:
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise MissingExtraError.of("mcp") from error

_INSTRUCTIONS = "Long-term memory. Search it before answering from the past, and save what will matter later."
_ERROR_PREFIX = "Error: "  # the tools, too, open a reply with this when they refuse a call


def serve(memory: FieldMemory, space: str, shared: Collection[str], allow_delete: bool) -> None:
    """Answer one client until it closes standard input.

    Args:
        memory: The open store.
        space: The space that the tools read and write. The client cannot choose another.
        shared: Further spaces that a search covers.
        allow_delete: Whether the model may forget a memory for good.
    """
    binding = Binding(memory, space=space, shared=shared)
    tools = {tool.name: tool for tool in memory_tools(binding, allow_delete=allow_delete)}

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        listed = []
        for tool in tools.values():
            schema = tool.arguments.model_json_schema()
            listed.append(types.Tool(name=tool.name, description=tool.description, input_schema=schema))
        return types.ListToolsResult(tools=listed)

    async def reply_to(call: types.CallToolRequestParams) -> str:
        if call.name not in tools:
            return f"{_ERROR_PREFIX}there is no tool {call.name!r}."
        try:
            # On a thread, because the tools block and the server must go on reading.
            return await asyncio.to_thread(tools[call.name].run, binding.space(), call.arguments or {})
        except FieldMemError as error:
            return f"{_ERROR_PREFIX}{error}"

    async def call_tool(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await reply_to(call)
        return types.CallToolResult(
            content=[types.TextContent(text=reply)], is_error=reply.startswith(_ERROR_PREFIX)
        )

    async def run() -> None:
        # No prompt of ours carries the core blocks and the profile here, so the client gets them as it
        # connects.
        binding.space().profile()  # finds the statements of the last writes, which `recall=False` would not
        known = binding.space().thread("mcp").prepare(trim=False, recall=False).memory
        server = Server(
            "fieldmem",
            version=version("fieldmem"),
            instructions=f"{_INSTRUCTIONS}\n{known}".strip(),
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())

    asyncio.run(run())
