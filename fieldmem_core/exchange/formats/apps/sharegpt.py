"""A conversation in ShareGPT's form, which many data sets use."""

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.reading import (
    Found,
    Reading,
)
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "ShareGPT"

_ROLES = {
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), "assistant"),
    **dict.fromkeys(("function_call", "observation"), "tool"),
}


def fits(value: JsonObject, reading: Reading) -> bool:
    turns = value.get("conversations")
    if turns == []:
        return reading.app == NAME
    return isinstance(turns, list) and isinstance(turns[0], dict) and {"from", "value"} <= turns[0].keys()


def read(value: JsonObject, reading: Reading) -> Found:
    messages = (
        {
            "role": _ROLES.get(chats.keyword(turn.get("from")), turn.get("from")),
            "content": turn.get("value") or "",
        }
        for turn in chats.objects(value, "conversations")
    )
    return Found(chats.conversation({"id": value.get("id")}, messages, reading), is_conversation=True)
