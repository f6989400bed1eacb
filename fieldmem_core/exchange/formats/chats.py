"""Messages with `role` and `content`, alone or as a conversation."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import columns as keys
from fieldmem_core.values.messages import storable
from fieldmem_core.values.roles import ROLES

_UNSAID = ("system", "tool")
_TEXT_BLOCKS = ("text", "input_text", "output_text", "audio_transcription")

Item = dict[str, Any]


def message(value: Mapping[str, Any]) -> list[Item]:
    """The memory of a message, or none if nobody said anything in it."""
    item = keys.item({("speaker" if _names_speaker(key, value) else key): value[key] for key in value})
    if isinstance(role := item.get("role"), str):
        item["role"] = ROLES.get(keyword(role), keyword(role))
    if item.get("role") in _UNSAID:
        return []
    if "text" not in item and "tool_calls" not in value:
        raise InputError("a message has no content.")
    text = text_of(item.get("text"))
    return [{**item, "text": text}] if text.strip() else []


def conversation(value: Mapping[str, Any], messages: Iterable[Mapping[str, Any]]) -> list[Item]:
    """The messages as one thread. What the conversation says of itself holds for each of them."""
    shared = keys.item(value)
    if "text" in shared:
        shared = keys.with_metadata(shared, {"text": shared.pop("text")})
    if "id" in shared:
        id = shared.pop("id")
        shared = keys.with_metadata(shared, {"id": id}) if "thread" in shared else {**shared, "thread": id}
    items = []
    for each in messages:
        for item in message(each):
            if "id" in item:  # often unique within its conversation only
                item = keys.with_metadata(item, {"message_id": item.pop("id")})
            if "at" in item:  # an undated message follows the one before it
                shared["at"] = item["at"]
            metadata = mapping(shared, "metadata") | mapping(item, "metadata")
            items.append({**shared, **item, "metadata": metadata})
    return items


def text_of(content: object) -> str:
    """Without thinking, tool calls and images."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            is_text = keyword(block.get("type") or block.get("content_type") or "text") in _TEXT_BLOCKS
            block = block.get("text", block) if is_text else None
        if not isinstance(block, str | None):
            raise InputError("content must be a string, or a list of blocks with a type and a text.")
        texts.append(block)
    return storable("\n".join(filter(None, texts)))


def keyword(value: object) -> str:
    """A role or a type decides whether a text is kept, so its spelling must not."""
    return unicodedata.normalize("NFKC", str(value)).strip().rstrip(".").lower()


def mapping(value: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(found := value.get(key) or {}, dict):
        raise InputError(f"{key} must be an object, not {type(found).__name__}.")
    return found


def objects(value: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    found = value.get(key) or []
    if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
        raise InputError(f"{key} must be a list of objects.")
    return found


def _names_speaker(key: str, value: Mapping[str, Any]) -> bool:
    return keys.plain(key) == "name" and all(keys.meaning(other) != "speaker" for other in value)
