"""A conversation of a ChatGPT export.

It is a tree of messages, which forks wherever a question was edited or a reply was made anew. Only the live
branch is imported: the one that the user saw last.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.source import JsonObject

_TEXT_TYPES = ("text", "multimodal_text")  # other types of content are code, thoughts and tools' results


def items(value: Mapping[str, Any]) -> list[chats.Item]:
    """An item for each visible message of the conversation's live branch."""
    about = {
        "thread": value.get("conversation_id") or value.get("id"),
        "at": value.get("create_time"),
        "title": value.get("title"),
    }
    return chats.conversation(about, _visible_messages(_live_branch(value)))


def _live_branch(conversation: Mapping[str, Any]) -> list[JsonObject]:
    """The messages from the root of the tree to its current node."""
    tree = chats.mapping(conversation, "mapping")
    nodes = {node_id: chats.mapping(tree, node_id) for node_id in tree}
    node_id = conversation.get("current_node")
    if not (isinstance(node_id, str) and node_id in nodes):
        node_id = _newest_leaf(nodes)
    branch: dict[str, JsonObject] = {}
    while isinstance(node_id, str) and node_id in nodes:
        if node_id in branch:
            raise InputError(f"the message {node_id!r} is its own ancestor.")
        branch[node_id] = chats.mapping(nodes[node_id], "message")
        node_id = nodes[node_id].get("parent")
    return list(reversed(branch.values()))


def _newest_leaf(nodes: Mapping[str, JsonObject]) -> str | None:
    """The id of the node that the user most likely saw last. Of equally new ones, the last in the file."""
    parents = {str(node.get("parent")) for node in nodes.values()}
    leaves = [node_id for node_id in nodes if node_id not in parents]
    if not leaves:  # the parents form a cycle, which the caller reports
        leaves = list(nodes)
    return max(reversed(leaves), key=lambda node_id: _creation_time(nodes[node_id]), default=None)


def _creation_time(node: JsonObject) -> float:
    time = chats.mapping(node, "message").get("create_time")
    return time if isinstance(time, int | float) else 0


def _visible_messages(messages: list[JsonObject]) -> Iterator[JsonObject]:
    """The messages that the chat window shows, in the shape that `chats.message` reads."""
    for message in messages:
        content = chats.mapping(message, "content")
        metadata = chats.mapping(message, "metadata")
        is_text = chats.keyword(content.get("content_type") or "text") in _TEXT_TYPES
        is_for_a_tool = message.get("recipient") not in (None, "all")
        is_thinking = message.get("channel") == "analysis" or metadata.get("is_thinking_preamble_message")
        is_hidden = metadata.get("is_visually_hidden_from_conversation")
        if not is_text or is_for_a_tool or is_thinking or is_hidden:
            continue
        yield {
            "role": chats.mapping(message, "author").get("role"),
            "content": content.get("parts"),
            "at": message.get("create_time") or None,
            "model": metadata.get("model_slug"),
        }
