"""Providers' values as JSON, and back. Bytes, such as images and signatures, come back as bytes."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from fieldmem_core.adapting import check_shape

_BYTES = "__bytes__"


def to_plain(value: object) -> Any:
    check_shape(value, "A part of a message")
    return _plain(value)


def _plain(value: object) -> Any:
    if isinstance(value, BaseModel):
        return to_plain(value.model_dump())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return {_BYTES: value.decode("latin-1")}
    if isinstance(value, str):
        return value  # pydantic would refuse half an emoji
    return to_jsonable_python(value, fallback=str)


def from_plain(value: Any) -> Any:
    if isinstance(value, list):
        return [from_plain(item) for item in value]
    if not isinstance(value, Mapping):
        return value
    if value.keys() == {_BYTES}:
        return value[_BYTES].encode("latin-1")
    return {key: from_plain(item) for key, item in value.items()}
