"""A sentence's form: its words, their pairs and their endings, each with fitted weights."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fieldmem_core.text import cues
from fieldmem_core.values.arrays import Floats

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[?,:$£€]")
_APOSTROPHES = str.maketrans("", "", "'’")  # people leave them out
_KNOWN_SHARE = 0.3
_CAPITALISED = re.compile(r"[a-z,] [A-Z][a-z]")


class Sentence(NamedTuple):
    text: str
    question: str = ""
    """What the turn before it asked, if this sentence opens the answer."""

    @property
    def whole(self) -> str:
        """As the embedder reads it."""
        return f"{self.question} {self.text}".strip()


def tokens(text: str) -> list[str]:
    return [
        "0" if token.isdigit() else token for token in _TOKEN.findall(text.translate(_APOSTROPHES).lower())
    ]


def features(sentence: Sentence) -> set[str]:
    words = tokens(sentence.text)
    found = {*words, *(f"{one} {other}" for one, other in pairwise(["^", *words, "$"]))}
    for word in words:
        if len(word) > 4:
            found.update((f"-{word[-3:]}", f"{word[:4]}-"))
    found.add(f"^^ {' '.join(words[:2])}")
    size = min(len(words).bit_length(), 6)
    found.add(f"size {size} {bool(sentence.question)}")
    if _CAPITALISED.search(sentence.text):
        found.add("has a name")
    if sentence.question:
        asked = tokens(sentence.question)
        found.update(f"asked {word}" for word in asked)
        found.update(f"asked {one} {other}" for one, other in pairwise(asked))
    return found


class Vocabulary:
    def __init__(self, names: Sequence[str]) -> None:
        self._rows = {name: row for row, name in enumerate(names)}

    def look_up(self, names: Sequence[str], values: Floats, default: float) -> list[float]:
        return [float(values[self._rows[name]]) if name in self._rows else default for name in names]

    def is_foreign(self, sentence: Sentence) -> bool:
        """Most of its letters are in words that the fit never saw, so that its form says little."""
        words = tokens(sentence.text)
        known = sum(len(word) for word in words if word in self._rows)
        return cues.ENGLISH.isdisjoint(words) and known < _KNOWN_SHARE * sum(map(len, words))

    def known(self, sentence: Sentence) -> tuple[list[int], float]:
        """The rows of its features, and the value of each.

        Unknown features count towards its length, so they weaken the known ones.
        """
        found = features(sentence)
        return sorted(self._rows[name] for name in found if name in self._rows), len(found) ** -0.5

    def weighed(self, sentences: Sequence[Sentence], weights: Floats) -> Floats:
        """For each sentence, the sum over its features. `weights` has a row for each feature."""
        sums = np.zeros((len(sentences), *weights.shape[1:]), np.float32)
        for place, (rows, value) in enumerate(map(self.known, sentences)):
            sums[place] = value * weights[rows].sum(axis=0, dtype=np.float32)
        return sums

    def __len__(self) -> int:
        return len(self._rows)
