"""The listening socket, and the web application on it."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from importlib.resources.abc import Traversable

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from fieldmem_core import FieldMemError, FieldMemory
from fieldmem_core.server.inspector.changes import changes
from fieldmem_core.server.inspector.guard import Guard
from fieldmem_core.server.inspector.reads import reads
from fieldmem_core.server.listening import LOOPBACK, address_of, listen
from fieldmem_core.server.responses import malformed, refusal, status_of
from fieldmem_core.server.spans import WITHOUT_QUERY_STRINGS

_TOKEN_BYTES = 24
# Not left to `mimetypes`: a system may call scripts plain text, and browsers then refuse them.
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class Inspector:
    """The inspector's server. It listens from its creation on, and answers while `run` runs.

    Attributes:
        url: The page's address, with the token that the API asks for.
    """

    def __init__(self, memory: FieldMemory, port: int, space: str | None) -> None:
        app = _application(memory, space)
        self._socket = listen(LOOPBACK, port)
        port = self._socket.getsockname()[1]  # the one that the system chose, if 0 was asked for
        token = secrets.token_urlsafe(_TOKEN_BYTES)
        app.add_middleware(Guard, port=port, token=token)
        # A browser never sends the fragment of an address, so the token reaches no log.
        self.url = f"{address_of(self._socket)}/#token={token}"
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
        )

    def run(self) -> None:
        """Serve until Ctrl+C or `stop`, and then close the socket."""
        # Uvicorn shuts down on Ctrl+C and then raises it again. Here it is the usual way to end.
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return soon. It may be called from another thread."""
        self._server.should_exit = True


def _application(memory: FieldMemory, space: str | None) -> FastAPI:
    """The API, the page's files, and errors as JSON. The guard is added once the port is known."""
    app = FastAPI(
        openapi_url=None,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry=WITHOUT_QUERY_STRINGS,
    )
    app.include_router(reads(memory, space), prefix="/api")
    app.include_router(changes(memory), prefix="/api")
    # A request can only choose among these, so no path is ever built from its text.
    static_files = dict(_page_files(files(__package__) / "static"))

    @app.get("/{path:path}")
    def page(path: str) -> Response:
        name = path or "index.html"
        if name not in static_files:
            return refusal(HTTPStatus.NOT_FOUND, "not_found", "There is no such page.")
        _, _, suffix = name.rpartition(".")
        return Response(static_files[name].read_bytes(), media_type=_MEDIA_TYPES[suffix])

    @app.exception_handler(FieldMemError)
    def failed(_: Request, error: FieldMemError) -> Response:
        return refusal(status_of(error), error.code, str(error))

    app.exception_handler(RequestValidationError)(malformed)
    return app


def _page_files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    """Each with its path in the page's address."""
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _page_files(entry, f"{prefix}{entry.name}/")
        elif entry.name.rpartition(".")[2] in _MEDIA_TYPES:
            yield prefix + entry.name, entry
