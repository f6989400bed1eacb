"""Statements that say the same, and statements that plainly replace one another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import tzinfo

from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text import cues, terms
from fieldmem_core.values.checks import to_datetime

_FILLERS = re.compile(r"\b(?:a|an|the|oh|um|btw|fyi|actually|anyway)\b,?")
_SHORT_FORMS = {
    "can't": "can not",
    "won't": "will not",
    "n't": " not",
    "'m": " am",
    "'ve": " have",
    "'re": " are",
}
# A sign may change a meaning, as in "-5", ".5" or "No, nuts are safe", so few are left out.
_TOKEN = re.compile(r"[.,]?\d+(?:[.,:]\d+)*|\w+|[^\w\s.!]")
_LEAST_KEYWORDS = 2  # "yes" means something else each time
_MY_THING = re.compile(
    r"(?:my|our) ((?:\w+ ){1,3}?)(?:is now|has (?:moved|changed)|moved|changed|is|are)\b(?! not)", re.I
)
_LONGEST_REPLACED = 120  # characters
_FURTHER_CLAUSE = re.compile(r"[,;?]|[.!] | and ")
_TELLS_CHANGE = re.compile(r"\b(?:is now|are now|moved to|changed to)\b", re.I)


def same(rows: Iterable[RecordRow], zone: tzinfo) -> list[list[RecordRow]]:
    """Groups of two or more, oldest first, that differ in nothing but case, full stops and filler words."""
    groups = defaultdict(list)
    for row in rows:
        if len(terms.keywords(row.text)) >= _LEAST_KEYWORDS and not cues.ASKS.search(row.text):
            # "I ran today" on two days is two runs.
            day = to_datetime(row.at).astimezone(zone).date() if cues.RELATIVE.search(row.text) else None
            groups[_wording(row.text), day, *_author(row), row.layer, row.metadata].append(row)
    return [sorted(group, key=_in_time) for group in groups.values() if len(group) > 1]


def say_the_same(one: str, other: str) -> bool:
    return _wording(one) == _wording(other)


def replaced(rows: Iterable[RecordRow]) -> list[tuple[RecordRow, RecordRow]]:
    """Pairs such as "My desk is on floor 2" and "My desk moved to floor 9".

    Both must be one short sentence of one person about the same thing of theirs, they must differ in a number
    alone, and the later must say that it changed.
    """
    by_thing = defaultdict(list)
    for row in rows:
        is_one_clause = len(row.text) <= _LONGEST_REPLACED and not _FURTHER_CLAUSE.search(row.text)
        thing = _MY_THING.match(row.text)
        if thing and is_one_clause and row.role != "assistant":
            by_thing[thing[1].lower(), *_author(row)].append((row, _value(row.text[thing.end() :])))
    pairs = []
    for statements in by_thing.values():
        standing: list[tuple[RecordRow, set[str]]] = []
        for row, value in sorted(statements, key=lambda pair: _in_time(pair[0])):
            if value and _TELLS_CHANGE.search(row.text):
                pairs += [(old, row) for old, old_value in standing if old_value == value]
                standing = [(old, old_value) for old, old_value in standing if old_value != value]
            standing.append((row, value))
    return pairs


def _wording(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    # Within a sentence a capital makes a name, as in "plan A" or "Dr. Oh".
    text = re.sub(r"(?<=\S) (A|An|Oh|Um)\b", r" _\1", text).casefold()
    for short, full in _SHORT_FORMS.items():
        text = text.replace(short, full)
    return tuple(_TOKEN.findall(_FILLERS.sub(" ", text)))


def _value(text: str) -> set[str]:
    """The words around a stated number; nothing if there is none."""
    words = {"#" if word.isdigit() else word for word in terms.keywords(text) if word != "now"}
    return words if "#" in words else set()


def _author(row: RecordRow) -> Sequence[object]:
    return row.role, row.speaker, row.private, row.verified


def _in_time(row: RecordRow) -> tuple[int, int]:
    return row.at, row.key
