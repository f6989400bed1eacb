"""The HTTP service: the public calls as JSON routes, and MCP, for any client with a token.

`workers` runs the processes, each with its own `app`. A request first passes the `guard`, which checks its
origin and its token, and keeps it within the `limits`. Then `routes` or `mcp_route` answers it, in the spaces
that its `caller` may reach. `bodies` says what the routes take, `errors` what a client learns of a failure,
and `openapi` describes it all. Nothing here holds memory logic.
"""

from importlib.util import find_spec

from fieldmem_core import MissingExtraError

if not all(map(find_spec, ("fastapi", "uvicorn", "mcp"))):
    raise MissingExtraError.of("server")
