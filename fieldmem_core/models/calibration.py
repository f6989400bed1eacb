"""Fixed sentences that show how an embedder's cosines are to be read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.values.arrays import Floats

_UNRELATED = (
    "The invoice was paid late.",
    "Glaciers carve deep valleys.",
    "She plays the oboe.",
    "Restart the database server.",
    "Add two eggs to the flour.",
    "The striker missed a penalty.",
)
_SMALL_TALK = (
    "Hello!",
    "Hey, how are you doing?",
    "Good morning!",
    "Nice to meet you.",
    "Thank you so much!",
    "You're welcome.",
    "Okay, got it.",
    "Yes, sounds good to me.",
    "No, never mind.",
    "That's great!",
    "Haha, that's funny.",
    "Sorry about that.",
    "Are you still there?",
    "Wait a moment.",
    "Nice weather today.",
    "Goodbye, see you later!",
)


class Anchors(NamedTuple):
    floor: float
    """The cosine of unrelated texts: near 0 for one embedder, and 0.7 for another."""
    small_talk: Floats

    def rescaled(self, cosine: float) -> float:
        return (cosine - self.floor) / (1 - self.floor)

    def likeness_to_small_talk(self, vector: Floats) -> float:
        return self.rescaled(float((self.small_talk @ vector).max()))


def measure(embed: Callable[[Sequence[str]], Floats]) -> Anchors:
    vectors = embed((*_UNRELATED, *_SMALL_TALK))
    unrelated = vectors[: len(_UNRELATED)]
    floor = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean()
    return Anchors(float(np.clip(floor, 0, 0.95)), vectors[len(_UNRELATED) :])
