"""A chat from Meta's download of Messenger or Instagram, or from Messenger's encrypted storage."""

import re

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    NOTICE,
    Found,
    Item,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Messenger"

_REACTION = re.compile(
    r"(?:.{1,60} r|R)eacted [^\w\s]+ to your message ?|Liked a message|.{1,60} sent an attachment\."
)


def fits(value: JsonObject, reading: Reading) -> bool:
    messages = value.get("messages")
    first = messages[0] if isinstance(messages, list) and messages else {"sender_name": None}
    return (
        "participants" in value
        and isinstance(first, dict)
        and ("sender_name" in first or "senderName" in first)
    )


def read(value: JsonObject, reading: Reading) -> Found:
    thread = _mended(value.get("thread_path") or value.get("title") or value.get("threadName") or "messenger")
    messages = chats.objects(value, "messages")
    items: list[Item] = []
    for message in (
        messages if "threadName" in value else reversed(messages)
    ):  # the download has the newest first
        text = _mended(message.get("content") or message.get("text"))
        if (
            "call_duration" in message
            or message.get("is_unsent")
            or message.get("isUnsent")
            or _REACTION.fullmatch(text)
        ):
            reading.skip(NOTICE)
            continue
        speaker = _mended(message.get("sender_name") or message.get("senderName"))
        at = message.get("timestamp_ms") or message.get("timestamp")
        items += chats.said(text, reading, speaker=speaker, at=at, thread=thread).items
    return Found(items)


def _mended(value: object) -> str:
    """The download writes each byte of UTF-8 as a character."""
    text = chats.text_of(value)
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:  # it was written properly
        return text
