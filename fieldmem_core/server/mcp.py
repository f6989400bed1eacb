"""One space's agent tools and profile as an MCP server, which `service` also offers over HTTP."""

import asyncio
from collections.abc import Callable, Collection
from importlib.metadata import version

from fieldmem_core import FieldMemError, FieldMemory, MissingExtraError
from fieldmem_core.adapting import Binding, memory_tools

try:
    from anyio.to_thread import run_sync  # its pool is larger than what one token may fill
    from mcp import MCPError, types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
except ImportError as error:
    raise MissingExtraError.of("mcp") from error

PROFILE = types.Resource(
    uri="fieldmem://profile",
    name="profile",
    title="The user's profile",
    description="What is known of the user that matters for any request.",
    mime_type="text/plain",
)

_VERSION = version("fieldmem")
_INSTRUCTIONS = "Long-term memory. Search it before answering from the past, and save what will matter later."
_ERROR_PREFIX = "Error: "  # the tools, too, open a reply with this when they refuse a call


def _hints(
    title: str, *, reads: bool = False, destroys: bool = False, idempotent: bool
) -> types.ToolAnnotations:
    """All are given, because a client takes a tool with none for destructive."""
    return types.ToolAnnotations(
        title=title,
        read_only_hint=reads,
        destructive_hint=destroys,
        idempotent_hint=idempotent,
        open_world_hint=False,
    )


_ANNOTATIONS = {
    "search_memory": _hints("Search memory", reads=True, idempotent=True),
    "remember": _hints("Remember", idempotent=True),
    "correct_memory": _hints("Correct a memory", destroys=True, idempotent=True),
    "forget_memory": _hints("Forget a memory", destroys=True, idempotent=True),
    "rate_memory": _hints("Rate memories", idempotent=False),
    "edit_core_memory": _hints("Edit core memory", destroys=True, idempotent=False),
}


class SpaceServer:
    """The handlers for one space, which no call can change. They work on threads, since the calls block."""

    def __init__(
        self,
        binding: Binding,
        *,
        read_only: bool = False,
        allow_delete: bool = False,
        explain: Callable[[FieldMemError], str] = str,
    ) -> None:
        """`explain` gives what a client may be told of an error."""
        self._space = binding.space()
        self._explain = explain
        self._tools = {
            tool.name: tool
            for tool in memory_tools(binding, allow_delete=allow_delete)
            if _ANNOTATIONS[tool.name].read_only_hint or not read_only
        }

    def instructions(self) -> str:
        """No prompt of ours carries the core blocks and the profile here, so these bring them along."""
        self._space.profile()  # finds the statements of the last writes, which `recall=False` would not
        known = self._space.thread("mcp").prepare(trim=False, recall=False).memory
        return f"{_INSTRUCTIONS}\n{known}".strip()

    def server(self, instructions: str | None) -> Server:
        return Server(
            "fieldmem",
            version=_VERSION,
            instructions=instructions,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_resource_templates,
            on_read_resource=self._read_resource,
        )

    async def _list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.arguments.model_json_schema(),
                annotations=_ANNOTATIONS[tool.name],
            )
            for tool in self._tools.values()
        ]
        return types.ListToolsResult(tools=listed)

    async def _call_tool(self, _context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await run_sync(self._reply_to, call)
        return types.CallToolResult(
            content=[types.TextContent(text=reply)], is_error=reply.startswith(_ERROR_PREFIX)
        )

    def _reply_to(self, call: types.CallToolRequestParams) -> str:
        if call.name not in self._tools:
            return f"{_ERROR_PREFIX}there is no tool {call.name!r}. There is {', '.join(self._tools)}."
        try:
            return self._tools[call.name].run(self._space, call.arguments or {})
        except FieldMemError as error:
            return f"{_ERROR_PREFIX}{self._explain(error)}"

    async def _list_resources(self, _context: object, _params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[PROFILE])

    async def _list_resource_templates(
        self, _context: object, _params: object
    ) -> types.ListResourceTemplatesResult:
        """Clients ask any server that has resources."""
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def _read_resource(
        self, _context: object, asked: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if asked.uri != PROFILE.uri:
            raise MCPError(types.INVALID_PARAMS, f"There is no such resource. There is {PROFILE.uri}.")
        try:
            profile = await run_sync(self._space.profile)
        except FieldMemError as error:
            raise MCPError(types.INTERNAL_ERROR, self._explain(error)) from error
        contents = types.TextResourceContents(uri=PROFILE.uri, mime_type=PROFILE.mime_type, text=profile.text)
        return types.ReadResourceResult(contents=[contents])


def serve(memory: FieldMemory, space: str, shared: Collection[str], allow_delete: bool) -> None:
    """Answer one client until it closes standard input.

    Args:
        memory: The open store.
        space: The space that the tools read and write. The client cannot choose another.
        shared: Further spaces that a search covers.
        allow_delete: Whether the model may forget a memory for good.
    """
    handlers = SpaceServer(Binding(memory, space=space, shared=shared), allow_delete=allow_delete)
    server = handlers.server(handlers.instructions())

    async def run() -> None:
        async with stdio_server() as (read_stream, write_stream):
            await server.run(read_stream, write_stream, server.create_initialization_options())

    asyncio.run(run())
