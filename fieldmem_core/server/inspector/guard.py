"""Who may ask, and what a browser may do with the answer."""

import secrets
from http import HTTPStatus

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from fieldmem_core.server.responses import refusal

_LOCAL_NAMES = ("127.0.0.1", "localhost")

# Sent with every response. The page shows stored text, so it may run only its own scripts and talk only to
# this server; and no other site may frame it, embed its answers or find them in a cache.
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard(BaseHTTPMiddleware):
    """Checks the host and the origin of every request, and the token of those for the API."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        super().__init__(app)
        # A browser leaves the default port out of the Host header.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in _LOCAL_NAMES}
        self._authorization = f"Bearer {token}".encode()

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._refusal_for(request)
        if response is None:
            response = await call_next(request)
        response.headers.update(_SECURITY_HEADERS)
        return response

    def _refusal_for(self, request: Request) -> Response | None:
        """None if the request may pass."""
        # Any site can point a name of its own at this machine (DNS rebinding), so the name is checked too.
        host = request.headers.get("host")
        if host not in self._hosts:
            return refusal(
                HTTPStatus.FORBIDDEN,
                "forbidden",
                "The inspector answers only at the address that it printed.",
            )
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return refusal(HTTPStatus.FORBIDDEN, "forbidden", "The inspector answers only its own page.")
        # The page's own files hold no memories, and a browser fetches them without the token.
        if request.scope["path"].startswith("/api/") and not self._has_token(request):
            return refusal(
                HTTPStatus.UNAUTHORIZED,
                "unauthorized",
                "Open the whole address that fieldmem ui printed. Its token is new at each start.",
            )
        return None

    def _has_token(self, request: Request) -> bool:
        given = request.headers.get("authorization", "").encode()
        return secrets.compare_digest(given, self._authorization)
