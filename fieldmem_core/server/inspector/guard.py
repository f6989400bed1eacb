"""Who may ask, and what a browser may do with the answer."""

import secrets

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

_HEADERS = {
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


def refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)


class Guard(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        super().__init__(app)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._authorization = f"Bearer {token}".encode()

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._refused(request) or await call_next(request)
        response.headers.update(_HEADERS)
        return response

    def _refused(self, request: Request) -> Response | None:
        # Any site can point a name of its own at this machine, so the name is checked too.
        if (host := request.headers.get("host")) not in self._hosts:
            return refusal(403, "The inspector answers only at the address that it printed.")
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return refusal(403, "The inspector answers only its own page.")
        given = request.headers.get("authorization", "").encode()
        if request.scope["path"].startswith("/api/") and not secrets.compare_digest(
            given, self._authorization
        ):
            return refusal(
                401, "Open the whole address that fieldmem ui printed. Its token is new at each start."
            )
        return None
