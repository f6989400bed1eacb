"""MCP over streamable HTTP. Each request gets a server of its own, so any worker can take any of them."""

from anyio.to_thread import run_sync
from fastapi import Request
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from fieldmem_core import InputError
from fieldmem_core.adapting import Binding
from fieldmem_core.server.mcp import SpaceServer
from fieldmem_core.server.service import errors, limits
from fieldmem_core.server.service.caller import Caller
from fieldmem_core.values import checks

PATH = "/mcp"
PARAMETERS = ("space", "shared")

_GREETINGS = ("initialize", "server/discover")  # the methods whose results hold the instructions


class McpRoute:
    """A class, because Starlette takes a function for one that returns a response."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        handlers = _handlers_for(request)
        body = request.state.body
        is_greeting = isinstance(body, dict) and body.get("method") in _GREETINGS
        instructions = await run_sync(handlers.instructions) if is_greeting else None
        transport = StreamableHTTPSessionManager(
            handlers.server(instructions),
            json_response=True,
            stateless=True,
            max_request_body_size=limits.MAX_BODY,
        )
        async with transport.run():
            await transport.handle_request(scope, receive, send)


def _handlers_for(request: Request) -> SpaceServer:
    caller: Caller = request.state.caller
    checks.keys(request.query_params, "parameter", PARAMETERS)
    shared = request.query_params.getlist("shared")
    space = caller.to_read(_space_of(request, caller), shared)
    # Whatever the settings say, an outage is an error: a write is never acknowledged before it is stored.
    binding = Binding(caller.memory, space=space.name, shared=shared, on_error="raise")
    return SpaceServer(binding, read_only=not caller.token.may_write(space.name), explain=errors.explain)


def _space_of(request: Request, caller: Caller) -> str:
    if "space" in request.query_params:
        return request.query_params["space"]
    if len(caller.token.spaces) == 1 and not caller.token.prefixes:
        return caller.token.spaces[0]
    raise InputError(
        f"This token opens several spaces. Name one in the address: {PATH}?space=NAME.", code="no_space"
    )
