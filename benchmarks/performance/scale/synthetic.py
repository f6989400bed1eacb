"""Made-up messages, and an embedder that costs next to nothing."""

import zlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product
from typing import Any

import numpy as np

DIMENSIONS = 384
START = datetime(2024, 1, 1, tzinfo=UTC)

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtv" for vowel in "aio"]
_WORDS = np.array(["".join(parts) for parts in product(_SYLLABLES, repeat=3)])
_ZIPF = np.cumsum(1 / np.arange(10, 10 + len(_WORDS)))  # as in speech, less the stop words
_DIRECTIONS = 4096


def sentence(chance: np.random.Generator, words: int) -> str:
    return " ".join(_WORDS[_ZIPF.searchsorted(chance.random(words) * _ZIPF[-1])])


def messages(count: int, seed: int) -> list[dict[str, Any]]:
    """Conversations of 50 turns, a minute apart, of 8 to 24 words each."""
    chance = np.random.default_rng(seed)
    return [
        {
            "id": f"m{n}",
            "text": sentence(chance, int(chance.integers(8, 25))) + ".",
            "role": ("user", "assistant")[n % 2],
            "thread": f"t{n // 50}",
            "at": START + timedelta(minutes=n),
        }
        for n in range(count)
    ]


def questions(count: int) -> list[str]:
    chance = np.random.default_rng(1 << 32)
    return [f"What about {sentence(chance, 5)}?" for _ in range(count)]


def embed(texts: Sequence[str]) -> Any:
    """The sum of a random direction for each word."""
    rows = ([zlib.crc32(word.encode()) % _DIRECTIONS for word in text.split()] for text in texts)
    return np.array([_directions()[each].sum(axis=0) for each in rows])


@cache
def _directions() -> Any:
    return np.random.default_rng(0).standard_normal((_DIRECTIONS, DIMENSIONS), np.float32)
