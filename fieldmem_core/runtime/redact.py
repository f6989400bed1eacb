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
_NOTHING_WRITTEN = "Nothing was written."
_UNCHANGED = "\0"  # in the cache, in place of a text that the hook left as it was
# A JSON string, or a whole number where a value stands.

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
            digits = self(str(value), refusing=refusing)
            return value if digits == str(value) else digits
        if not isinstance(value, str) or not value.strip():
            return value
        text = self._ask(self._hook, value)
        if not text and refusing:
            raise InputError("redact refused this text.", code="refused", outcome=_NOTHING_WRITTEN)
        return text or WITHHELD

    def item(self, item: Any) -> Any:
        """The keys of `add`."""
        if self._hook is None or not isinstance(item, Mapping):
            return item
        redacted = dict(item)
        if item.get("metadata"):
            redacted["metadata"] = self(checks.metadata(item["metadata"]))
        if "text" in item:
            redacted["text"] = self(checks.text(item["text"]))
        return redacted

    def message(self, message: Message) -> Message:
        if self._hook is None:
            return message
        content = self(message.content, refusing=False)
        calls = tuple(replace(call, arguments=self._encoded(call.arguments)) for call in message.tool_calls)
        if (content, calls) != (message.content, message.tool_calls):
            # The hook may mask the ids in a result, by which we know what it showed.
            results = (*message.results, message.content) if message.role == "tool" else message.results
            message = message.alter(content=content, tool_calls=calls, results=results)
        if message._kept:
            message = replace(message, _kept=self(message._kept, refusing=False))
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
        redacted = _LITERAL.sub(changed, text)
        return redacted if is_json else str(self(redacted, refusing=False))

    def _ask(self, hook: Callable[[str], str | None], value: str) -> str:
        """Empty if it is refused."""
        digest = blake2b(value.encode(errors="surrogatepass"), digest_size=16).digest()
        if (known := self._known.get(digest)) is not None:
            return value if known == _UNCHANGED else known
        try:
            text: object = hook(value)
        except Exception as error:  # its own message may quote the text
            raise InputError(
                f"redact raised {type(error).__name__}.", code="callback_failed", outcome=_NOTHING_WRITTEN
            ) from error
        if not isinstance(text, str | None):
            raise InputError(f"redact must return a text, or None to refuse it, not {type(text).__name__}.")
        given = storable(text) if text and text.strip() else ""
        self._known.put(digest, _UNCHANGED if given == value else given)
        return given
