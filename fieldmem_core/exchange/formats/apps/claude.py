"""A conversation of a Claude export."""

from fieldmem_core.exchange.formats import chats, columns
from fieldmem_core.exchange.formats.reading import OLD_BRANCH, Found, Reading, UnknownShapeError
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "Claude"


def fits(value: JsonObject, reading: Reading) -> bool:
    named = columns.by_plain_name(value)
    return ("chat_messages" in named or "data_files" in named) and "text" not in named and "role" not in named


def read(value: JsonObject, reading: Reading) -> Found:
    """An item for each message of the branch that the user saw last."""
    value = columns.by_plain_name(value)
    if "chat_messages" not in value:
        raise UnknownShapeError(
            "this is the manifest of a Claude export, which only lists its parts. "
            "Download the part with the conversations, and import that zip or its conversations.json."
        )
    about = {"thread": value.get("uuid"), "at": value.get("created_at"), "title": value.get("name")}
    messages = chats.objects(value, "chat_messages")
    live = _live_branch(messages)
    reading.skip(OLD_BRANCH, len(messages) - len(live))
    account = chats.mapping(value, "account").get("uuid")
    items = chats.conversation(about, map(_as_chat_message, live), reading)
    return Found(items, is_conversation=True, account=str(account) if account else None)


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
