"""A conversation of a Claude export."""

from collections.abc import Mapping
from typing import Any

from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.source import JsonObject


def items(value: Mapping[str, Any]) -> list[chats.Item]:
    """An item for each message of the branch that the user saw last."""
    about = {"thread": value.get("uuid"), "at": value.get("created_at"), "title": value.get("name")}
    messages = _live_branch(chats.objects(value, "chat_messages"))
    return chats.conversation(about, map(_as_chat_message, messages))


def _as_chat_message(message: JsonObject) -> JsonObject:
    """The message in the shape that `chats.message` reads."""
    return {
        "role": message.get("sender"),
        # `text` may hold the thinking as well, so the blocks of `content` are preferred.
        "content": message.get("content") or message.get("text"),
        "at": message.get("created_at"),
    }


def _live_branch(messages: list[JsonObject]) -> list[JsonObject]:
    """The messages that lead to the last one; or all, if they do not name their parents."""
    names_parents = all(message.get("parent_message_uuid") for message in messages[1:])
    if not messages or not names_parents:
        return messages
    unvisited = {str(message.get("uuid")): message for message in messages[:-1]}
    branch = [messages[-1]]
    while True:
        # Each message is taken out as it is met, so a cycle of parents ends too.
        parent = unvisited.pop(str(branch[-1].get("parent_message_uuid")), None)
        if not parent:
            return branch[::-1]
        branch.append(parent)
