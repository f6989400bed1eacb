"""How much each word of a text tells, and whether a reply gives a memory away.

A code, a name or a long number is found elsewhere only if it was copied. "Please continue" is found anywhere.
"""

import unicodedata
from collections.abc import Container
from enum import Enum
from typing import NamedTuple

import regex

from fieldmem_core.text import terms


class Kind(Enum):
    """The value is a word's weight as evidence of copying."""

    COMMON = 0.25
    """A function word, a stock phrase of conversation, or a kana that only inflects."""
    CHARACTER = 0.6
    """Of a script without spaces."""
    PLAIN = 1.0
    NAME = 3.0
    NUMBER = 3.5
    """Of three digits or more, and neither a year nor a round one."""
    PASSWORD = 4.0
    """Of six characters or more, with letters and a digit."""
    CODE = 12.0
    """Such as a passport's number."""


PARTICULAR = (Kind.NAME, Kind.NUMBER, Kind.PASSWORD, Kind.CODE)

_STOCK_WORDS = """
    yes yeah ok okay sure please thanks thank hi hello hey bye sorry go ahead continue again try good great
    fine nice much more now well right got done let know all see like sounds works need want get help
"""
_COMMON = terms.STOP_WORDS | frozenset(_STOCK_WORDS.split())

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_FILLER = "\0"  # pads a decoded escape to its written length, so that places in the text stay true
_WORD = regex.compile(
    rf"(?V1)[{_UNSPACED}\p{{So}}][\p{{M}}\0]*+|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}\0]--[{_UNSPACED}]]*+"
)
_ASCII_WORD = regex.compile(r"[a-z0-9]+")
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_IS_HIRAGANA = regex.compile(r"\p{Hiragana}")
_ACCENTS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\ufe0f]")
_ROUND_OR_YEAR = regex.compile(r"(?:19|20)\d\d|\d+00")
_EMAIL = regex.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]++")
# JSON within JSON doubles its backslashes, so any number of them makes one escape.
_ESCAPE = regex.compile(
    r"\\++(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|u(?P<unit>[0-9a-fA-F]{4})|[nrt])?|&lt;"
)


class Word(NamedTuple):
    text: str
    """Without case or accents."""
    start: int
    end: int


def words(text: str) -> list[str]:
    """Each character of a script without spaces counts as one. JSON's escapes are read, at any depth."""
    plain = _unescaped(text)
    if plain.isascii() and _FILLER not in plain:
        return _ASCII_WORD.findall(plain.lower())
    return [_folded(word) for word in _WORD.findall(plain)]


def placed_words(text: str) -> list[Word]:
    """The same words, each with its place in the text."""
    return [Word(_folded(found[0]), found.start(), found.end()) for found in _WORD.finditer(_unescaped(text))]


def weighed_words(text: str) -> list[tuple[str, Kind]]:
    """The same words, each with what it tells."""
    plain = _unescaped(text)
    in_email = {place for found in _EMAIL.finditer(plain) for place in range(*found.span())}
    has_lower_case = not plain.isupper()
    weighed = []
    previous_end = 0
    for word, start, end in placed_words(text):
        opens_sentence = previous_end == 0 or any(sign in plain[previous_end:start] for sign in ".!?\n")
        is_capitalised = has_lower_case and plain[start].isupper() and not opens_sentence
        weighed.append((word, _kind(word, is_name=is_capitalised or start in in_email)))
        previous_end = end
    return weighed


class Telling(NamedTuple):
    """The words of a memory that tell anything, as search terms."""

    all: frozenset[int]
    particular: frozenset[int]
    """Its names, long numbers and codes."""
    numbers: frozenset[int]
    """All that has a digit."""

    @classmethod
    def of(cls, text: str) -> "Telling":
        particular = {word for word, kind in weighed_words(text) if kind in PARTICULAR}
        numbers = {word for word in terms.words(text) if any(map(str.isdigit, word))}
        return cls(terms_in(text), *(frozenset(map(terms.word_term, each)) for each in (particular, numbers)))

    def given_away_by(self, said: frozenset[int], known: Container[int]) -> bool:
        """Whether a text with the terms `said` repeats the memory.

        The `known` ones could have come from elsewhere.
        """
        shared = self.all & said
        own = {term for term in shared if term not in known}
        if own & self.particular:
            return True
        is_much_of_it = len(own) >= 2 and 2 * len(shared) >= len(self.all)
        is_all_of_it = shared == self.all and (bool(own) or len(shared) >= 3)
        return is_much_of_it or is_all_of_it


def terms_in(text: str) -> frozenset[int]:
    return frozenset(terms.word_term(word) for word in terms.words(text) if word not in _COMMON)


def _kind(word: str, *, is_name: bool) -> Kind:
    digits = sum(map(str.isdigit, word))
    if digits >= 3 and not _ROUND_OR_YEAR.fullmatch(word):
        return Kind.CODE if len(word) >= 6 else Kind.NUMBER
    if word in _COMMON or _IS_HIRAGANA.match(word):
        return Kind.COMMON
    if _IS_UNSPACED.match(word):
        return Kind.CHARACTER
    if digits > 0 and len(word) >= 6 and not word.isdigit():
        return Kind.PASSWORD
    return Kind.NAME if is_name else Kind.PLAIN


def _folded(word: str) -> str:
    word = word.replace(_FILLER, "")
    if word.isascii():
        return word.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold())


def _unescaped(text: str) -> str:
    """Of the same length."""
    return _ESCAPE.sub(_decoded, text) if "\\" in text or "&lt;" in text else text


def _decoded(escape: regex.Match[str]) -> str:
    units = "".join(escape[name] or "" for name in ("high", "low", "unit"))
    if not units:
        return " " * len(escape[0])
    return bytes.fromhex(units).decode("utf-16-be", "replace").ljust(len(escape[0]), _FILLER)
