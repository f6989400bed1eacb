"""Between LangChain's messages and fieldmem's."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from fieldmem_core import Message, ToolCall

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}


def to_core(message: BaseMessage) -> Message:
    kind = message.type.removesuffix("MessageChunk").lower()
    role = _ROLES.get(kind) or getattr(message, "role", "user")
    if message.additional_kwargs.get("lc_source") == "summarization":
        role = "system"  # written by LangChain in the user's name; nobody said it
    calls = tuple(
        ToolCall(call["id"] or "", call["name"], json.dumps(call["args"], ensure_ascii=False, default=str))
        for call in getattr(message, "tool_calls", ())
    )
    return Message(
        role,
        _text(message),
        id=message.id or None,
        name=message.name or None,
        tool_calls=calls,
        tool_call_id=getattr(message, "tool_call_id", None),
        origin=message,
    )


def from_core(message: Message) -> BaseMessage:
    origin: BaseMessage | None = message.origin
    if origin is not None and not message.altered:
        return origin
    content: Any = message.content
    if origin is not None and isinstance(origin.content, list):
        # Images stay. Some providers repeat tool calls as blocks; those are rebuilt from `tool_calls`.
        others = [b for b in origin.content if isinstance(b, dict) and b.get("type") not in _REBUILT]
        content = [*others, {"type": "text", "text": content}] if others and content else others or content
    common = {"content": content, "id": message.id, "name": message.name}
    if message.role == "assistant":
        calls = [{"id": c.id, "name": c.name, "args": json.loads(c.arguments)} for c in message.tool_calls]
        return AIMessage(**common, tool_calls=calls)
    if message.role == "tool":
        return ToolMessage(**common, tool_call_id=message.tool_call_id)
    return SystemMessage(**common) if message.role == "system" else HumanMessage(**common)


def with_memory(system: BaseMessage | None, memory: str) -> SystemMessage | None:
    """The system message with our text after it. Its own blocks stay whole, with their cache marks."""
    if system is None:
        return SystemMessage(memory) if memory else None
    content = system.content
    if memory:
        content = (
            f"{content}\n\n{memory}"
            if isinstance(content, str)
            else [*content, {"type": "text", "text": memory}]
        )
    return SystemMessage(content, additional_kwargs=system.additional_kwargs)


_REBUILT = ("text", "tool_use", "tool_call", "function_call")


def _text(message: BaseMessage) -> str:
    """`message.text` would run the last word of one block into the first of the next."""
    if isinstance(message.content, str):
        return message.content
    texts = (
        b if isinstance(b, str) else b.get("text") if b.get("type") == "text" else None
        for b in message.content
    )
    return "\n".join(text for text in texts if isinstance(text, str))
