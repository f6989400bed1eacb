"""What a client is told of a failure.

An error in its own input is told in full. Any other may name the store, a model's server or another user's
space, so it goes to the log, and the client gets only its code.
"""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from fieldmem_core import BusyError, FieldMemError, InputError, ModelError, StoreError
from fieldmem_core.server.responses import refusal, status_of

log = logging.getLogger("fieldmem")

_UNEXPECTED = "The request failed. The server's log says why."
_RETRY_SECONDS = 1


class Refused(Exception):
    """The service itself turns a request away, before any call on the memory."""

    def __init__(
        self, status: HTTPStatus, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.response = refusal(status, code, message, headers)


def explain(error: FieldMemError) -> str:
    if isinstance(error, InputError):
        return str(error)
    log.warning("A request failed. %s", error)
    if isinstance(error, BusyError):
        return "The store is busy. Repeat the request."
    if isinstance(error, StoreError):
        return "The store does not answer. Repeat the request later."
    if isinstance(error, ModelError):
        return "A model that the memory needs has failed. Repeat the request later."
    return _UNEXPECTED


def failed(error: FieldMemError) -> Response:
    status = status_of(error)
    headers = {"Retry-After": str(_RETRY_SECONDS)} if status is HTTPStatus.SERVICE_UNAVAILABLE else None
    return refusal(status, error.code, explain(error), headers)


def crashed() -> Response:
    return refusal(HTTPStatus.INTERNAL_SERVER_ERROR, FieldMemError.code, _UNEXPECTED)


async def no_such_route(_: Request, error: HTTPException) -> Response:
    """For the router's 404 and 405."""
    message = f"{error.detail}. /openapi.json lists the routes and their methods."
    return refusal(error.status_code, "no_route", message, error.headers)
