"""What kind of message a text is: a regression on its words, which `training/intents.py` fits.

It needs no vector, so a request is read before it is embedded, and alike under every embedder.
"""

import re
from collections.abc import Container, Mapping
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fieldmem_core.text import dates, terms

FILE = "intent.npz"

_NAME = re.compile(r"[a-z,] [A-Z][a-z]")
_MOST_TOPICS = 6
_MOST_READ = 200  # characters at each end
_TIME = "\u231a"  # in place of a date. It is a symbol, and so counts as a word
_RARE = "*"  # in place of a word that the fit did not know


class Intent(NamedTuple):
    """The chance of each kind. training/data/README.md has examples."""

    lookup: float = 0
    """It asks for something that was said."""
    recap: float = 0
    """It asks what was said in a period."""
    resume: float = 0
    """It returns to the last sitting."""
    follow: float = 0
    """It means nothing without the turns before it."""
    profile: float = 0
    """It asks what is known of the user."""
    overview: float = 0
    """It asks for a summary, a list or a count."""
    task: float = 0
    remark: float = 0
    general: float = 0
    """It asks for general knowledge."""
    chat: float = 0
    unknown: float = 0
    """It is a reply that says "I don't know"."""
    answer: float = 0
    """It is any other reply."""


LOOKUP = Intent(lookup=1)
_BARE_DATE = Intent(recap=0.55, lookup=0.45)  # "yesterday" asks for that day, or for what mentions it
REPLIES = ("unknown", "answer")


def words(text: str) -> list[str]:
    if len(text) > 2 * _MOST_READ:
        text = f"{text[:_MOST_READ]} {text[-_MOST_READ:]}"
    return terms.words(dates.masked(text, f" {_TIME} ").replace("'", "").replace("’", ""))


def features(text: str, typed: list[str], known: Container[str], topicless: Container[str]) -> set[str]:
    """`typed` are the text's `words`.

    The `topicless` ones are those of requests such as "go on". Any other word is a topic.
    """
    tokens = [word if word in known else _RARE for word in typed]
    shape = [word if word in topicless else _RARE for word in typed]
    found = {*tokens, *(f"{one} {other}" for one, other in pairwise(["^", *tokens, "$"]))}
    found.update(f"~{one} {other}" for one, other in pairwise(["^", *shape, "$"]))
    found.update(f"{word[:4]}-" for word in typed if len(word) > 4)
    found.update(f"-{word[-3:]}" for word in typed if len(word) > 4)
    found.add(f"^^ {' '.join(tokens[:2])}")
    found.update(f"size {size}" for size in range(min(len(typed).bit_length(), 6)))
    topics = min(shape.count(_RARE), _MOST_TOPICS)
    found.update(f"topic {count} {_TIME in typed}" for count in range(topics + 1))
    found.add(f"topics {topics} {min(len(typed).bit_length(), 4)} {text.isascii()}")
    if text.rstrip().endswith(("?", "？")):
        found.add("ends in ?")
    if _NAME.search(text, 0, _MOST_READ):
        found.add(f"has a name {_TIME in typed}")
    return found


class Model:
    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._rows = {name: row for row, name in enumerate(stored["names"].tobytes().decode().split("\n"))}
        self._topicless = frozenset(stored["topicless"].tobytes().decode().split("\n"))
        self._weights = stored["weights"].astype(np.float32)
        self._bias = stored["bias"]

    def topic_words(self, text: str) -> list[str]:
        return [word for word in words(text) if word not in self._topicless]

    def read(self, text: str, *, by_assistant: bool = False) -> Intent:
        typed = words(text)
        if typed == [_TIME]:
            return _BARE_DATE
        found = features(text, typed, self._rows, self._topicless)
        rows = sorted(self._rows[name] for name in found if name in self._rows)
        odds = self._weights[rows].sum(axis=0) + self._bias
        chances = np.exp(odds - odds.max())
        if not by_assistant:
            chances[-len(REPLIES) :] = 0
        return Intent(*(chances / chances.sum()).tolist())


@cache
def _shipped() -> Model:
    with (files(__package__) / FILE).open("rb") as file, np.load(file) as stored:
        return Model(stored)


def read(text: str, *, by_assistant: bool = False) -> Intent:
    return _shipped().read(text, by_assistant=by_assistant)


def topic_words(text: str) -> list[str]:
    """Those that a request with no topic, such as "where were we", would not have."""
    return _shipped().topic_words(text)
