"""Reading a caller's messages: ours, and the dictionaries and objects of OpenAI's and Anthropic's SDKs."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from pydantic import BaseModel

from fieldmem_core.errors import InputError
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message, MessageLike, ToolCall, storable
from fieldmem_core.values.roles import ROLES
from fieldmem_core.values.shells import Hollowing, Item

_OUR_KEYS = ("id", "at", "speaker")  # a provider would refuse them in a chat message
_PLAIN_KEYS = frozenset(("role", "content", "name", "tool_calls", "tool_call_id", *_OUR_KEYS))
_PLAIN_CALL_KEYS = frozenset(("id", "type", "function"))
_OUR_ROLES = frozenset(ROLES.values())
_SHORT_NAME = 200  # characters; with four bytes each, it is still within the limit
_ITEM_KIND = re.compile(r"reasoning|compaction|[a-z_]+_(?:call|output|request|response|tools|reference)")


def read_messages(messages: Iterable[MessageLike]) -> list[Message]:
    """Checked messages, under our names for their roles.

    They need not be as many as were given. Each of Anthropic's tool results is one, and so is each run of
    items that a model of OpenAI's Responses API wrote.
    """
    read: list[Message] = []
    written: list[Item] = []  # the items of the last message, if a Responses model wrote it
    for number, message in enumerate(checks.items(messages, "messages", "messages")):
        try:
            if isinstance(message, Message):
                read.append(_checked(message))
                written = []
                continue
            item = _as_item(message)
            if _is_model_output(item):
                if written:
                    read.pop()
                written.append(item)
                read.append(_checked(_message("assistant", written, message, "items")))
            else:
                written = []
                read += map(_checked, _from_item(item, message))
        except (KeyError, TypeError, AttributeError) as error:
            cause = InputError(f"a content block or tool call is malformed ({error!r}).")
            raise cause.within(f"Message {number}") from error
        except InputError as error:
            raise error.within(f"Message {number}") from None
    return read


def _checked(message: Message) -> Message:
    """A long thread is checked whole at every turn, so the usual message takes no call."""
    content = message.content
    if not isinstance(content, str):
        raise InputError(f"content must be a string, not {type(content).__name__}.")
    role = message.role
    if not (type(role) is str and role in _OUR_ROLES):
        role = ROLES[checks.choice(str(role).lower(), "role", list(ROLES))]
    id = message.id
    if not (id is None or (type(id) is str and len(id) < _SHORT_NAME and id.isprintable() and id.strip())):
        checks.name(id, "id")
    if message.name is not None:
        checks.name(message.name, "name")
    if message.tool_call_id:
        checks.text(message.tool_call_id, "tool_call_id")  # a gateway may carry a signature in it
    for call in message.tool_calls:
        if not (isinstance(call, ToolCall) and all(isinstance(part, str) for part in vars(call).values())):
            raise InputError("a tool call needs an id, a name and arguments, all as strings.")
    for step in (*message.steps, *message.results):
        if not isinstance(step, str):
            raise InputError("steps and results must be strings.")
    if message.extra is not None:
        checks.shape(message.extra, "extra")
    if message.at is not None:
        checks.moment(message.at, "at", UTC)
    # Half an emoji in a chat is no reason to fail the turn.
    content = storable(content)
    if content is message.content and role == message.role:
        return message
    return replace(message, role=role, content=content)


def _as_item(message: object) -> Item:
    item = _dumped(message)
    if not isinstance(item, Mapping) or not ("role" in item or _ITEM_KIND.fullmatch(str(item.get("type")))):
        raise InputError(
            "it must be a Message, a mapping with role and content, or a message of OpenAI's or "
            "Anthropic's SDK, such as `completion.choices[0].message` or each of `response.output`."
        )
    item = dict(item)
    if "stop_reason" in item or "usage" in item:  # Anthropic's response, of which only this is sent back
        item = {key: item[key] for key in ("role", "content", "id") if key in item}
    if isinstance(message, BaseModel) and "role" in item:
        item.setdefault("content", None)
    if "role" in item and "content" not in item and "tool_calls" not in item:
        raise InputError("it has neither content nor tool_calls.")
    if not isinstance(item.get("content"), str | list | None):
        raise InputError(f"content must be a string, not {type(item['content']).__name__}.")
    if isinstance(item.get("content"), list):
        item["content"] = list(map(_dumped, item["content"]))
    if item.get("tool_calls"):
        item["tool_calls"] = [_as_call(_dumped(call)) for call in item["tool_calls"]]
    return item


def _dumped(value: object) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    return value


def _as_call(call: Mapping[str, Any]) -> Mapping[str, Any]:
    """In OpenAI's shape. LangChain's has the name and the arguments at its top."""
    if not isinstance(call["id"], str):
        raise InputError("a tool call needs an id, a name and arguments, all as strings.")
    if "custom" in call:
        return call
    function = call.get("function", call)
    arguments = function.get("arguments", function.get("args", {}))
    checks.shape(arguments, "A tool call's arguments")
    encoded = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    rest = call if "function" in call else {"id": call["id"]}
    return {**rest, "type": "function", "function": {"name": function["name"], "arguments": encoded}}


def _is_model_output(item: Item) -> bool:
    kind = item.get("type")
    if "role" in item:
        return kind == "message" and item["role"] == "assistant"
    return not (str(kind).endswith("_output") and "call_id" in item)


def _from_item(item: Item, origin: object) -> Iterator[Message]:
    if "role" not in item:
        yield replace(_message("tool", [item], origin), tool_call_id=item["call_id"])
        return
    blocks = item["content"] if isinstance(item.get("content"), list) else []
    results = [block for block in blocks if isinstance(block, Mapping) and block["type"] == "tool_result"]
    if not results:
        yield _message(item["role"], [item], origin)
        return
    # Anthropic's user message of tool results, which may go on with words of the user.
    for place, result in enumerate(results):
        message = _message("tool", [{"role": "user", "content": [result]}], origin, joins=place > 0)
        yield replace(message, tool_call_id=result["tool_use_id"], failed=bool(result.get("is_error")))
    if rest := [block for block in blocks if block not in results]:
        yield _message("user", [{**item, "content": rest}], origin, joins=True)


def _message(
    role: str, items: Sequence[Item], origin: object, key: str = "item", *, joins: bool = False
) -> Message:
    last = items[-1]
    is_plain = (
        _PLAIN_KEYS.issuperset(last)
        and not isinstance(last.get("content"), list)
        and all(map(_PLAIN_CALL_KEYS.issuperset, last.get("tool_calls") or ()))
    )
    if not is_plain:
        checks.shape(items, "A message")
    hollowing = Hollowing()
    shells = [hollowing.shell(_for_provider(item)) for item in items]
    extra = {key: shells if key == "items" else shells[0]} | ({"joins": True} if joins else {})
    is_chat_message = "role" in last
    return Message(
        role,
        "\n".join(hollowing.texts),
        id=last.get("id") if is_chat_message else None,
        name=(last.get("name") or last.get("speaker")) if is_chat_message else None,
        at=last.get("at"),
        tool_calls=tuple(ToolCall(*call) for call in hollowing.calls),
        tool_call_id=last.get("tool_call_id"),
        extra=None if is_plain else extra,
        origin=origin,
        reasoning="signed" if hollowing.has_signed_reasoning else None,
    )


def _for_provider(item: Item) -> Item:
    """An item of the Responses API has a type, and is known to its provider by its id."""
    kept = {
        key: value for key, value in item.items() if key not in _OUR_KEYS or (key == "id" and "type" in item)
    }
    if kept.get("role", "developer") != "developer":
        kept["role"] = ROLES.get(str(kept["role"]).lower())
    if "role" in kept and item.get("speaker"):
        kept.setdefault("name", item["speaker"])
    return kept
