"""What every request passes before a route sees it.

A path needs a token unless it is listed as open, so a new route is guarded from the start. The body of a
request without one is never read.
"""

import logging
from collections.abc import Collection
from functools import lru_cache
from http import HTTPStatus

import anyio
from fastapi import Request
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fieldmem_core import FieldMemError, FieldMemory
from fieldmem_core.api import serving
from fieldmem_core.server.responses import refusal
from fieldmem_core.server.service import errors, limits
from fieldmem_core.server.service.caller import Caller
from fieldmem_core.server.service.errors import Refused
from fieldmem_core.values.tokens import Token

log = logging.getLogger("fieldmem")

OPEN_PATHS = ("/health", "/ready", "/openapi.json")
BUSY_SECONDS = 5  # that a request waits for a lock

_CHECKING_THREADS = 8
_MOST_TOKENS = 10_000  # whose allowance is kept


class OriginGuard:
    """CORS only keeps a page from reading the answer. This keeps its request from being carried out."""

    def __init__(self, app: ASGIApp, origins: Collection[str]) -> None:
        self._app = app
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        origin = Headers(scope=scope).get("origin") if scope["type"] == "http" else None
        if origin is None or origin in self._origins:
            return await self._app(scope, receive, send)
        message = "Browsers are refused unless the server was started with their page's origin, as --origin."
        return await refusal(HTTPStatus.FORBIDDEN, "forbidden_origin", message)(scope, receive, send)


class TokenGuard:
    """Leaves the `Caller` and the parsed `body` in the request's state, and answers for every error."""

    def __init__(self, app: ASGIApp, memory: FieldMemory, rate: float) -> None:
        self._app = app
        self._memory = memory
        self._tokens = serving.tokens_of(memory)
        self._allowance_of = lru_cache(_MOST_TOKENS)(lambda _id: limits.Allowance(rate))
        # Threads of its own, so that a refusal never queues behind slow calls.
        self._threads = anyio.CapacityLimiter(_CHECKING_THREADS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            with serving.waiting_at_most(BUSY_SECONDS):
                return await self._admit(Request(scope, receive), _uncached(send))
        except Refused as refused:
            response = refused.response
        except FieldMemError as error:
            response = errors.failed(error)
        except ClientDisconnect:
            return log.info("A client left before it had sent its request.")
        except Exception:
            log.exception("A request failed.")
            response = errors.crashed()
        return await response(scope, receive, send)

    async def _admit(self, request: Request, send: Send) -> None:
        if request.scope["path"] in OPEN_PATHS:
            return await self._app(request.scope, request.receive, send)
        token = await self._token_of(request)
        async with self._allowance_of(token.id).one_request():
            body = await limits.read_body(request)
            if body:
                _check_type(request)
            request.state.body = limits.parse(body, "The body") if body else None
            request.state.caller = Caller(self._memory, token)
            return await self._app(request.scope, _replaying(body, request.receive), send)

    async def _token_of(self, request: Request) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorized("Send a token, as the header Authorization: Bearer TOKEN.")
        token = await anyio.to_thread.run_sync(self._tokens.check, secret.strip(), limiter=self._threads)
        if token is None:
            raise _unauthorized("This token is unknown, revoked or expired.")
        return token


def _unauthorized(message: str) -> Refused:
    return Refused(HTTPStatus.UNAUTHORIZED, "unauthorized", message, {"WWW-Authenticate": "Bearer"})


def _check_type(request: Request) -> None:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        message = "Send the body as JSON, with the header Content-Type: application/json."
        raise Refused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "invalid_input", message)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Gives the body that has been read already, and then whatever comes next, such as a disconnection."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _uncached(send: Send) -> Send:
    """A copy in a browser's or a proxy's cache would outlive a forget."""

    async def send_uncached(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), (b"cache-control", b"no-store")]
        await send(message)

    return send_uncached
