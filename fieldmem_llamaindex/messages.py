"""Between LlamaIndex's messages and fieldmem's.

Text and tool calls go where the core can index, count and trim them. All else, and the order of the blocks,
rides in `Message.extra`.
"""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from llama_index.core.base.llms.types import (
    ChatMessage,
    ContentBlock,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
)
from pydantic import TypeAdapter, ValidationError

from fieldmem_core import InputError, Message, ToolCall
from fieldmem_core.adapting import ROLES, split_text
from fieldmem_llamaindex import react, tool_calls, watching
from fieldmem_llamaindex.injection import own_blocks
from fieldmem_llamaindex.plain import from_plain, to_plain

log = logging.getLogger("fieldmem")

_BLOCK: TypeAdapter[ContentBlock] = TypeAdapter(ContentBlock)


def to_core(messages: Iterable[ChatMessage]) -> list[Message]:
    converted = []
    for message in messages:
        if not isinstance(message, ChatMessage):
            raise InputError(f"A message must be a ChatMessage, not {type(message).__name__}.")
        blocks = own_blocks(message)
        if blocks or message.role != "system":
            converted.append(_to_core(message, blocks))
    return converted


def unfolded(messages: Iterable[ChatMessage]) -> list[Message]:
    """As `to_core`, with the tool calls and results of each ReAct trace before its reply."""
    converted = []
    for message in messages:
        if message.role == "assistant":
            converted += react.exchanges(message.content or "")
        converted += to_core([message])
    return converted


def from_core(messages: Iterable[Message]) -> list[ChatMessage]:
    """New objects every time: agents edit the messages that they get."""
    return [_from_core(message) for message in messages]


def _to_core(message: ChatMessage, blocks: Sequence[ContentBlock]) -> Message:
    role = ROLES.get(message.role.value, message.role.value)
    texts: list[str] = []
    calls: list[ToolCall] = []
    layout: list[dict[str, Any]] = []
    for block in blocks:
        if isinstance(block, TextBlock):
            texts.append(react.final_answer(block.text) if role == "assistant" else block.text)
            layout.append({"text": len(texts[-1])})
        elif isinstance(block, ToolCallBlock):
            call, shell = tool_calls.split(block)
            calls.append(call)
            layout.append(shell)
        else:
            layout.append({"block": to_plain(block)})

    kwargs = dict(message.additional_kwargs)
    kwargs.pop("images", None)  # ChatMessage has already made blocks of them
    older = [tool_calls.split(call) for call in kwargs.pop("tool_calls", None) or ()]
    in_blocks = {call.id for call in calls}  # some LLM classes give each call both ways
    calls += [call for call, _ in older if call.id not in in_blocks]
    name, answered = _take_text(kwargs, "name"), _take_text(kwargs, "tool_call_id")
    extra = {
        "role": message.role.value if message.role.value != role else None,
        "layout": layout if len(layout) > 1 or not texts else None,
        "tool_calls": [shell for _, shell in older],
        "kwargs": to_plain(kwargs),
    }
    trace = (message.content or "") if role == "assistant" else ""
    kept = {key: value for key, value in extra.items() if value}
    return Message(
        role,
        "\n".join(texts),
        name=name,
        tool_calls=tuple(calls),
        tool_call_id=answered,
        failed=role == "tool" and watching.was_raised("\n".join(texts)),
        steps=react.steps(trace),
        results=react.observations(trace),
        extra={"llamaindex": kept} if kept else None,
        reasoning="signed" if any(map(_is_signed, blocks)) else None,
    )


def _take_text(kwargs: dict[str, Any], key: str) -> str | None:
    value = kwargs.get(key)
    return kwargs.pop(key) if isinstance(value, str) and value.strip() else None


def _from_core(message: Message) -> ChatMessage:
    extra = (message.extra or {}).get("llamaindex", {})
    kwargs = from_plain(extra.get("kwargs", {}))
    if older := tool_calls.join_all(extra.get("tool_calls", ()), message.tool_calls):
        kwargs["tool_calls"] = older
    if message.name:
        kwargs["name"] = message.name
    if message.tool_call_id:
        kwargs["tool_call_id"] = message.tool_call_id
    blocks = list(_blocks(message, extra.get("layout", ())))
    if not extra:  # written by another framework, so the calls have no shells
        blocks += [
            ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=_parsed(call.arguments))
            for call in message.tool_calls
        ]
    if not (blocks or older):
        blocks = [TextBlock(text="")]
    made = ChatMessage(role=extra.get("role", message.role), blocks=blocks, additional_kwargs=kwargs)
    return as_prompted(made, message)


def as_prompted(made: ChatMessage, turn: Message) -> ChatMessage:
    """Changes a message to how a prompt has it: with its memory, and without stale reasoning."""
    if turn.reasoning == "stale":
        made.blocks = [block for block in made.blocks if not _is_signed(block)] or [TextBlock(text="")]
    if turn.memory:
        made.blocks.insert(0, TextBlock(text=turn.memory))
    return made


def _is_signed(block: ContentBlock) -> bool:
    """As Anthropic's thinking is. OpenAI's has an id instead, and must stay."""
    return isinstance(block, ThinkingBlock) and "signature" in block.additional_information


def _blocks(message: Message, layout: Sequence[dict[str, Any]]) -> Iterator[ContentBlock]:
    lengths = [slot["text"] for slot in layout if "text" in slot]
    texts, unused = split_text(message.content, lengths), list(message.tool_calls)
    if not lengths and message.content:
        yield TextBlock(text=message.content)
    for slot in layout:
        if "text" in slot:
            if texts:
                yield TextBlock(text=texts.pop(0))
        elif "call" in slot:
            if shape := tool_calls.join(slot, unused):
                yield ToolCallBlock(**shape)
        else:
            try:
                yield _BLOCK.validate_python(from_plain(slot["block"]))
            except ValidationError as error:
                # An image whose file is gone must not fail every later turn of the thread.
                log.warning("Left out a block that can no longer be read. %s", error)


def _parsed(arguments: str) -> dict[str, Any] | str:
    try:
        parsed = json.loads(arguments)
    except ValueError:
        return arguments  # a model's malformed arguments, which ToolCallBlock takes as text
    return parsed if isinstance(parsed, dict) else arguments
