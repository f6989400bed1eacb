"""One memory of those that mem0's `get_all` returns."""

from fieldmem_core.exchange.formats import chats, columns
from fieldmem_core.exchange.formats.reading import (
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "mem0"

_KEPT = ("agent_id", "run_id", "categories")  # as metadata


def fits(value: JsonObject, reading: Reading) -> bool:
    return (
        "id" in value and isinstance(value.get("memory"), str) and "text" not in map(columns.meaning, value)
    )


def read(value: JsonObject, reading: Reading) -> Found:
    metadata = {**chats.mapping(value, "metadata"), **{key: value[key] for key in _KEPT if value.get(key)}}
    at = value.get("updated_at") or value.get("created_at")  # the text is the latest version
    found = chats.said(value["memory"], reading, id=str(value["id"]), at=at, metadata=metadata)
    return found._replace(account=None if value.get("user_id") is None else str(value["user_id"]))
