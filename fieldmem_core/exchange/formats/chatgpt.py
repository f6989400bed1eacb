"""A conversation of a ChatGPT export: a tree of messages, of which one branch is live."""

from collections.abc import Iterator, Mapping
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import chats
from fieldmem_core.exchange.formats.chats import mapping


def items(value: Mapping[str, Any]) -> list[chats.Item]:
    about = {
        "thread": value.get("conversation_id") or value.get("id"),
        "at": value.get("create_time"),
        "title": value.get("title"),
    }
    return chats.conversation(about, _shown(_live_branch(value)))


def _live_branch(value: Mapping[str, Any]) -> list[dict[str, Any]]:
    tree = mapping(value, "mapping")
    nodes = {id: mapping(tree, id) for id in tree}
    id = value.get("current_node")
    if not (isinstance(id, str) and id in nodes):
        parents = {str(node.get("parent")) for node in nodes.values()}
        leaves = [id for id in nodes if id not in parents] or list(nodes)
        # The newest leaf is what its writer saw last.
        id = max(reversed(leaves), key=lambda id: _time(nodes[id]), default=None)
    branch: dict[str, dict[str, Any]] = {}
    while isinstance(id, str) and id in nodes:
        if id in branch:
            raise InputError(f"the message {id!r} is its own ancestor.")
        branch[id] = mapping(nodes[id], "message")
        id = nodes[id].get("parent")
    return list(reversed(branch.values()))


def _time(node: Mapping[str, Any]) -> float:
    time = mapping(node, "message").get("create_time")
    return time if isinstance(time, int | float) else 0


def _shown(messages: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for message in messages:
        content, metadata = mapping(message, "content"), mapping(message, "metadata")
        if (
            chats.keyword(content.get("content_type") or "text") in ("text", "multimodal_text")
            and message.get("recipient") in (None, "all")  # else it is said to a tool
            and message.get("channel") != "analysis"
            and not metadata.get("is_visually_hidden_from_conversation")
            and not metadata.get("is_thinking_preamble_message")
        ):
            yield {
                "role": mapping(message, "author").get("role"),
                "content": content.get("parts"),
                "at": message.get("create_time") or None,
                "model": metadata.get("model_slug"),
            }
