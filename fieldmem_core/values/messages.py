"""Chat messages in no framework's terms, and the prompt that is made of them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import UTC
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.values import checks
from fieldmem_core.values.own_tools import is_own_step
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Hit
from fieldmem_core.values.roles import ROLES
from fieldmem_core.values.statements import Statement

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class ToolCall:
    """An assistant's request to run a tool."""

    id: str
    name: str
    arguments: str
    """A JSON object."""

    def as_step(self) -> str:
        """As a step of an episode: `name(city="Oslo", nights=2)`."""
        try:
            given = json.loads(self.arguments)
        except (ValueError, RecursionError):
            given = None  # a model's malformed arguments, which are shown as they are
        if not isinstance(given, dict):
            return f"{self.name}({self.arguments})"
        pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in given.items())
        return f"{self.name}({', '.join(pairs)})"


@dataclass(frozen=True)
class Message:
    """One message of a conversation. Calls that take these also take OpenAI's dictionaries."""

    role: str
    """system, user, assistant or tool."""
    content: str = ""
    """The text alone."""
    _: KW_ONLY
    id: str | None = None
    name: str | None = None
    """The speaker."""
    at: checks.When | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    extra: Mapping[str, Any] | None = None
    """JSON to keep with the message in the window, such as an image. It is neither indexed nor counted."""
    steps: tuple[str, ...] = field(default=(), compare=False)
    """What was done on the way to this reply, where the tool calls are not among the messages."""
    results: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """What those calls returned. It is read for the memories that it shows, and is never stored."""
    origin: Any = field(default=None, compare=False, repr=False)
    """The caller's own object. It comes back with the message and is never stored."""
    altered: bool = field(default=False, compare=False)
    """The text or the tool calls are no longer those of `origin`."""

    def alter(self, **changes: Any) -> "Message":
        return replace(self, altered=True, **changes)

    def to_dict(self) -> dict[str, Any]:
        """In the shape of OpenAI's chat API."""
        parts = (self.extra or {}).get("parts")
        text = [{"type": "text", "text": self.content}] if self.content else []
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.tool_calls
        ]
        optional = {"name": self.name, "tool_calls": calls, "tool_call_id": self.tool_call_id}
        content = text + parts if parts else self.content
        return {"role": self.role, "content": content} | {
            key: value for key, value in optional.items() if value
        }


MessageLike = Message | Mapping[str, Any]


@dataclass(frozen=True)
class Prompt:
    """What the model should see in this turn."""

    memory: str
    """Core blocks, summary, profile and recalled memories; empty if there are none."""
    turns: list[Message]
    """The caller's system messages, then the recent turns."""
    hits: list[Hit]
    """The recalled memories, best first."""
    tokens: int
    receipt: Receipt = field(default=Receipt(""), compare=False)
    """What this prompt shows, for `commit`."""
    profile: list[Statement] = field(default_factory=list)
    """The statements of the profile that it shows."""

    @property
    def messages(self) -> list[dict[str, Any]]:
        """All of it in the shape of OpenAI's chat API, with one system message."""
        system = [turn.content for turn in self.turns if turn.role == "system"]
        opening = "\n\n".join(part for part in (*system, self.memory) if part)
        turns = [turn.to_dict() for turn in self.turns if turn.role != "system"]
        return [{"role": "system", "content": opening}, *turns] if opening else turns


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def last_turn_start(messages: Sequence[Message]) -> int:
    """The place of the last user message, or 0."""
    return next((i for i in reversed(range(len(messages))) if messages[i].role == "user"), 0)


def is_reply(message: Message) -> bool:
    """Whether this message ends a turn."""
    return message.role == "assistant" and not message.tool_calls


def calls_of(turn: Iterable[Message]) -> tuple[str, ...]:
    """Every tool call of a turn, as a step."""
    calls = []
    for message in turn:
        calls += [*message.steps, *(call.as_step() for call in message.tool_calls)]
    return tuple(calls)


def steps_of(turn: Iterable[Message]) -> tuple[str, ...]:
    """What was done in a turn, less the calls of the memory's own tools."""
    return tuple(storable(step) for step in calls_of(turn) if step.strip() and not is_own_step(step))


def results_of(turn: Iterable[Message]) -> tuple[str, ...]:
    """What tools returned in a turn."""
    results: list[str] = []
    for message in turn:
        results += message.results
        if message.role == "tool":
            results.append(message.content)
    return tuple(results)


def read_messages(messages: Iterable[MessageLike]) -> list[Message]:
    """Checked messages, under our names for their roles."""
    read = []
    for number, message in enumerate(checks.items(messages, "messages", "messages")):
        try:
            read.append(_checked(message if isinstance(message, Message) else _from_dict(message)))
        except InputError as error:
            raise error.within(f"Message {number}") from None
    return read


def _checked(message: Message) -> Message:
    if not isinstance(message.content, str):
        raise InputError(f"content must be a string, not {type(message.content).__name__}.")
    role = ROLES[checks.choice(str(message.role).lower(), "role", list(ROLES))]
    checks.optional_name(message.id, "id")
    checks.optional_name(message.name, "name")
    checks.optional_name(message.tool_call_id or None, "tool_call_id")
    for call in message.tool_calls:
        if not (isinstance(call, ToolCall) and all(isinstance(part, str) for part in vars(call).values())):
            raise InputError("a tool call needs an id, a name and arguments, all as strings.")
    if not all(isinstance(step, str) for step in (*message.steps, *message.results)):
        raise InputError("steps and results must be strings.")
    checks.shape(message.extra, "extra")
    if message.at is not None:
        checks.moment(message.at, "at", UTC)
    # Half an emoji in a chat is no reason to fail the turn.
    content = storable(message.content)
    unchanged = (role, content) == (message.role, message.content)
    return message if unchanged else replace(message, role=role, content=content)


def _from_dict(message: object) -> Message:
    if not isinstance(message, Mapping) or "role" not in message:
        raise InputError("it must be a Message, or a mapping with role and content.")
    if "content" not in message and "tool_calls" not in message:
        raise InputError("it has neither content nor tool_calls.")
    content = message.get("content")
    parts = []
    try:
        if isinstance(content, list):
            blocks = [
                {"type": "text", "text": block} if isinstance(block, str) else block for block in content
            ]
            content = "\n".join(block["text"] for block in blocks if block["type"] == "text")
            parts = [block for block in blocks if block["type"] != "text"]
        calls = tuple(_tool_call(call) for call in message.get("tool_calls") or ())
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"a content block or tool call is malformed ({error!r}).") from error
    return Message(
        message["role"],
        "" if content is None else content,
        id=message.get("id"),
        name=message.get("name") or message.get("speaker"),
        at=message.get("at"),
        tool_calls=calls,
        tool_call_id=message.get("tool_call_id"),
        extra={"parts": parts} if parts else None,
        origin=message,
    )


def _tool_call(call: Mapping[str, Any]) -> ToolCall:
    function = call.get("function", call)
    arguments = function.get("arguments", function.get("args", {}))
    checks.shape(arguments, "A tool call's arguments")
    encoded = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return ToolCall(call["id"], function["name"], encoded)
