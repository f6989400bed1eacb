"""A day of a channel, from a Slack export."""

import html
import re

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    NOTICE,
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Slack"

_SPOKEN = (None, "thread_broadcast", "file_share", "me_message", "bot_message")  # subtypes
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")  # a mention or a link, with its label
_TIME = re.compile(r"\d{9,10}\.\d+")


def fits(value: JsonObject, reading: Reading) -> bool:
    has_author = not {"user", "bot_id", "subtype"}.isdisjoint(value) and "private" not in value
    return has_author and value.get("type") == "message" and bool(_TIME.fullmatch(str(value.get("ts"))))


def read(value: JsonObject, reading: Reading) -> Found:
    if value.get("subtype") not in _SPOKEN:
        return reading.skip(NOTICE)

    def plain(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign:
            return sign.replace("!", "@") + (label or reading.people.get(target, target)).lstrip("@")
        return f"{label} ({target})" if label and label not in target else str(label or target)

    user = value.get("user")
    speaker = reading.people.get(str(user)) or name_of(chats.mapping(value, "user_profile"))
    channel = reading.name.parent.name or "slack"
    return chats.said(
        html.unescape(_MARKUP.sub(plain, chats.text_of(value.get("text")))),
        reading,
        speaker=speaker or value.get("username") or user,
        at=value["ts"],
        thread=f"{channel}/{value['thread_ts']}" if value.get("thread_ts") else channel,
    )


def name_of(user: JsonObject) -> str | None:
    """From an entry of users.json, or from a message's own profile."""
    name = user.get("real_name") or chats.mapping(user, "profile").get("real_name") or user.get("name")
    return name if isinstance(name, str) else None
