"""Between LangChain's messages and fieldmem's."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from fieldmem_core import Message, ToolCall
from fieldmem_core.adapting import FORGOTTEN, ROLES, SIGNED_REASONING, split_text, withheld

_ROLES = {HumanMessage: "user", AIMessage: "assistant", ToolMessage: "tool", SystemMessage: "system"}
_TEXTS = ("text", "input_text", "output_text")
_CALLS = ("tool_use", "tool_call", "function_call")  # some providers repeat tool calls as content blocks
_SIGNED = (*SIGNED_REASONING, "reasoning_content")  # the last is Anthropic's, on Bedrock
_SIGNED_FIELD = "thinking_blocks"  # and here through LiteLLM
_REASONING_FIELDS = (_SIGNED_FIELD, "reasoning_content", "reasoning_details")

Content = str | list[str | dict[str, Any]]


def to_core(message: BaseMessage) -> Message:
    role = _role(message)
    content = message.content
    source = message.additional_kwargs.get("lc_source") if role == "user" else None
    is_written = isinstance(message, AIMessage)
    converted = Message(
        "system" if source else role,  # written by LangChain in the user's name; nobody said it
        content if isinstance(content, str) else text_of(content),
        id=message.id or None,
        name=message.name or None,
        tool_calls=_calls(message) if isinstance(message, AIMessage) else (),
        tool_call_id=message.tool_call_id if isinstance(message, ToolMessage) else None,
        origin=message,
        failed=isinstance(message, ToolMessage) and message.status == "error",
        reasoning="signed" if is_written and _has_signed_reasoning(message) else None,
    )
    return withheld(converted) if source and source != "summarization" else converted


def from_core(message: Message, *, as_given: bool = False) -> BaseMessage:
    """With `as_given`, its text and its calls stay those of the caller's own message."""
    made: BaseMessage | None = message.origin
    if made is None:
        made = _new(message)
    elif message.altered and not as_given:
        made = _altered(made, message)
    if message.reasoning == "stale":
        made = without_signed_reasoning(made)
    if message.memory:
        content = made.content
        first = {"type": "text", "text": message.memory}
        joined = f"{message.memory}\n\n{content}" if isinstance(content, str) else [first, *content]
        made = made.model_copy(update={"content": joined})
    return made


def is_said_by_user(message: BaseMessage) -> bool:
    return _role(message) == "user" and not message.additional_kwargs.get("lc_source")


def is_instruction(message: BaseMessage) -> bool:
    return _role(message) == "system" or message.additional_kwargs.get("lc_source") == "summarization"


def without_signed_reasoning(message: BaseMessage) -> BaseMessage:
    if not _has_signed_reasoning(message):
        return message
    content = message.content
    if isinstance(content, list):
        content = [block for block in content if not _is_signed(block, message)] or ""
    fields = {key: value for key, value in message.additional_kwargs.items() if key != _SIGNED_FIELD}
    return message.model_copy(update={"content": content, "additional_kwargs": fields})


def system_with(system: SystemMessage | None, memory: str) -> SystemMessage | None:
    """The system message with our text after it. Its own blocks stay whole, with their cache marks."""
    if not memory:
        return system
    if system is None:
        return SystemMessage(memory)
    if isinstance(system.content, str):
        return system.model_copy(update={"content": f"{system.content}\n\n{memory}"})
    return system.model_copy(update={"content": [*system.content, {"type": "text", "text": memory}]})


def text_of(content: str | Sequence[str | dict[str, Any]]) -> str:
    """`message.text` would run the last word of one block into the first of the next."""
    if isinstance(content, str):
        return content
    return "\n".join(text for text in map(_text_in, content) if text is not None)


def _role(message: BaseMessage) -> str:
    if role := _ROLES.get(type(message)):
        return role
    kind = getattr(message, "role", None) or message.type.removesuffix("MessageChunk")
    return ROLES.get(kind.lower(), "user")


def _text_in(block: str | dict[str, Any]) -> str | None:
    text = block if isinstance(block, str) else block.get("text") if block.get("type") in _TEXTS else None
    return text if isinstance(text, str) else None


