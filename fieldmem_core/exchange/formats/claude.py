"""A conversation of a Claude export."""

from collections.abc import Mapping
from typing import Any

from fieldmem_core.exchange.formats import chats


def items(value: Mapping[str, Any]) -> list[chats.Item]:
    about = {"thread": value.get("uuid"), "at": value.get("created_at"), "title": value.get("name")}
    messages = (
        # `text` may hold the thinking as well, so the blocks come first.
        {
            "role": each.get("sender"),
            "content": each.get("content") or each.get("text"),
            "at": each.get("created_at"),
        }
        for each in _live_branch(chats.objects(value, "chat_messages"))
    )
    return chats.conversation(about, messages)


def _live_branch(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Where messages name their parents, those that lead to the last one."""
    if not messages or not all(each.get("parent_message_uuid") for each in messages[1:]):
        return messages
    earlier = {str(each.get("uuid")): each for each in messages[:-1]}
    branch = [messages[-1]]
    while parent := earlier.pop(str(branch[-1].get("parent_message_uuid")), None):
        branch.append(parent)
    return branch[::-1]
