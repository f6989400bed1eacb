"""Capitalised names, by which one memory points to another."""

import regex

from fieldmem_core.text import terms

_WORD = r"[\p{L}\p{M}\p{N}'’-]*"
# A run of capitalised words, which a particle or a number may join: "Bank of England", "Apollo 11".
_NAME = regex.compile(rf"(?<![\p{{L}}\p{{N}}])\p{{Lu}}{_WORD}(?: (?:of |the |de )?[\p{{Lu}}\p{{N}}]{_WORD})*")


def names(text: str) -> list[str]:
    """Names in a plain spelling. One word that opens a sentence is capitalised anyway, and is left out."""
    found = []
    for match in _NAME.finditer(text):
        before = text[max(0, match.start() - 3) : match.start()].rstrip(" \"'“")
        opens = not before or before[-1] in ".!?\n"
        if (name := _plain(match[0])) and (" " in name or not opens):
            found.append(name)
    return found


def subject(text: str) -> str | None:
    """The name that a document opens with, which is what it is about."""
    match = _NAME.match(text.lstrip("# \n"))
    return (match and _plain(match[0])) or None


def _plain(name: str) -> str:
    return " ".join(terms.keywords(name))
