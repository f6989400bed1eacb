"""Turn text into search terms.

A term is a 64-bit hash whose three lowest bits tell its kind. Terms are stored with each record, so a
change to what this module returns is a change of the store's format.
"""

import json
import threading
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import regex
import Stemmer

WORD, PREFIX, TAG, NAME, SUBJECT = range(5)
KIND_BITS = 7

_PREFIX_LETTERS = 5

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+|\p{{So}})")
_ASCII_TOKEN = regex.compile(r"[a-z0-9]+")
_HAN = regex.compile(r"\p{Han}")
# Latin, Greek and Cyrillic accents, and the vowel points that Hebrew and Arabic may leave out.
_ACCENTS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

STOP_WORDS = frozenset(
    """
    a an the this that these those some any each such there here
    i me my mine myself we us our ours you your yours yourself he him his she her hers it its they them their
    am is are was were be been being do does did doing have has had having
    will would shall should can could might must
    s t d m ll re ve don didn doesn isn wasn aren haven
    and or but if so than then as because while also too very just not no
    of in on at to for from by with about into over up out off
    what when where which who whom whose why how
    """.split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a stemmer keeps state between calls


def words(text: str) -> list[str]:
    """Words without case or accents. Scripts without spaces give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    found: list[str] = []
    for run, word in _TOKEN.findall(unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)):
        if word or len(run) == 1:
            found.append(word or run)
        else:
            found += [run[i : i + 2] for i in range(len(run) - 1)]
            found += _HAN.findall(run)  # one character is often a whole word
    return found


def keywords(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


def search_terms(words: Sequence[str], foreign: bool) -> Iterator[tuple[int, str]]:
    """Each keyword's terms, with the word. The stemmer is English, so a foreign word's start is one too."""
    for word in words:
        if word not in STOP_WORDS:
            yield word_term(word), word
            if foreign and len(word) >= _PREFIX_LETTERS and word.isalpha():
                yield _prefix_term(word[:_PREFIX_LETTERS]), word


@lru_cache(maxsize=20_000)
def _prefix_term(prefix: str) -> int:
    return term(prefix, PREFIX)


@lru_cache(maxsize=50_000)
def word_term(word: str) -> int:
    with _stemming:
        return term(_stemmer.stemWord(word), WORD)


def tag_terms(metadata: Mapping[str, Any]) -> list[int]:
    """One term for each key with its value, so that the postings can filter by metadata."""
    # Read back with whole floats as integers, so that 12 and 12.0 are one value.
    plain = json.loads(json.dumps(list(metadata.items())), parse_float=_number) if metadata else []
    return [term(json.dumps(pair, sort_keys=True), TAG) for pair in plain]


def term(text: str, kind: int) -> int:
    digest = int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)
    return digest & ~KIND_BITS | kind


def _number(digits: str) -> float:
    value = float(digits)
    return int(value) if value.is_integer() else value
