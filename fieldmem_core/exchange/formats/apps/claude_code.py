"""A line of a log of Claude Code."""

import re

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    MACHINERY,
    NOTICE,
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Claude Code"

_OPENING_TYPES = ("summary", "file-history-snapshot")  # these lines name no conversation
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
# What the program itself writes into the user's turn.
_INJECTED = re.compile(
    r"\s*(?:<(?:command-|local-command-|bash-|system-reminder|task-notification|ide_)|\[Request interrupted)"
)


def fits(value: JsonObject, reading: Reading) -> bool:
    if "type" not in value:
        return False
    has_plain_text = any(isinstance(value.get(key), str) for key in ("text", "content", "message", "body"))
    if "sessionId" in value:
        return reading.app == NAME or not has_plain_text or "parentUuid" in value or "operation" in value
    return reading.app == NAME or (value["type"] in _OPENING_TYPES and not has_plain_text)


def read(value: JsonObject, reading: Reading) -> Found:
    if value["type"] not in ("user", "assistant"):
        return reading.skip(NOTICE)
    if any(map(value.get, _NOT_SAID)):
        return reading.skip(MACHINERY)
    content = chats.mapping(value, "message").get("content")
    return chats.logged(
        content,
        _INJECTED,
        reading,
        role=value["type"],
        at=value.get("timestamp"),
        thread=value.get("sessionId"),
    )
