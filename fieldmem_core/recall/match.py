"""What every ranking starts from, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from fieldmem_core.arrays import Floats, Mask
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall.meaning import Meaning


@dataclass(frozen=True)
class Match:
    index: SpaceIndex
    visible: Mask
    allowed: Mask
    terms: list[int]
    keywords: Floats
    meaning: Meaning | None
    """None when there are no vectors to compare."""


class Ranked(NamedTuple):
    slot: int
    score: float
    via: int | None = None
    """The slot that lit this one more than its own match did."""
    edge: str = ""
    """How the two are related."""