def _has_signed_reasoning(message: BaseMessage) -> bool:
    if _SIGNED_FIELD in message.additional_kwargs:
        return True
    return isinstance(message.content, list) and any(_is_signed(block, message) for block in message.content)


def _is_signed(block: str | dict[str, Any], message: BaseMessage) -> bool:
    """OpenAI's reasoning is bound to no prefix, and the items after it are refused without it."""
    kind = block.get("type") if isinstance(block, dict) else None
    if kind == "non_standard" and isinstance(block, dict):
        kind = block.get("value", {}).get("type")
    provider = str(message.response_metadata.get("model_provider"))
    return kind in _SIGNED or (kind == "reasoning" and provider.startswith(("anthropic", "bedrock")))


def _new(message: Message) -> BaseMessage:
    common: dict[str, Any] = {"content": message.content, "id": message.id, "name": message.name}
    if message.role == "assistant":
        calls = [{"id": c.id, "name": c.name, "args": json.loads(c.arguments)} for c in message.tool_calls]
        return AIMessage(**common, tool_calls=calls)
    if message.role == "tool":
        return ToolMessage(**common, tool_call_id=message.tool_call_id)
    return SystemMessage(**common) if message.role == "system" else HumanMessage(**common)


def _altered(origin: BaseMessage, message: Message) -> BaseMessage:
    """With another text or other calls. All else stays in its place."""
    if not isinstance(origin, AIMessage):
        return origin.model_copy(
            update={"content": _content(origin.content, message.content, lambda _: True)}
        )
    # What led to a quote is likely to hold it too, and is signed, so it cannot be cut.
    was_cut = any(FORGOTTEN in text for text in (message.content, *(c.arguments for c in message.tool_calls)))
    whole = {call.id for call in set(_calls(origin)).intersection(message.tool_calls)}

    def stays(block: dict[str, Any]) -> bool:
        if block.get("type") in _CALLS:
            return block.get("call_id", block.get("id")) in whole
        return not (was_cut and block.get("type") in (*_SIGNED, "reasoning"))

    left_out = ("tool_calls", "function_call", *(_REASONING_FIELDS if was_cut else ()))
    given = {call["id"]: call for call in origin.tool_calls}
    fields = {key: value for key, value in origin.additional_kwargs.items() if key not in left_out}
    if raw := [call for call in origin.additional_kwargs.get("tool_calls") or () if call.get("id") in whole]:
        fields["tool_calls"] = raw
    changes = {
        "content": _content(origin.content, message.content, stays),
        "additional_kwargs": fields,
        "invalid_tool_calls": [],
        "tool_calls": [
            {**given.get(call.id, {}), "id": call.id, "name": call.name, "args": json.loads(call.arguments)}
            for call in message.tool_calls
        ],
    }
    return origin.model_copy(update=changes)


def _content(old: Content, text: str, stays: Callable[[dict[str, Any]], bool]) -> Content:
    if isinstance(old, str):
        return text
    texts = split_text(text, [len(each) for each in map(_text_in, old) if each is not None])
    blocks: list[str | dict[str, Any]] = []
    for block in old:
        if isinstance(block, dict) and _text_in(block) is None:
            blocks += [block] if stays(block) else []
        elif texts and (part := texts.pop(0)):
            blocks.append(part if isinstance(block, str) else {**block, "text": part})
    return [*blocks, *({"type": "text", "text": part} for part in texts if part)] or ""


def _calls(message: AIMessage) -> tuple[ToolCall, ...]:
    if not (message.tool_calls or message.invalid_tool_calls):
        return ()
    # A call whose arguments did not parse still goes to the provider, so it too needs its result.
    calls: list[tuple[str | None, str | None, object]]
    calls = [(call["id"], call["name"], call["args"]) for call in message.tool_calls]
    calls += [(call["id"], call["name"], {"invalid": call["args"]}) for call in message.invalid_tool_calls]
    return tuple(
        ToolCall(id or "", name or "", json.dumps(arguments, ensure_ascii=False, default=str))
        for id, name, arguments in calls
    )
