"""Capitalised names, by which one memory points to another."""

import regex

from fieldmem_core.text import terms

_WORD = r"[\p{L}\p{M}\p{N}'’-]*"
# A run of capitalised words, which a particle or a number may join: "Bank of England", "Apollo 11".
_NAME = regex.compile(rf"(?<![\p{{L}}\p{{N}}])\p{{Lu}}{_WORD}(?: (?:of |the |de )?[\p{{Lu}}\p{{N}}]{_WORD})*")

_LOOK_BEHIND = 3  # characters before a name: room for a full stop, a space and an opening quote


def names(text: str) -> list[str]:
    """The names in a text, without case, accents or stop words.

    A single word that opens a sentence is capitalised anyway, and is left out.
    """
    found = []
    for match in _NAME.finditer(text):
        name = _normalised(match[0])
        if not name:
            continue
        if " " in name or not _opens_sentence(text, match.start()):
            found.append(name)
    return found


def subject(text: str) -> str | None:
    """The name that a document opens with, which is what it is about."""
    match = _NAME.match(text.lstrip("# \n"))  # it may be a Markdown heading
    if match is None:
        return None
    return _normalised(match[0]) or None


def _opens_sentence(text: str, position: int) -> bool:
    before = text[max(0, position - _LOOK_BEHIND) : position].rstrip(" \"'“")
    return not before or before[-1] in ".!?\n"


def _normalised(name: str) -> str:
    return " ".join(terms.keywords(name))
