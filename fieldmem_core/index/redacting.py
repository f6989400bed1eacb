"""The user's hook, which sees text before it is written."""

from collections.abc import Callable, Mapping
from typing import Any

from fieldmem_core import checks
from fieldmem_core.errors import InputError

WITHHELD = "[withheld]"


class Redactor:
    def __init__(self, hook: Callable[[str], str | None] | None) -> None:
        self._hook = hook

    def __bool__(self) -> bool:
        return self._hook is not None

    def __call__(self, value: Any, *, refusing: bool = True) -> Any:
        """A text, or JSON with each of its string values, as the hook would have it.

        Without `refusing`, a refused text is replaced: a turn would fail again with every resend.
        """
        if self._hook is None:
            return value
        if isinstance(value, Mapping):
            return {key: self(item, refusing=refusing) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self(item, refusing=refusing) for item in value]
        if not isinstance(value, str) or not value.strip():
            return value
        try:
            text: object = self._hook(value)
        except Exception as error:
            raise InputError(
                f"redact raised {type(error).__name__}: {error}. Nothing was written."
            ) from error
        if not isinstance(text, str | None):
            raise InputError(f"redact must return a text, or None to refuse it, not {type(text).__name__}.")
        if refusing and not (text and text.strip()):
            raise InputError("redact refused this text. Nothing was written.")
        return text if text and text.strip() else WITHHELD

    def item(self, item: Any) -> Any:
        """The keys of `add`."""
        if self._hook is None or not isinstance(item, Mapping):
            return item
        metadata = {"metadata": self(checks.metadata(item["metadata"]))} if item.get("metadata") else {}
        return {**item, **({"text": self(checks.text(item["text"]))} if "text" in item else {}), **metadata}
