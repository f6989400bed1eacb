"""Messages with `role` and `content`, alone or as a conversation."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import columns
from fieldmem_core.exchange.formats.reading import MACHINERY, NO_TEXT, Found, Item, Reading
from fieldmem_core.exchange.formats.source import JsonObject
from fieldmem_core.text import credentials
from fieldmem_core.values.messages import storable
from fieldmem_core.values.roles import ROLES

_SKIPPED_ROLES = ("system", "tool")  # instructions and tools' results do not become memories
# The types of content block that hold what was said.
_TEXT_BLOCKS = ("text", "input_text", "output_text", "audio_transcription")


def message(value: Mapping[str, Any], reading: Reading) -> list[Item]:
    """The memory of a message, or none if nobody said anything in it."""
    item = columns.item(_with_name_as_speaker(value))
    role = item.get("role")
    if isinstance(role, str):
        role = keyword(role)
        item["role"] = ROLES.get(role, role)
    if item.get("role") in _SKIPPED_ROLES:
        return reading.skip(MACHINERY).items
    if "text" not in item and "tool_calls" not in value:
        raise columns.without_text(value, "a message has no content")
    text = text_of(item.get("text"))
    if not text.strip():
        return reading.skip(MACHINERY if value.get("tool_calls") else NO_TEXT).items
    return [{**item, "text": text}]


def said(text: str, reading: Reading, **keys: object) -> Found:
    """A text with these keys of `add`, of which those that are empty are left out."""
    if not text.strip():
        return reading.skip(NO_TEXT)
    return Found([{"text": storable(text), **{key: value for key, value in keys.items() if value}}])


def logged(content: object, injected: re.Pattern[str], reading: Reading, **keys: object) -> Found:
    """A turn of a coding agent's log, less the blocks that open as `injected` does."""
    blocks = map(text_of, ([block] for block in (content if isinstance(content, list) else [content])))
    text = "\n".join(block for block in blocks if block and not injected.match(block))
    if not text.strip():
        return reading.skip(MACHINERY)
    return said(credentials.masked(text) if reading.masks_credentials else text, reading, **keys)


def conversation(
    value: Mapping[str, Any], messages: Iterable[Mapping[str, Any]], reading: Reading
) -> list[Item]:
    """The messages as one thread.

    `value` holds the conversation's own keys, such as its title and date. They apply to each message that
    does not set them itself.
    """
    defaults = _defaults_for_messages(value)
    items = []
    for raw_message in messages:
        for item in message(raw_message, reading):
            if "id" in item:  # often unique within its conversation only, so unfit as a memory's id
                message_id = item.pop("id")
                item = columns.with_metadata(item, {"message_id": message_id})
            if "at" in item:  # an undated message takes the time of the one before it
                defaults["at"] = item["at"]
            metadata = mapping(defaults, "metadata") | mapping(item, "metadata")
            items.append({**defaults, **item, "metadata": metadata})
    return items


def text_of(content: object) -> str:
    """The text of a message's content, a string or a list of blocks, less thinking, tool calls and images."""
    blocks = content if isinstance(content, list) else [content]
    texts = []
    for block in blocks:
        text = block
        if isinstance(block, dict):
            block_type = block.get("type") or block.get("content_type") or "text"
            if keyword(block_type) not in _TEXT_BLOCKS:
                continue
            text = block.get("text", block)  # a block of text that has none is refused below
        if not isinstance(text, str | None):
            raise InputError("content must be a string, or a list of blocks with a type and a text.")
        if text:
            texts.append(text)
    return storable("\n".join(texts))


def keyword(value: object) -> str:
    """A role or a type in one spelling. It decides whether a text is kept, so "System." must be "system"."""
    return unicodedata.normalize("NFKC", str(value)).strip().rstrip(".").lower()


def mapping(value: Mapping[str, Any], key: str) -> JsonObject:
    """The object under the key, or an empty one if there is none. Anything else is refused."""
    found = value.get(key) or {}
    if not isinstance(found, dict):
        raise InputError(f"{key} must be an object, not {type(found).__name__}.")
    return found


def objects(value: Mapping[str, Any], key: str) -> list[JsonObject]:
    """The list of objects under the key, or an empty one if there is none. Anything else is refused."""
    found = value.get(key) or []
    if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
        raise InputError(f"{key} must be a list of objects.")
    return found


def _defaults_for_messages(conversation: Mapping[str, Any]) -> Item:
    """A conversation's own keys, without the text and the id, which its messages cannot share."""
    defaults = columns.item(conversation)
    if "text" in defaults:
        text = defaults.pop("text")
        defaults = columns.with_metadata(defaults, {"text": text})
    if "id" in defaults:
        conversation_id = defaults.pop("id")
        if "thread" in defaults:
            defaults = columns.with_metadata(defaults, {"id": conversation_id})
        else:
            defaults["thread"] = conversation_id
    return defaults


def _with_name_as_speaker(message: Mapping[str, Any]) -> JsonObject:
    """In OpenAI's format `name` is the speaker. It is read so, unless another key gives the speaker."""
    renamed = {}
    for key, value in message.items():
        if columns.plain(key) == "name" and not _has_speaker(message):
            key = "speaker"
        renamed[key] = value
    return renamed


def _has_speaker(message: Mapping[str, Any]) -> bool:
    return any(columns.meaning(key) == "speaker" for key in message)
