"""A row of Discord's data package, which has only the user's own messages; or DiscordChatExporter's JSON."""

import re
from collections.abc import Iterator

from fieldmem_core.exchange.formats import chats, columns
from fieldmem_core.exchange.formats.reading import (
    NOTICE,
    Found,
    Item,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Discord"

_CHANNEL = re.compile(r"c?\d+")  # the name of its folder
_WITHOUT_ZONE = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+")


def fits(value: JsonObject, reading: Reading) -> bool:
    return _is_exported(value) or set(map(columns.plain, value)) - {"attachments"} == {
        "id",
        "timestamp",
        "contents",
    }


def read(value: JsonObject, reading: Reading) -> Found:
    if _is_exported(value):
        return Found(list(_exported(value, reading)))
    row = columns.by_plain_name(value)
    at = row["timestamp"]
    folder = reading.name.parent.name
    return chats.said(
        chats.text_of(row["contents"]),
        reading,
        role="user",
        at=f"{at}Z" if _WITHOUT_ZONE.fullmatch(str(at)) else at,  # the package is in UTC
        thread=f"discord-{folder}" if _CHANNEL.fullmatch(folder) else "discord",
    )


def _is_exported(value: JsonObject) -> bool:
    return {"guild", "channel", "messages"} <= value.keys()


def _exported(value: JsonObject, reading: Reading) -> Iterator[Item]:
    thread = f"discord-c{chats.mapping(value, 'channel').get('id')}"
    for message in chats.objects(value, "messages"):
        if message.get("type") not in ("Default", "Reply"):
            reading.skip(NOTICE)
            continue
        author = chats.mapping(message, "author")
        speaker = author.get("nickname") or author.get("name")
        text = chats.text_of(message.get("content"))
        yield from chats.said(
            text, reading, speaker=speaker, at=message.get("timestamp"), thread=thread
        ).items
