"""A provider's message with its text and its tool calls taken out, and put back in.

What stays is the *shell*: images, reasoning, cache marks, signatures and whatever else we do not understand.
In a shell, a text is replaced by its length, and a call's arguments by None. So the text can be stored once,
cut or forgotten, and the rest still goes back to the provider as it came.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Item = dict[str, Any]
"""A message or a content block of OpenAI's or Anthropic's API."""

Call = tuple[str, str, str]
"""An id, a tool's name, and arguments as a JSON object."""

SIGNED_REASONING = ("thinking", "redacted_thinking")
"""Anthropic binds these blocks to all that came before them."""

_SIGNED_FIELD = "thinking_blocks"  # where gateways put them in OpenAI's shape
_TEXTS = ("text", "input_text", "output_text")
_HOLDERS = (None, "message", "tool_result", "function_call_output", "custom_tool_call_output")
_BODIES = ("content", "output")


class Hollowing:
    """Collects what it takes out."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.calls: list[Call] = []
        self.has_signed_reasoning = False

    def shell(self, item: Mapping[str, Any] | str) -> Item:
        if isinstance(item, str):
            return self.shell({"type": "text", "text": item})
        kind = item.get("type")
        self.has_signed_reasoning |= kind in SIGNED_REASONING or bool(item.get(_SIGNED_FIELD))
        if kind in _TEXTS:
            return {**item, "text": self._length(item["text"])}
        if _call_id(item) is not None:
            return self._call(item)
        shell = dict(item)
        for key in (*_BODIES, "tool_calls") if kind in _HOLDERS else ():
            if isinstance(item.get(key), list):
                shell[key] = [self.shell(part) for part in item[key]]
            elif item.get(key) is not None:
                shell[key] = self._length(item[key])
        return shell

    def _length(self, text: object) -> int:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a string, not {type(text).__name__}")
        self.texts.append(text)
        return len(text)

    def _call(self, item: Mapping[str, Any]) -> Item:
        shell, holder, key = _opened(item)
        arguments = holder.get(key, {})
        if _takes_free_text(item):
            arguments = {"input": arguments}
        encoded = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        self.calls.append((_call_id(item) or "", str(holder.get("name", item.get("type"))), encoded))
        if key in holder:
            holder[key] = None
        return shell


class Filling:
    """A text that has changed goes whole into the first place. A call that is gone leaves no block."""

    def __init__(self, shells: Sequence[Item], text: str, calls: Iterable[Call], *, reasoning: bool) -> None:
        self._texts = split(text, list(_lengths(shells)))
        self._calls = list(calls)
        self._reasoning = reasoning
        self.items = self._all(shells)

    @property
    def left_over(self) -> tuple[str, list[Call]]:
        """What found no place, since a part that quoted a forgotten text was taken out of the shell."""
        return "".join(self._texts), self._calls

    def _all(self, shells: Sequence[Item]) -> list[Item]:
        return [item for item in map(self._one, shells) if item is not None]

    def _one(self, shell: Item) -> Item | None:
        kind = shell.get("type")
        if kind in SIGNED_REASONING and not self._reasoning:
            return None
        if kind in _TEXTS:
            return {**shell, "text": self._texts.pop(0)} if self._texts else None
        if _call_id(shell) is not None:
            return self._call(shell)
        item = {key: value for key, value in shell.items() if self._reasoning or key != _SIGNED_FIELD}
        for key in (*_BODIES, "tool_calls") if kind in _HOLDERS else ():
            if isinstance(shell.get(key), list):
                item[key] = self._all(shell[key])
            elif shell.get(key) is not None:
                item[key] = self._texts.pop(0) if self._texts else ""
        if shell.get("tool_calls") and not item["tool_calls"]:
            del item["tool_calls"]  # providers refuse an empty list
        return item

    def _call(self, shell: Item) -> Item | None:
        call = next((call for call in self._calls if call[0] == _call_id(shell)), None)
        if call is None:
            return None
        self._calls.remove(call)
        item, holder, key = _opened(shell)
        if _takes_free_text(shell):
            holder[key] = next(iter(json.loads(call[2]).values()), "")
        elif key in holder:
            holder[key] = json.loads(call[2]) if shell.get("type") == "tool_use" else call[2]
        return item


def split(text: str, lengths: Sequence[int]) -> list[str]:
    """The text blocks as they were, or a single one if the text has since been cut or updated."""
    parts = []
    start = 0
    for length in lengths:
        parts.append(text[start : start + length])
        start += length + 1
    is_intact = "\n".join(parts) == text and list(map(len, parts)) == list(lengths)
    return parts if is_intact else [text]


def _lengths(shells: Iterable[Item]) -> Iterable[int]:
    for shell in shells:
        if shell.get("type") in _TEXTS:
            yield shell["text"]
        for key in _BODIES if shell.get("type") in _HOLDERS else ():
            if isinstance(shell.get(key), list):
                yield from _lengths(shell[key])
            elif isinstance(shell.get(key), int):
                yield shell[key]


def _call_id(item: Mapping[str, Any]) -> str | None:
    """None unless it is a call that the caller must answer."""
    kind = str(item.get("type"))
    if kind in ("tool_use", "custom") or "function" in item:
        return str(item["id"])
    return item.get("call_id") if kind.endswith("_call") else None


def _takes_free_text(item: Mapping[str, Any]) -> bool:
    return item.get("type") in ("custom", "custom_tool_call")


def _opened(call: Mapping[str, Any]) -> tuple[Item, Item, str]:
    """A copy of a call, the part of that copy which holds the arguments, and their key."""
    copy = holder = dict(call)
    for part in ("function", "custom"):
        if part in call:
            holder = copy[part] = dict(call[part])
    return copy, holder, "input" if call.get("type") == "tool_use" or _takes_free_text(call) else "arguments"
