"""One worker's web application."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from fieldmem_core import FieldMemory, ModelError
from fieldmem_core.server.responses import answer, malformed
from fieldmem_core.server.service import errors, mcp_route, openapi, routes
from fieldmem_core.server.service.guard import OriginGuard, TokenGuard
from fieldmem_core.server.spans import WITHOUT_QUERY_STRINGS

log = logging.getLogger("fieldmem")


@dataclass(frozen=True)
class Health:
    ok: bool


def application(memory: FieldMemory, origins: Collection[str], rate: float) -> FastAPI:
    """It closes the memory when it is shut down.

    Args:
        origins: Those of the web pages that may call it.
        rate: The requests a second that one token may make.
    """
    cors = Middleware(
        CORSMiddleware,
        allow_origins=list(origins),
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["Retry-After"],
    )
    app = FastAPI(
        title="fieldmem",
        version=version("fieldmem"),
        openapi_url=None,
        redirect_slashes=False,
        telemetry=WITHOUT_QUERY_STRINGS,
        generate_unique_id_function=lambda route: route.name,
        lifespan=partial(_lifespan, memory),
        # The outermost first. CORS lies outside the token's check, since a browser's preflight has no token.
        middleware=[Middleware(OriginGuard, origins), cors, Middleware(TokenGuard, memory, rate)],
        exception_handlers={RequestValidationError: malformed, HTTPException: errors.no_such_route},
    )
    app.include_router(routes.router, responses=openapi.ERRORS)
    app.router.add_route(mcp_route.PATH, mcp_route.McpRoute(), methods=["POST"])  # type: ignore[arg-type]
    document = cache(partial(openapi.document, app))

    @app.get("/health", response_model=Health)
    async def health() -> Response:
        """The worker answers. It says nothing of the store."""
        return answer(Health(ok=True))

    @app.get("/ready", response_model=Health, responses={503: openapi.ERRORS[503]})
    def ready() -> Response:
        """The store answers too."""
        memory.space("ready").now()  # the smallest read
        return answer(Health(ok=True))

    @app.get("/openapi.json", include_in_schema=False)
    async def described() -> Response:
        return answer(document())

    return app


@asynccontextmanager
async def _lifespan(memory: FieldMemory, _: FastAPI) -> AsyncIterator[None]:
    async with memory:
        try:
            await asyncio.to_thread(memory.warm_up)
        except ModelError as error:
            log.warning("Serving with recall by keyword, until the models can be loaded. %s", error)
        yield
