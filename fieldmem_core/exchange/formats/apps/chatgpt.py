"""A conversation of a ChatGPT export.

It is a tree of messages, which forks wherever a question was edited or a reply was made anew. Only the live
branch is imported: the one that the user saw last.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import chats, columns
from fieldmem_core.exchange.formats.reading import MACHINERY, OLD_BRANCH, Found, Reading
from fieldmem_core.exchange.formats.source import JsonObject

NAME = "ChatGPT"

# The page turns these into links and cards: a kind, and then its arguments.
_MARKER = re.compile(" ?\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_SECOND_STRING = re.compile(r'\["[^"]*", ?"((?:[^"\\]|\\.)*)"')
_STRAY_MARKS = dict.fromkeys(range(0xE200, 0xE207))
_TEXT_TYPES = ("text", "multimodal_text")  # other types of content are code, thoughts and tools' results


def fits(value: JsonObject, reading: Reading) -> bool:
    named = columns.by_plain_name(value)
    return isinstance(named.get("mapping"), dict) and "text" not in named and "role" not in named


def read(value: JsonObject, reading: Reading) -> Found:
    """An item for each visible message of the conversation's live branch."""
    value = columns.by_plain_name(value)
    about = {
        "thread": value.get("conversation_id") or value.get("id"),
        "at": value.get("create_time"),
        "title": value.get("title"),
    }
    messages = _visible_messages(_live_branch(value, reading), reading)
    marked = [item for item in chats.conversation(about, messages, reading) if _cleaned(item["text"]).strip()]
    items = [{**item, "text": _cleaned(item["text"])} for item in marked]
    return Found(items, is_conversation=True, as_first_released=marked)


def _cleaned(text: str) -> str:
    return _MARKER.sub(_shown_of, text).translate(_STRAY_MARKS)


def _live_branch(conversation: Mapping[str, Any], reading: Reading) -> list[JsonObject]:
    """The messages from the root of the tree to its current node."""
    tree = chats.mapping(conversation, "mapping")
    nodes = {node_id: chats.mapping(tree, node_id) for node_id in tree}
    if not any(node.get("parent") for node in nodes.values()):
        return [chats.mapping(node, "message") for node in sorted(nodes.values(), key=_creation_time)]
    node_id = conversation.get("current_node")
    if not (isinstance(node_id, str) and node_id in nodes):
        node_id = _newest_leaf(nodes)
    branch: dict[str, JsonObject] = {}
    while isinstance(node_id, str) and node_id in nodes:
        if node_id in branch:
            raise InputError(f"the message {node_id!r} is its own ancestor.")
        branch[node_id] = chats.mapping(nodes[node_id], "message")
        node_id = nodes[node_id].get("parent")
    reading.skip(OLD_BRANCH, sum(bool(nodes[each].get("message")) for each in nodes.keys() - branch.keys()))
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


def _visible_messages(messages: list[JsonObject], reading: Reading) -> Iterator[JsonObject]:
    """The messages that the chat window shows, in the shape that `chats.message` reads."""
    for message in filter(None, messages):
        content = chats.mapping(message, "content")
        metadata = chats.mapping(message, "metadata")
        is_text = chats.keyword(content.get("content_type") or "text") in _TEXT_TYPES
        is_for_a_tool = message.get("recipient") not in (None, "all")
        is_thinking = message.get("channel") == "analysis" or metadata.get("is_thinking_preamble_message")
        is_hidden = metadata.get("is_visually_hidden_from_conversation")
        if not is_text or is_for_a_tool or is_thinking or is_hidden:
            reading.skip(MACHINERY)
            continue
        yield {
            "role": chats.mapping(message, "author").get("role"),
            "content": content.get("parts"),
            "at": message.get("create_time") or None,
            "model": metadata.get("model_slug"),
        }


def _shown_of(marker: re.Match[str]) -> str:
    """An entity, such as ["city", "Oslo", 0], keeps its name."""
    name = _SECOND_STRING.match(marker[2]) if "entity" in marker[1] else None
    return marker[0].partition("\ue200")[0] + name[1].replace('\\"', '"') if name else ""
