"""Values as JSON."""

import json
from dataclasses import fields
from datetime import datetime
from typing import Any


def to_json(value: object) -> str:
    """As JSON is stored: with its text as it was written, not escaped."""
    return json.dumps(value, ensure_ascii=False)


def public_fields(value: Any) -> dict[str, Any]:
    """The fields of a dataclass, less those that are ours alone."""
    return {
        field.name: getattr(value, field.name) for field in fields(value) if not field.name.startswith("_")
    }


def to_plain(value: Any) -> Any:
    """The `default` of `json.dumps`."""
    if isinstance(value, datetime):
        return value.isoformat()
    return public_fields(value)
