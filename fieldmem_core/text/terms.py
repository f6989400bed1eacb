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

import regex
import Stemmer

# The kinds of term. They are plain integers because NumPy compares whole arrays of terms with them.
WORD = 0  # the stem of a word
PREFIX = 1  # the first letters of a word that is not English
TAG = 2  # a key of the metadata with its value
NAME = 3  # a proper name that the text mentions
SUBJECT = 4  # the name that a document opens with

KIND_BITS = 0b111
"""`term & KIND_BITS` is the term's kind."""

_PREFIX_LETTERS = 5  # the length of a PREFIX term

# Scripts whose words cannot be told apart by spaces.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Two groups: a run in such a script, or else a word or a symbol such as an emoji.
_TOKEN = regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+|\p{{So}})")
_ASCII_TOKEN = regex.compile(r"[a-z0-9]+")
_HAN = regex.compile(r"\p{Han}")
# Latin, Greek and Cyrillic accents, and the vowel points that Hebrew and Arabic may leave out.
_ACCENTS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\ufe0f]")
# Letters that Unicode does not decompose into a plain letter and an accent.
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

_stemmer = Stemmer.Stemmer("english", 0)  # without a cache of its own, since `word_term` has one
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def words(text: str) -> list[str]:
    """Words without case or accents. Scripts without spaces give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    normalised = unicodedata.normalize("NFC", unaccented).translate(_PLAIN_LETTERS)
    found: list[str] = []
    for unspaced_run, word in _TOKEN.findall(normalised):
        if word:
            found.append(word)
        elif len(unspaced_run) == 1:
            found.append(unspaced_run)
        else:
            found += [unspaced_run[i : i + 2] for i in range(len(unspaced_run) - 1)]
            found += _HAN.findall(unspaced_run)  # one Han character is often a whole word
    return found


def keywords(text: str) -> list[str]:
    """The words of a text, less the stop words."""
    return [word for word in words(text) if word not in STOP_WORDS]


def search_terms(words: Sequence[str], foreign: bool) -> Iterator[tuple[int, str]]:
    """The terms of all but the stop words, each with the word that it came from.

    The stemmer knows only English. So in a `foreign` text a word also gives a term for its first letters,
    which its inflected forms are likely to share.
    """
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
    """The term of the word's stem, which "walks" and "walking" share."""
    with _stemmer_lock:
        return term(_stemmer.stemWord(word), WORD)


def tag_terms(metadata: Mapping[str, object]) -> list[int]:
    """One term for each key with its value, so that the postings can filter by metadata."""
    if not metadata:
        return []
    # The round trip through JSON turns whole floats into integers, so that 12 and 12.0 are one value.
    pairs = json.loads(json.dumps(list(metadata.items())), parse_float=_int_if_whole)
    return [term(json.dumps(pair, sort_keys=True), TAG) for pair in pairs]


def keyword_terms(text: str) -> set[int]:
    """The terms of a text's keywords, by which the forms of a word are one."""
    return set(map(word_term, keywords(text)))


def term(text: str, kind: int) -> int:
    """The text's hash as a signed 64-bit integer, with `kind` in its lowest bits."""
    digest = blake2b(text.encode(), digest_size=8).digest()
    number = int.from_bytes(digest, "little", signed=True)
    return (number & ~KIND_BITS) | kind


def _int_if_whole(digits: str) -> float:
    value = float(digits)
    return int(value) if value.is_integer() else value
