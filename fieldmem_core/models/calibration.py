"""Fixed sentences that show how an embedder's cosines are to be read.

Embedders differ in their scale: unrelated texts have a cosine near 0 with one, and near 0.7 with another.
Measuring that once lets the same thresholds serve them all.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.values.arrays import Floats

# No two of these have a topic in common.
_UNRELATED = (
    "The invoice was paid late.",
    "Glaciers carve deep valleys.",
    "She plays the oboe.",
    "Restart the database server.",
    "Add two eggs to the flour.",
    "The striker missed a penalty.",
)
# What people say when there is nothing to recall.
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

_MAX_FLOOR = 0.95  # rescaling divides by 1 − floor


class Anchors(NamedTuple):
    """What was measured of one embedder."""

    floor: float
    """The mean cosine of unrelated texts."""
    small_talk: Floats
    """A vector for each phrase of small talk."""

    def rescaled(self, cosine: float) -> float:
        """The cosine on a scale where unrelated texts have 0, and equal ones 1."""
        return (cosine - self.floor) / (1 - self.floor)

    def likeness_to_small_talk(self, vector: Floats) -> float:
        """The rescaled cosine with the nearest phrase of small talk."""
        cosines = self.small_talk @ vector
        return self.rescaled(float(cosines.max()))


def measure(embed: Callable[[Sequence[str]], Floats]) -> Anchors:
    """Embed the fixed sentences, in one call. `embed` must return unit vectors."""
    vectors = embed((*_UNRELATED, *_SMALL_TALK))
    unrelated = vectors[: len(_UNRELATED)]
    small_talk = vectors[len(_UNRELATED) :]
    cosines = unrelated @ unrelated.T
    each_pair_once = np.triu_indices(len(unrelated), k=1)
    floor = np.clip(cosines[each_pair_once].mean(), 0, _MAX_FLOOR)
    return Anchors(float(floor), small_talk)
