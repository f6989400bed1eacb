"""What a forget will do."""

from collections.abc import Callable
from typing import NamedTuple

from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values.records import Erasure


class Step(NamedTuple):
    erasure: Erasure
    carry_out: Callable[[Transaction], object] | None = None
    """Is given a transaction on the erasure's space. None if another step takes this with it."""


class Plan:
    def __init__(self, home: SpaceRow) -> None:
        self._home = home.name
        self.steps: list[Step] = []
        self.versions = {home.name: (home.key, home.version)}
        """Of each space that was searched."""
        self.doomed: set[int] = set()
        """The keys of the records that go, of any space."""
        self.withdrawn: set[int] = set()
        """The keys of the turns that go and have no record, such as tool results."""
        self.others = 0
        """How many cases, candidates and unanswered questions were asked for by id."""

    def add(self, erasure: Erasure, carry_out: Callable[[Transaction], object] | None = None) -> None:
        if erasure.space != self._home:  # another space's words are not this caller's to see
            erasure = Erasure(erasure.action, erasure.kind, erasure.space, None, "", erasure.why)
        self.steps.append(Step(erasure, carry_out))

    def read(self, snapshot: Snapshot) -> None:
        self.versions[snapshot.name] = (snapshot.key, snapshot.row.version)

    def still_holds(self, spaces: dict[str, Transaction]) -> bool:
        """Whether nothing but these transactions has touched the spaces since."""
        before = {name: (tx.key, max(tx.row.version - 1, 0)) for name, tx in spaces.items()}
        return before == self.versions
