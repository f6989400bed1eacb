"""Between LlamaIndex's messages and fieldmem's."""

import json
from typing import Any

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

from fieldmem_core import Message, ToolCall


def to_core(message: ChatMessage) -> Message:
    role = "assistant" if message.role.value == "chatbot" else message.role.value
    text = "\n".join(block.text for block in message.blocks if isinstance(block, TextBlock))
    calls = tuple(
        ToolCall(block.tool_call_id or "", block.tool_name, _as_json(block.tool_kwargs))
        for block in message.blocks
        if isinstance(block, ToolCallBlock)
    )
    others = [
        b.model_dump(mode="json") for b in message.blocks if not isinstance(b, TextBlock | ToolCallBlock)
    ]
    return Message(
        role,
        text,
        tool_calls=calls,
        tool_call_id=message.additional_kwargs.get("tool_call_id"),
        extra={"blocks": others} if others else None,
    )


def from_core(message: Message) -> ChatMessage:
    blocks: list[Any] = [*(message.extra or {}).get("blocks", ())]
    if message.content or not (blocks or message.tool_calls):
        blocks.append(TextBlock(text=message.content))
    for call in message.tool_calls:
        blocks.append(
            ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=json.loads(call.arguments))
        )
    kwargs = {"tool_call_id": message.tool_call_id} if message.tool_call_id else {}
    return ChatMessage(role=message.role, blocks=blocks, additional_kwargs=kwargs)


def _as_json(arguments: dict[str, Any] | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False, default=str)
