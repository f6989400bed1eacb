"""A first look at a large space, for the seconds in which its index loads.

It is made of the map's sample and of the last statements on each attribute. So the map has the same points
in the same places as it will have, but its field is rougher, and the profile may lack an older statement.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from fieldmem_core.index import partial
from fieldmem_core.index.cache import Indexed
from fieldmem_core.inspection import knowledge
from fieldmem_core.inspection import map as mapping
from fieldmem_core.inspection.knowledge import Knowledge
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot, View
from fieldmem_core.store.tables import identity, records, statements
from fieldmem_core.values import checks
from fieldmem_core.values.records import Point
from fieldmem_core.values.statements import ATTRIBUTES

WORTH_IT_FROM = 10_000  # memories
_STATEMENTS_AN_ATTRIBUTE = 20


@dataclass(frozen=True)
class Glimpse:
    knowledge: Knowledge
    points: list[Point]


class _Part(SpaceHandle):
    """Stands in for the space, within one snapshot of it. Its views have the partial index."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.store, snapshot.name)
        db = snapshot.db
        keys = np.array(records.all_keys(db, snapshot.key), np.int64)
        sample = keys[mapping.sampled(keys, mapping.SAMPLE)].tolist()
        stated = [
            key
            for attribute in ATTRIBUTES
            for key in statements.newest_keys(db, snapshot.key, attribute, _STATEMENTS_AN_ATTRIBUTE)
        ]
        dimensions = identity.check(db, self.store.embedder.identity)
        self._db = db
        self._indexed = Indexed(snapshot.row, partial.load(db, snapshot.row, dimensions, sample, stated))

    @contextmanager
    def view(self, now: checks.When | None = None) -> Iterator[View]:
        yield View(self.store, self._db, self._indexed, now)


def glimpse(space: SpaceHandle, speaker: str | None, limit: int) -> Glimpse:
    with space.read() as snapshot:
        part = _Part(snapshot)
        with part.view() as view:
            points = mapping.laid_out(view).points
        return Glimpse(knowledge.found_so_far(part, speaker, limit), points)
