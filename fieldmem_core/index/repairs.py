"""A space's repairs in memory. It holds no text."""

import json
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.store.tables import repairs
from fieldmem_core.store.tables.repairs import Link
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values.arrays import Floats


class QuestionKey(NamedTuple):
    """A question as terms."""

    mark: int
    """Of all its words, in order."""
    words: frozenset[int]
    names: frozenset[int]
    """Names and numbers, in which like questions do not differ."""
    asking: str
    """Its question word, if it has a telling one."""

    def to_json(self) -> str:
        return json.dumps([self.mark, sorted(self.words), sorted(self.names), self.asking])

    @classmethod
    def from_json(cls, text: str) -> "QuestionKey":
        mark, words, names, asking = json.loads(text)
        return cls(mark, frozenset(words), frozenset(names), asking)


class IndexedRepair(NamedTuple):
    key: int
    wording: QuestionKey
    guess: bool
    horizon: int
    """Records with a later key were written after it."""
    links: list[Link]


class RepairIndex:
    def __init__(self) -> None:
        self.held: list[IndexedRepair] = []
        self.nbytes = 0
        self._vectors: GrowableArray | None = None
        self._version = 0

    def cosines(self, query: Floats) -> Floats:
        assert self._vectors is not None
        cosines: Floats = np.vecdot(self._vectors.values, query)
        return cosines

    def catch_up(self, db: Connection, space: SpaceRow) -> None:
        if space.repaired == self._version:
            return
        keys, known = repairs.in_force(db, space.key), {each.key for each in self.held}
        if self._vectors is not None and not known <= (standing := set(keys)):
            kept = [place for place, each in enumerate(self.held) if each.key in standing]
            vectors, self.held = self._vectors.values[kept], [self.held[place] for place in kept]
            self._vectors = GrowableArray(np.float32, vectors.shape[1])
            self._vectors.extend(vectors)
        new = [key for key in keys if key not in known]
        links = repairs.links_of(db, new)
        for row in repairs.by_key(db, new):
            vector = np.frombuffer(row.vector, "<f4")
            if self._vectors is None:
                self._vectors = GrowableArray(np.float32, len(vector))
            self._vectors.extend(vector[None])
            own = [link for link, _ in links[row.key]]
            self.held.append(
                IndexedRepair(row.key, QuestionKey.from_json(row.wording), row.guess, row.horizon, own)
            )
        self.nbytes = sum(3000 + 150 * len(each.links) for each in self.held)
        self._version = space.repaired
