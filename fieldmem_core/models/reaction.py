"""How a user took a reply, by their next message: a regression on words, fitted by `training/reactions.py`.

It needs no vector, so it costs a turn a fraction of a millisecond.
"""

import re
from collections.abc import Container, Mapping
from enum import StrEnum
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np

from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats

FILE = "reaction.npz"

_MOST_READ = 240  # characters, from the start of the message and from the end of the reply
_TOKEN = re.compile(r"\w+(?:'\w+)?|[,.!?;:]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_DATE_WORD = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|june|july|august"
    r"|(?:septem|octo|novem|decem)ber"
)
_RARE = "*"
_LEADING = 3  # words of a message, which say the most


class Reaction(StrEnum):
    CORRECTS = "corrects"
    """A fact in the reply is wrong, and this is the right one."""
    DENIES = "denies"
    """It is wrong, and that is all."""
    METHOD = "method"
    """The task should have been done another way."""
    FAILS = "fails"
    ACCEPTS = "accepts"
    OTHER = "other"


CORRECTIONS = (Reaction.CORRECTS, Reaction.DENIES, Reaction.METHOD)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


def features(reply: str, message: str, known: Container[str]) -> set[str]:
    """`known` are the words that the fit met often enough."""
    reply = reply[-_MOST_READ:]
    typed = tokens(message[:_MOST_READ])
    said = tokens(reply)
    words = [_word(token, known) for token in typed]
    found = {*words, *(f"{one} {other}" for one, other in pairwise(["^", *words, "$"]))}
    found.update(f"^ {word}^" for word in words[:_LEADING])
    found.update(f"size {size}" for size in range(len(typed).bit_length()))

    # A correction repeats the reply's words around a new value. An answer follows a question.
    in_reply = set(map(_stem, said))
    shapes = [_shape(token, in_reply) for token in typed]
    found.update(f"~{one} {other}" for one, other in pairwise(["^", *shapes, "$"]))
    found.update(f"echoes {count}" for count in range(min(shapes.count("ECHO"), 3) + 1))
    values = {shape for shape in shapes if shape in ("NUMBER", "NAME", "DATE")}
    its_values = {_shape(token, ()) for before, token in pairwise(said) if before not in ".!?"}
    rivals = {f"another {value}" for value in values & its_values}

    sentences = _SENTENCE_END.split(reply.strip())
    asks = sentences[-1].endswith("?")
    form = "asks only" if asks and len(sentences) == 1 else "asks" if asks else "tells"
    question = " ".join(tokens(sentences[-1].lower())[:1]) if asks else ""
    opening = " ".join(word for word in words[:2] if word.isalnum())
    traits = {*rivals, f"opens {opening}", f"first {words[0] if words else ''}", f"asks {'?' in typed}"}
    found.update(traits, (f"{form}, {trait}" for trait in traits), (f"question {question}", form))
    found.update(f"{rival}, {word}" for rival in rivals for word in words if word in terms.STOP_WORDS)
    found.update(f"reply {word}" for word in (_word(token, known) for token in said) if word != _RARE)
    if asks and not in_reply.isdisjoint(["or"]):
        found.add("offers a choice")
    return found


class Model:
    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._rows = {name: row for row, name in enumerate(stored["names"].tobytes().decode().split("\n"))}
        self._weights = stored["weights"].astype(np.float32)
        self._bias = stored["bias"]
        self._sure = float(stored["sure"])

    def chances(self, reply: str, message: str) -> Floats:
        rows = sorted(self._rows[name] for name in features(reply, message, self._rows) if name in self._rows)
        odds = self._weights[rows].sum(axis=0) + self._bias
        chances: Floats = np.exp(odds - odds.max())
        chances /= chances.sum()
        return chances

    def read(self, reply: str, message: str) -> Reaction:
        """To take an ordinary message for a correction does harm, so that needs more than an even chance."""
        chances = dict(zip(Reaction, self.chances(reply, message).tolist(), strict=True))
        corrects = sum(chances[kind] for kind in CORRECTIONS)
        if corrects >= self._sure:
            return max(CORRECTIONS, key=lambda kind: chances[kind])
        if chances[Reaction.FAILS] > 0.5 or corrects + chances[Reaction.FAILS] >= self._sure:
            return Reaction.FAILS
        return Reaction.ACCEPTS if chances[Reaction.ACCEPTS] > 0.5 else Reaction.OTHER


def read(reply: str, message: str) -> Reaction:
    return _shipped().read(reply, message)


@cache
def _shipped() -> Model:
    with (files(__package__) / FILE).open("rb") as file, np.load(file) as stored:
        return Model(stored)


def _word(token: str, known: Container[str]) -> str:
    word = token.lower().replace("'", "")
    return word if word in known else _RARE


def _stem(token: str) -> str:
    return token.lower()[:5]


def _shape(token: str, in_reply: Container[str]) -> str:
    word = token.lower().replace("'", "")
    if token.lower() in terms.STOP_WORDS or not word.isalnum() or "'" in token:
        return word
    if _stem(token) in in_reply:
        return "ECHO"
    if any(map(str.isdigit, token)):
        return "NUMBER"
    if _DATE_WORD.fullmatch(word):
        return "DATE"
    return "NAME" if token[0].isupper() else "WORD"
