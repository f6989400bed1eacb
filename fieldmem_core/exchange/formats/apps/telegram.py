"""The result.json of Telegram Desktop: one chat, or all of an account's."""

import re

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    NOTICE,
    Found,
    Item,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Telegram"

_CHAT_TYPE = re.compile(
    r"(?:personal|bot)_chat|saved_messages|(?:private|public)_(?:group|supergroup|channel)"
)


def fits(value: JsonObject, reading: Reading) -> bool:
    if isinstance(value.get("chats"), dict):
        return "list" in value["chats"]
    return "messages" in value and bool(_CHAT_TYPE.fullmatch(str(value.get("type"))))


def read(value: JsonObject, reading: Reading) -> Found:
    every = [
        chat for key in ("chats", "left_chats") for chat in chats.objects(chats.mapping(value, key), "list")
    ]
    items: list[Item] = []
    for chat in every or [value]:
        for message in chats.objects(chat, "messages"):
            items += _message(message, f"telegram-{chat.get('id')}", reading).items
    return Found(items)


def _message(message: JsonObject, thread: str, reading: Reading) -> Found:
    if message.get("type") != "message":
        return reading.skip(NOTICE)
    text = message.get("text")
    # Bold words, links and mentions are objects among the plain runs.
    runs = [
        run.get("text") if isinstance(run, dict) else run
        for run in (text if isinstance(text, list) else [text])
    ]
    at = message.get("date_unixtime") or message.get("date")  # the second is in the exporter's own zone
    return chats.said(
        "".join(map(chats.text_of, runs)),
        reading,
        speaker=message.get("forwarded_from") or message.get("from"),
        at=at,
        thread=thread,
    )
