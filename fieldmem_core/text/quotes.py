"""Whether one text gives another away, in whatever case, spacing or JSON encoding."""

import re
from collections import defaultdict
from collections.abc import Iterable

from fieldmem_core.text.chunks import chunks
from fieldmem_core.text.terms import words

_LEAST = 7  # characters; "ok" would be found anywhere, and tells nothing
_OPENING = 4  # words by which a quote is looked up
_FIELD = re.compile(r'\\*"[a-z_]+\\*":')  # such as our own formats have
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")


class Quotes:
    def __init__(self, texts: Iterable[str]) -> None:
        self._by_opening: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        for chunk in (chunk for text in texts for chunk in chunks(text)):
            if len(" ".join(quote := _words(chunk))) >= _LEAST:
                self._by_opening[tuple(quote[:_OPENING])].append(quote)
        self._sizes = {len(opening) for opening in self._by_opening}

    def __bool__(self) -> bool:
        return bool(self._by_opening)

    def found_in(self, *texts: str | None) -> bool:
        said = _words(" ".join(text or "" for text in texts))
        return any(
            said[start : start + len(quote)] == quote
            for size in self._sizes
            for start in range(len(said))
            for quote in self._by_opening.get(tuple(said[start : start + size]), ())
        )


def _words(text: str) -> list[str]:
    plain = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", _FIELD.sub(" ", text))
    paired = plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return words(paired.replace("&lt;", "<"))
