"""Chat messages in no framework's terms, and the prompt that is made of them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, astuple, dataclass, field, replace
from itertools import takewhile
from typing import Any, Literal

from pydantic import BaseModel

from fieldmem_core.values import checks
from fieldmem_core.values.own_tools import is_own_step
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Hit
from fieldmem_core.values.shells import Filling, Item
from fieldmem_core.values.statements import Statement

Placement = Literal["system", "turn"]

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
    """One message of a conversation. Calls that take these also take OpenAI's and Anthropic's."""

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
    memory: str = field(default="", compare=False)
    """In a prompt, what was recalled for this message. It goes before the text, and is never stored."""
    reasoning: Literal["signed", "stale"] | None = field(default=None, compare=False)
    """It has reasoning that its provider has bound to all before it. Stale reasoning must not be sent."""
    failed: bool = field(default=False, compare=False)
    """It is a tool's result, which the framework has marked as an error."""
    _errors: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """For each of `steps`, its error or "". Without these, `results` are read for them."""
    _after_gap: bool = field(default=False, compare=False, repr=False)
    """What came right before it was trimmed away, and not undone."""
    _kept: str | None = field(default=None, compare=False, repr=False)
    """What is stored in place of the text, by which it is still recognised. Empty for nothing at all."""
    _digest: str | None = field(default=None, compare=False, repr=False)
    """That of the message as it was sent, if it has waited in the store with another text."""
    _insert: str | None = field(default=None, compare=False, repr=False)
    """Of a model's message that carries it: what its prompt had added, as a receipt holds that."""

    def alter(self, **changes: Any) -> "Message":
        return replace(self, altered=True, **changes)

    def to_dict(self) -> dict[str, Any]:
        """In the shape of OpenAI's chat API, or in the provider's shape in which it was given."""
        items = self._items()
        return items[0] if len(items) == 1 else self._plain()

    def _items(self) -> list[Item]:
        extra = self.extra or {}
        shells = [extra["item"]] if "item" in extra else extra.get("items")
        if shells is None:
            items = [self._plain()]
        else:
            calls = map(astuple, self.tool_calls)
            filled = Filling(shells, self.content, calls, reasoning=self.reasoning != "stale")
            items = filled.items
            text, unplaced = filled.left_over
            if text or unplaced or not items:
                items = [self._plain()]
        return [_joined_by(items[0], self.memory, first=True), *items[1:]]

    def _plain(self) -> Item:
        parts = (self.extra or {}).get("parts")  # as format 1 kept images
        blocks = [{"type": "text", "text": self.content}] if self.content else []
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.tool_calls
        ]
        optional = {"name": self.name, "tool_calls": calls, "tool_call_id": self.tool_call_id}
        return {"role": self.role, "content": blocks + parts if parts else self.content} | {
            key: value for key, value in optional.items() if value
        }


MessageLike = Message | Mapping[str, Any] | BaseModel


@dataclass(frozen=True)
class Prompt:
    """What the model should see in this turn."""

    memory: str
    """Core blocks, summary, profile and recalled memories, for the system message. It may be empty."""
    turns: list[Message]
    """The caller's system messages and the recent turns. Each may have a `memory` of its own."""
    hits: list[Hit]
    """The recalled memories, best first."""
    tokens: int
    receipt: Receipt = field(default=Receipt(""), compare=False)
    """What this prompt shows, for `commit`."""
    profile: list[Statement] = field(default_factory=list)
    """The statements of the profile that it shows."""
    _keeps_old_reasoning: bool = field(default=True, compare=False, repr=False)
    """Reasoning from before the turns that it was given is still valid."""

    @property
    def messages(self) -> list[dict[str, Any]]:
        """All of it in the shape of OpenAI's chat API, or in the provider's shape in which it was given.

        The system messages that lead become one, with `memory` at its end.
        """
        leading = list(takewhile(lambda turn: turn.role == "system", self.turns))
        opening: Item = {"role": "system", "content": ""}
        for item in (turn.to_dict() for turn in leading):
            opening = _joined_by(opening, item["content"]) if opening["content"] else item
        opening = _joined_by(opening, self.memory)
        items = [opening] if opening["content"] else []
        for turn in self.turns[len(leading) :]:
            first, *rest = turn._items()
            if (turn.extra or {}).get("joins") and items and items[-1].get("role") == "user":
                first = _joined_by(items.pop(), first["content"])
            items += [first, *rest]
        return items


def _joined_by(item: Item, more: str | list[Item], *, first: bool = False) -> Item:
    """With more content, after its own or before it. Its blocks stay whole, with their cache marks."""
    if not more:
        return item
    parts = [part for part in ((more, item["content"]) if first else (item["content"], more)) if part]
    if all(isinstance(part, str) for part in parts):
        return {**item, "content": "\n\n".join(map(str, parts))}
    kinds = [block.get("type", "") for part in parts if isinstance(part, list) for block in part]
    kind = "input_text" if any(each.startswith("input_") for each in kinds) else "text"
    lists = ([{"type": kind, "text": part}] if isinstance(part, str) else part for part in parts)
    return {**item, "content": [block for blocks in lists for block in blocks]}


def storable(text: str) -> str:
    if text.isascii() and "\0" not in text:  # far quicker than the pattern
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def last_turn_start(messages: Sequence[Message]) -> int:
    """The place of the last user message, or 0."""
    return next((i for i in reversed(range(len(messages))) if messages[i].role == "user"), 0)


def system_gaps(messages: Sequence[Message]) -> set[int]:
    """Among the other messages, the places of those that a system message comes before."""
    systems = (place for place, message in enumerate(messages) if message.role == "system")
    return {place - earlier for earlier, place in enumerate(systems)}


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
