"""The user's hook, which sees text before it is written."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.runtime.lru import BoundedMap
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message, storable

WITHHELD = "[withheld]"

_LITERAL = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"|(?<=[\s:=\[,])\d+(?=[,)\]}])')


class Redactor:
    def __init__(self, hook: Callable[[str], str | None] | None) -> None:
        self._hook = hook
        self._known = BoundedMap[bytes, str](10_000)  # frameworks resend whole threads

    def __bool__(self) -> bool:
        return self._hook is not None

    def __call__(self, value: Any, *, refusing: bool = True) -> Any:
        """A text, or checked JSON with each of its strings and whole numbers, as the hook would have it.

        Without `refusing`, a refused text is replaced: a turn would fail again with every resend.
        """
        if self._hook is None:
            return value
        if isinstance(value, Mapping):
            return {key: self(item, refusing=refusing) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self(item, refusing=refusing) for item in value]
        if type(value) is int:
            return value if (text := self(str(value), refusing=refusing)) == str(value) else text
        if not isinstance(value, str) or not value.strip():
            return value
        if not (text := self._ask(self._hook, value)) and refusing:
            raise InputError("redact refused this text. Nothing was written.")
        return text or WITHHELD

    def item(self, item: Any) -> Any:
        """The keys of `add`."""
        if self._hook is None or not isinstance(item, Mapping):
            return item
        metadata = {"metadata": self(checks.metadata(item["metadata"]))} if item.get("metadata") else {}
        return {**item, **({"text": self(checks.text(item["text"]))} if "text" in item else {}), **metadata}

    def message(self, message: Message) -> Message:
        if self._hook is None:
            return message
        content = self(message.content, refusing=False)
        calls = tuple(replace(call, arguments=self._encoded(call.arguments)) for call in message.tool_calls)
        if (content, calls) != (message.content, message.tool_calls):
            message = message.alter(content=content, tool_calls=calls)
        steps = tuple(map(self._encoded, message.steps))
        return replace(message, steps=steps) if steps else message

    def _encoded(self, text: str) -> str:
        """The hook sees each value as it is meant, without JSON's escapes."""

        def changed(literal: re.Match[str]) -> str:
            if literal.string.startswith(":", literal.end()):
                return literal[0]  # a key
            value = json.loads(literal[0]) if literal[0].startswith('"') else literal[0]
            new = self(value, refusing=False)
            return literal[0] if new == value else json.dumps(new, ensure_ascii=False)

        is_json = text.lstrip().startswith("{") and text.rstrip().endswith("}")
        return (
            _LITERAL.sub(changed, text) if is_json else str(self(_LITERAL.sub(changed, text), refusing=False))
        )

    def _ask(self, hook: Callable[[str], str | None], value: str) -> str:
        """Empty if it is refused."""
        mark = blake2b(value.encode(errors="surrogatepass"), digest_size=16).digest()
        if (known := self._known.get(mark)) is not None:
            return value if known == "\0" else known
        try:
            text: object = hook(value)
        except Exception as error:  # its own message may quote the text
            raise InputError(f"redact raised {type(error).__name__}. Nothing was written.") from error
        if not isinstance(text, str | None):
            raise InputError(f"redact must return a text, or None to refuse it, not {type(text).__name__}.")
        given = storable(text) if text and text.strip() else ""
        self._known.put(mark, "\0" if given == value else given)
        return given
