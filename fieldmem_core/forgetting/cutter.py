"""Taking quotes out of texts, of JSON and of messages, and leaving the rest as it is."""

import json
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from fieldmem_core.text import quotes
from fieldmem_core.text.quotes import Quotes
from fieldmem_core.values.cases import Case, RecordedCall
from fieldmem_core.values.messages import Message
from fieldmem_core.values.plain import to_json


class Cutter:
    def __init__(self, phrases: Quotes, spared: Container[int]) -> None:
        self._quotes = phrases
        self._spared = spared
        self._taken: list[str] = []

    def taken(self) -> str:
        """The quotes that were cut since this was last asked."""
        taken, self._taken = self._taken, []
        return " … ".join(dict.fromkeys(taken))

    def finds(self, text: str) -> bool:
        return self.text(text) != text

    def text(self, text: str) -> str:
        spans = self._quotes.spans(text, self._spared)
        self._taken += (text[start:end] for start, end in spans)
        return quotes.cut(text, spans)

    def lines(self, text: str) -> str:
        """A line that was nothing but a quote goes."""
        kept = self.text(text)
        if kept == text:
            return text
        return "\n".join(line for line in kept.split("\n") if not quotes.is_all_cut(line)).strip()

    def json(self, value: Any) -> Any:
        """Keys and whole numbers are cut too. The shape stays."""
        if isinstance(value, Mapping):
            return {self.text(key): self.json(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.json(item) for item in value]
        if type(value) is int:
            return quotes.MARKER if self.finds(str(value)) else value
        return self.text(value) if isinstance(value, str) else value

    def message(self, message: Message) -> Message:
        calls = tuple(replace(call, arguments=self._arguments(call.arguments)) for call in message.tool_calls)
        extra = self._without_parts(message.extra)
        return replace(message, content=self.text(message.content), tool_calls=calls, extra=extra)

    def case(self, case: Case) -> Case:
        calls = [
            RecordedCall(call.name, self._object(call.arguments), self.json(call.result))
            for call in case.tool_calls
        ]
        parts = {name: self.json(getattr(case, name)) for name in ("input", "expected", "output")}
        return replace(case, tool_calls=calls, metadata=self._object(case.metadata), **parts)

    def _arguments(self, arguments: str) -> str:
        """A provider refuses a call whose arguments are no JSON."""
        if not self.finds(arguments):
            return arguments
        try:
            return to_json(self._object(json.loads(arguments)))
        except (ValueError, RecursionError):
            return self.text(arguments)  # they were malformed as the model wrote them

    def _object(self, value: Any) -> Any:
        """A quote that runs over several fields takes them all."""
        kept = self.json(value)
        return {} if self.finds(to_json(kept)) else kept

    def _without_parts(self, extra: Any) -> Any:
        """A part that holds a quote goes whole: thinking is signed, and is refused once changed."""
        if isinstance(extra, Mapping):
            return {key: self._without_parts(item) for key, item in extra.items()}
        if isinstance(extra, list):
            return [part for part in extra if self.json(part) == part]
        return self.json(extra)
