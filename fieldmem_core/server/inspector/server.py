"""The listening socket, and the web application on it."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from importlib.resources.abc import Traversable

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from fieldmem_core import BusyError, FieldMemError, FieldMemory, InputError, NotFoundError
from fieldmem_core.server.inspector.changes import changes
from fieldmem_core.server.inspector.guard import Guard, refusal
from fieldmem_core.server.inspector.reads import reads

_LOOPBACK = "127.0.0.1"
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
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise FieldMemError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
                "Choose another with --port; 0 takes any free one."
            ) from error
        port = self._socket.getsockname()[1]  # the one that the system chose, if 0 was asked for
        token = secrets.token_urlsafe(_TOKEN_BYTES)
        app.add_middleware(Guard, port=port, token=token)
        # A browser never sends the fragment of an address, so the token reaches no log.
        self.url = f"http://{_LOOPBACK}:{port}/#token={token}"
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
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.include_router(reads(memory, space), prefix="/api")
    app.include_router(changes(memory), prefix="/api")
    # A request can only choose among these, so no path is ever built from its text.
    static_files = dict(_page_files(files(__package__) / "static"))

    @app.get("/{path:path}")
    def page(path: str) -> Response:
        name = path or "index.html"
        if name not in static_files:
            return refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        _, _, suffix = name.rpartition(".")
        return Response(static_files[name].read_bytes(), media_type=_MEDIA_TYPES[suffix])

    @app.exception_handler(FieldMemError)
    def failed(_: Request, error: FieldMemError) -> Response:
        return refusal(_status_of(error), str(error))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> Response:
        faults = [f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()]
        return refusal(HTTPStatus.BAD_REQUEST, "; ".join(faults))

    return app


def _page_files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    """Each with its path in the page's address."""
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _page_files(entry, f"{prefix}{entry.name}/")
        elif entry.name.rpartition(".")[2] in _MEDIA_TYPES:
            yield prefix + entry.name, entry


def _status_of(error: FieldMemError) -> HTTPStatus:
    if isinstance(error, NotFoundError):  # before InputError, of which it is a kind
        return HTTPStatus.NOT_FOUND
    if isinstance(error, InputError):
        return HTTPStatus.BAD_REQUEST
    if isinstance(error, BusyError):
        return HTTPStatus.SERVICE_UNAVAILABLE
    return HTTPStatus.INTERNAL_SERVER_ERROR
