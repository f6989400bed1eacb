"""What every ranking starts from, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.postings import Keywords
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall.dense import DenseScores
from fieldmem_core.recall.query.question import Question
from fieldmem_core.store.tables.repairs import Link
from fieldmem_core.values.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Match:
    index: SpaceIndex
    question: Question
    visible: Mask
    allowed: Mask
    keywords: Keywords
    meaning: DenseScores | None
    """None when there are no vectors to compare."""
    understood: bool
    """The embedder knows the question's language."""
    now: int

    def trust(self, slots: Ints | slice) -> Floats:
        return self.index.trust(self.now, slots)

    def doubt(self, slots: Ints | slice) -> Floats:
        """What distrust takes off a source's logarithm: 0.3 at a trust of 0.8, and 4.2 at 0.2."""
        lack = -np.log(self.trust(slots), dtype=np.float32)
        doubt: Floats = lack * (1 + lack)
        return doubt


class Ranked(NamedTuple):
    slot: int
    score: float
    share: float
    """Its part of the ranking's belief, from 0 to 1."""
    via: int | None = None
    """The slot that lit this one more than its own match did."""
    edge: str = ""
    """How the two are related."""
    helped: tuple[str, ...] = ()
    """Further signals in its favour."""
    shape: Link | None = None
    """The repair that splits it, or joins it to the turn before."""
