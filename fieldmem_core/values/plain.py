"""Values as JSON."""

import json
from dataclasses import fields
from datetime import datetime
from functools import cache
from typing import Any

from fieldmem_core.values.receipt import Receipt


def to_json(value: object) -> str:
    """As JSON is stored: with its text as it was written, not escaped."""
    return json.dumps(value, ensure_ascii=False)


def serialise(value: object, indent: int | None = None) -> str:
    """A call's result as the service, the inspector and the command line's `--json` give it."""
    return json.dumps(value, default=_to_plain, indent=indent)


def _to_plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Receipt):  # as a string, so that no client's types drop a part of it
        return value.to_json()
    return {name: getattr(value, name) for name in _public_fields(value.__class__)}


@cache
def _public_fields(owner: Any) -> list[str]:
    """The fields of a dataclass, less those that are ours alone."""
    return [field.name for field in fields(owner) if not field.name.startswith("_")]
