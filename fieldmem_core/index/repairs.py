"""A space's repairs in memory. It holds no text."""

import json
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.store.tables import repairs
from fieldmem_core.store.tables.repairs import RepairLink
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values.arrays import Floats, to_vector

_REPAIR_BYTES = 3000  # in memory, with its vector
_LINK_BYTES = 150


class QuestionKey(NamedTuple):
    """A question as terms, by which it is told from others."""

    digest: int
    """Of all its words, in order."""
    words: frozenset[int]
    names: frozenset[int]
    """Names and numbers, in which like questions do not differ."""
    question_word: str
    """Such as "when"; empty if it has none that tells anything."""

    def to_json(self) -> str:
        return json.dumps([self.digest, sorted(self.words), sorted(self.names), self.question_word])

    @classmethod
    def from_json(cls, text: str) -> Self:
        digest, words, names, question_word = json.loads(text)
        return cls(digest, frozenset(words), frozenset(names), question_word)


class IndexedRepair(NamedTuple):
    key: int
    question: QuestionKey
    guess: bool
    """Nobody said what was wanted, only that the recall had failed."""
    horizon: int
    """Records with a later key were written after it."""
    links: list[RepairLink]


class RepairIndex:
    def __init__(self) -> None:
        self.in_force: list[IndexedRepair] = []
        self.nbytes = 0
        self._vectors: GrowableArray | None = None
        self._version = 0

    def cosines(self, query: Floats) -> Floats:
        """Of each repair's question."""
        assert self._vectors is not None
        cosines: Floats = np.vecdot(self._vectors.values, query)
        return cosines

    def catch_up(self, db: Connection, space: SpaceRow) -> None:
        if space.repaired == self._version:
            return
        keys = repairs.in_force(db, space.key)
        self._keep_only(set(keys))
        known = {repair.key for repair in self.in_force}
        new = [key for key in keys if key not in known]
        links = repairs.links_of(db, new)
        for row in repairs.by_key(db, new):
            assert row.vector is not None
            vector = to_vector(row.vector)
            if self._vectors is None:
                self._vectors = GrowableArray(np.float32, len(vector))
            self._vectors.extend(vector[None])
            own_links = [link for link, _ in links[row.key]]
            question = QuestionKey.from_json(row.wording)
            self.in_force.append(IndexedRepair(row.key, question, row.guess, row.horizon, own_links))
        self.nbytes = sum(_REPAIR_BYTES + _LINK_BYTES * len(repair.links) for repair in self.in_force)
        self._version = space.repaired

    def _keep_only(self, keys: set[int]) -> None:
        places = [place for place, repair in enumerate(self.in_force) if repair.key in keys]
        if self._vectors is None or len(places) == len(self.in_force):
            return
        vectors = self._vectors.values[places]
        self._vectors = GrowableArray(np.float32, vectors.shape[1])
        self._vectors.extend(vectors)
        self.in_force = [self.in_force[place] for place in places]
