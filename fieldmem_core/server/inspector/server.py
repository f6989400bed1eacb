"""The listening socket, and the web application on it."""

import os
import secrets
import socket
from contextlib import suppress
from importlib.resources import files

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from fieldmem_core import BusyError, FieldMemError, FieldMemory, InputError, NotFoundError
from fieldmem_core.server.inspector import routes as api
from fieldmem_core.server.inspector.guard import Guard, refusal

_LOOPBACK = "127.0.0.1"
# Not left to `mimetypes`: a system may call scripts plain text, and browsers then refuse them.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_STATUS = {NotFoundError: 404, InputError: 400, BusyError: 503, FieldMemError: 500}


class Inspector:
    def __init__(self, memory: FieldMemory, port: int, space: str | None) -> None:
        app, token = _application(memory, space), secrets.token_urlsafe(24)
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise FieldMemError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
                "Choose another with --port; 0 takes any free one."
            ) from error
        port = self._socket.getsockname()[1]
        app.add_middleware(Guard, port=port, token=token)
        # A fragment is never sent, so the token reaches no log.
        self.url = f"http://{_LOOPBACK}:{port}/#token={token}"
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off")
        )

    def run(self) -> None:
        # Uvicorn shuts down on Ctrl+C and then raises it again. Here it is the usual way to end.
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _application(memory: FieldMemory, space: str | None) -> FastAPI:
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.include_router(api.routes(memory, space), prefix="/api")
    static = {file.name: file for file in (files(__package__) / "static").iterdir()}

    @app.get("/")
    @app.get("/{name}")
    def page(name: str = "index.html") -> Response:
        if name not in static:
            return refusal(404, "There is no such page.")
        return Response(static[name].read_bytes(), media_type=_TYPES[name.rpartition(".")[2]])

    @app.exception_handler(FieldMemError)
    def failed(_: Request, error: FieldMemError) -> Response:
        return refusal(next(code for kind, code in _STATUS.items() if isinstance(error, kind)), str(error))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> Response:
        return refusal(400, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))

    return app
