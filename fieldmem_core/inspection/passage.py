"""The part of a text in which a question's words lie thickest, with those words marked."""

import re
from bisect import bisect_left
from typing import NamedTuple

from fieldmem_core.text import terms

_CHARACTERS = 260
_LEAD_IN = 60  # characters before the first match
_WORD = re.compile(r"\w{1,24}")  # a script without spaces is marked in runs of this length


class Piece(NamedTuple):
    text: str
    is_match: bool


def marked(text: str, question: str) -> list[Piece]:
    asked = terms.keyword_terms(question)
    matches = [word for word in _WORD.finditer(text) if not asked.isdisjoint(terms.keyword_terms(word[0]))]
    start = _start(text, matches)
    stop = start + _CHARACTERS
    pieces = [Piece("… ", False)] if start else []
    place = start
    for match in matches:
        if start <= match.start() and match.end() <= stop:
            pieces += [Piece(text[place : match.start()], False), Piece(match[0], True)]
            place = match.end()
    pieces.append(Piece(text[place:stop] + ("…" if stop < len(text) else ""), False))
    return pieces


def _start(text: str, matches: list[re.Match[str]]) -> int:
    if len(text) <= _CHARACTERS or not matches:
        return 0
    starts = [match.start() for match in matches]

    def different_words_from(first: int) -> int:
        last = bisect_left(starts, starts[first] + _CHARACTERS - _LEAD_IN)
        return len({match[0].lower() for match in matches[first:last]})

    best = starts[max(range(len(matches)), key=different_words_from)]
    if best <= _LEAD_IN:
        return 0
    space = text.find(" ", best - _LEAD_IN, best)
    return best - _LEAD_IN if space < 0 else space + 1
