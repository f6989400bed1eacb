"""A line of a log of OpenAI's Codex."""

import re

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    MACHINERY,
    NOTICE,
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Codex"

# What the program itself writes into the user's turn.
_INJECTED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|user_shell_command|turn_aborted)>|# AGENTS\.md)"
)


def fits(value: JsonObject, reading: Reading) -> bool:
    is_known = reading.app == NAME or value.get("type") in ("session_meta", "response_item")
    return is_known and "payload" in value


def read(value: JsonObject, reading: Reading) -> Found:
    payload = chats.mapping(value, "payload")
    if value.get("type") == "session_meta":
        reading.thread = payload.get("id")
    if value.get("type") != "response_item":  # events repeat what the items say
        return reading.skip(NOTICE)
    if payload.get("type") != "message" or payload.get("role") not in ("user", "assistant"):
        return reading.skip(MACHINERY)
    thread = reading.thread or reading.name.stem
    return chats.logged(
        payload.get("content"),
        _INJECTED,
        reading,
        role=payload["role"],
        at=value.get("timestamp"),
        thread=thread,
    )
