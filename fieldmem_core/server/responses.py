"""Results and errors as HTTP responses."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from fieldmem_core import FieldMemError, InputError, ModelError, NotFoundError, StoreError
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values.plain import serialise

_LONGEST_MESSAGE = 1000  # characters; a message may quote the caller's own argument
_MOST_FAULTS = 5

_STATUS_BY_CODE = {"too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "id_taken": HTTPStatus.CONFLICT}


@dataclass(frozen=True)
class Error:
    """Why a request failed. Programs branch on the `code`, which never changes."""

    code: str
    message: str


def answer(value: object, status: int = HTTPStatus.OK, headers: Mapping[str, str] | None = None) -> Response:
    """FastAPI's own encoding would show the fields that are ours alone, and is slower."""
    return Response(serialise(value), status, headers, media_type="application/json")


def refusal(status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer(Error(code, shorten(message, _LONGEST_MESSAGE)), status, headers)


def status_of(error: FieldMemError) -> HTTPStatus:
    if isinstance(error, NotFoundError):  # before InputError, of which it is a kind
        return HTTPStatus.NOT_FOUND
    if isinstance(error, InputError):
        return _STATUS_BY_CODE.get(error.code, HTTPStatus.UNPROCESSABLE_ENTITY)
    if isinstance(error, StoreError | ModelError):
        return HTTPStatus.SERVICE_UNAVAILABLE
    return HTTPStatus.INTERNAL_SERVER_ERROR


async def malformed(_: Request, error: RequestValidationError) -> Response:
    """For a request that does not fit its route's model."""
    faults = map(_worded, error.errors()[:_MOST_FAULTS])
    return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, InputError.code, " ".join(faults))


def _worded(fault: Mapping[str, Any]) -> str:
    """A fault's place is "body" or "query", then a field, then places in a list and members of a union."""
    field = fault["loc"][:2][-1]
    places = "".join(f"[{step}]" for step in fault["loc"][2:] if isinstance(step, int))
    cause = fault["msg"].removeprefix("Value error, ")
    return f"{field}{places}: {cause}" + ("" if cause.endswith((".", "?")) else ".")
