"""Between LangChain's messages and fieldmem's."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from fieldmem_core import Message, ToolCall
from fieldmem_core.adapting import FORGOTTEN, ROLES

# Some providers repeat tool calls as content blocks; those are rebuilt from `tool_calls`.
_REBUILT = ("text", "tool_use", "tool_call", "function_call")
# What led to a quote is likely to hold it too, and is signed, so it cannot be cut.
_REASONING = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")


def to_core(message: BaseMessage) -> Message:
    kind = getattr(message, "role", None) or message.type.removesuffix("MessageChunk")
    role = ROLES.get(kind.lower(), "user")
    if message.additional_kwargs.get("lc_source") == "summarization":
        role = "system"  # written by LangChain in the user's name; nobody said it
    return Message(
        role,
        text_of(message.content),
        id=message.id or None,
        name=message.name or None,
        tool_calls=_calls(message) if isinstance(message, AIMessage) else (),
        tool_call_id=getattr(message, "tool_call_id", None),
        origin=message,
    )


def from_core(message: Message) -> BaseMessage:
    origin: BaseMessage | None = message.origin
    if origin is not None and not message.altered:
        return origin
    content: Any = message.content
    if origin is not None and isinstance(origin.content, list):
        was_cut = any(
            FORGOTTEN in text for text in (content, *(call.arguments for call in message.tool_calls))
        )
        left_out = _REBUILT + _REASONING * was_cut
        others = [b for b in origin.content if isinstance(b, dict) and b.get("type") not in left_out]
        content = [*others, {"type": "text", "text": content}] if others and content else others or content
    common = {"content": content, "id": message.id, "name": message.name}
    if message.role == "assistant":
        # Made anew, since the original may hold its calls a third time, in `additional_kwargs`.
        calls = [{"id": c.id, "name": c.name, "args": json.loads(c.arguments)} for c in message.tool_calls]
        return AIMessage(**common, tool_calls=calls)
    if origin is not None:
        return origin.model_copy(update={"content": content})
    if message.role == "tool":
        return ToolMessage(**common, tool_call_id=message.tool_call_id)
    return SystemMessage(**common) if message.role == "system" else HumanMessage(**common)


def with_memory(system: SystemMessage | None, memory: str) -> SystemMessage | None:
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
    texts = (b if isinstance(b, str) else b.get("text") if b.get("type") == "text" else None for b in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def _calls(message: AIMessage) -> tuple[ToolCall, ...]:
    # A call whose arguments did not parse still goes to the provider, so it too needs its result.
    calls: list[tuple[str | None, str | None, object]]
    calls = [(call["id"], call["name"], call["args"]) for call in message.tool_calls]
    calls += [(call["id"], call["name"], {"invalid": call["args"]}) for call in message.invalid_tool_calls]
    return tuple(
        ToolCall(id or "", name or "", json.dumps(arguments, ensure_ascii=False, default=str))
        for id, name, arguments in calls
    )
