"""How a LangGraph item is laid out as a record."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import Item, PutOp, SearchItem, get_text_at_path

from fieldmem_core import Hit, InputError, Record
from fieldmem_core.adapting import check_shape

_MARK = "langgraph_store"
_NO_TEXT = "(not indexed)"  # a record needs some text

INDEXED = {"indexed": True}


def record_id(namespace: tuple[str, ...], key: str) -> str:
    """A digest, since a namespace and key can be longer than an id may be."""
    return hashlib.sha256(json.dumps([*namespace, key]).encode()).hexdigest()


def under(prefix: tuple[str, ...]) -> dict[str, Any]:
    """The metadata that the items under a prefix share. The core indexes equality on top-level keys."""
    return {_MARK: True} | {f"namespace_{depth}": label for depth, label in enumerate(prefix)}


def to_content(op: PutOp, fields: Sequence[str], created: str | None) -> tuple[str, dict[str, Any]]:
    """The text and the metadata of the record for a put."""
    if not isinstance(op.value, Mapping):
        raise InputError(f"A value must be a mapping, not {type(op.value).__name__}.")
    check_shape(op.value, "The value")
    paths = fields if op.index is None else op.index or ()
    text = "\n".join(line for path in paths for line in _lines_at(dict(op.value), path))
    text = text.replace("\0", " ").strip()
    item = {"namespace": op.namespace, "key": op.key, "value": op.value, "created": created, "ttl": op.ttl}
    return text or _NO_TEXT, under(op.namespace) | {"indexed": bool(text), "item": item}


def to_item(record: Record) -> Item:
    return Item(**_arguments(record))


def to_search_item(record: Record) -> SearchItem:
    return SearchItem(**_arguments(record), score=record.score if isinstance(record, Hit) else None)


def ttl_minutes(record: Record) -> float | None:
    minutes: float | None = record.metadata["item"]["ttl"]
    return minutes


def _arguments(record: Record) -> dict[str, Any]:
    item = record.metadata["item"]
    times = {"created_at": item["created"] or record.at, "updated_at": record.at}
    return {name: item[name] for name in ("namespace", "key", "value")} | times


def _lines_at(value: dict[str, Any], path: str) -> list[str]:
    if path == "$":
        return list(_lines(value, ""))
    try:
        return get_text_at_path(value, path)
    except (TypeError, ValueError) as error:
        raise InputError(f"The value at {path!r} is not JSON: {error}.") from error


def _lines(value: object, label: str) -> Iterator[str]:
    """As `key: value` lines, because JSON's escapes would run into the words."""
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from _lines(part, f"{key}: ")
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _lines(part, label)
    elif value is not None:
        yield f"{label}{value}"
