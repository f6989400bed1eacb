"""Whether one text gives another away, in whatever case, spacing or JSON encoding."""

import json
from collections.abc import Iterable, Iterator

from fieldmem_core.text.chunks import chunks
from fieldmem_core.text.terms import words

_CHUNKS = 8  # of a long text to look for
_LEAST = 7  # characters; "ok" would be found anywhere, and tells nothing


class Quotes:
    def __init__(self, texts: Iterable[str]) -> None:
        plain = (_plain(chunk) for text in texts for chunk in chunks(text)[:_CHUNKS])
        self._quotes = [quote for quote in plain if len(quote.strip()) >= _LEAST]

    def __bool__(self) -> bool:
        return bool(self._quotes)

    def found_in(self, *texts: str | None) -> bool:
        plain = _plain(" ".join(part for text in texts for part in _strings(text)))
        return any(quote in plain for quote in self._quotes)


def _strings(value: object) -> Iterator[str]:
    """The values of JSON, also of JSON within JSON, but not its keys."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        try:
            inner = json.loads(value) if value.lstrip()[:1] in ("{", "[", '"') else None
        except (ValueError, RecursionError):
            inner = None  # plain text after all
        yield from _strings(inner) if inner else [value.replace("\\n", " ")]
    elif value is not None:
        yield str(value)


def _plain(text: str) -> str:
    return f" {' '.join(words(text.replace('&lt;', '<')))} "
