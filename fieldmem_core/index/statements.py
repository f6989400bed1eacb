"""A space's statements as arrays, a position for each. It holds no text, and nothing of other spaces."""

from bisect import bisect
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from fieldmem_core.index.buffers import GrowableArray
from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.slots import Slots
from fieldmem_core.store.tables import outbox, statements
from fieldmem_core.store.tables.changes import Columns
from fieldmem_core.store.tables.outbox import Step
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.store.tables.statements import LINK, MOST_LINKS, VECTOR, StatementRow
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.statements import ATTRIBUTES, StatementKind

KIND_CODES = {kind: code for code, kind in enumerate(get_args(StatementKind))}
IS_FIRM = np.array([kind in ("instruction", "health") for kind in KIND_CODES])
"""By the code of a kind. It would do harm to overlook these."""
ATTRIBUTE_CODES = {attribute: code for code, attribute in enumerate(ATTRIBUTES)}

_AS_STORED = ("key", "record", "place", "start", "stop", "lasting", "change")
_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("key", "record", "question"), np.int64),  # the question's key is 0 if it has none
    **dict.fromkeys(("place", "start", "stop"), np.int32),
    **dict.fromkeys(("kind", "attribute"), np.int8),
    **dict.fromkeys(("lasting", "change"), np.float32),
    **dict.fromkeys(("live", "tidied", "pinned", "dismissed"), np.bool_),
    "kept_until": np.int64,
    "slot": np.int64,  # its record's
    "question_slot": np.int64,  # or its record's again
}
_NOT_KEPT = np.iinfo(np.int64).min
_FEW_UNREAD = 256  # more are not counted


class Edges(NamedTuple):
    """The links between live statements, as arrays with an entry for each.

    They are in the order of their old statements, and then the likeliest to replace it comes first.
    """

    old: Ints
    new: Ints
    replaces: Floats
    repeats: Floats


class StatementIndex:
    def __init__(self) -> None:
        self._columns = {name: GrowableArray(dtype) for name, dtype in _COLUMNS.items()}
        self._links = GrowableArray(LINK, MOST_LINKS)
        self.attributes = GrowableArray(np.uint8, len(ATTRIBUTES))
        """The chance of each, in 255ths."""
        self._vectors: GrowableArray | None = None
        self._version = 0
        self.edges = Edges(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))
        self.unread: dict[Step, int] = {}
        """How many records are owed each step of reading, up to a little more than a batch."""

    def __len__(self) -> int:
        return len(self._links)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column].values

    @property
    def vectors(self) -> Floats:
        assert self._vectors is not None
        return self._vectors.values

    @property
    def nbytes(self) -> int:
        if self._vectors is None:
            return 0
        arrays = (*self._columns.values(), self._links, self.attributes, self._vectors)
        return sum(array.nbytes for array in arrays) + sum(column.nbytes for column in self.edges)

    def catch_up(self, db: Connection, space: SpaceRow, slots: Slots, at: Ints, *, lost_a_slot: bool) -> None:
        """`slots` and `at` are those of the records' index, which must be up to date.

        A statement is deleted only along with a change by which that index loses a slot.
        """
        self.unread = outbox.unread(db, space.key, _FEW_UNREAD + 1)
        has_news = space.stated != self._version
        if not has_news and not (lost_a_slot and len(self)):
            return
        first_new = len(self)
        expected = 0 if first_new else statements.count(db, space.key)
        for batch in statements.changed_since(db, space.key, self._version) if has_news else ():
            self._take(batch, expected)
        if lost_a_slot and first_new:
            self["live"][:] = np.isin(self["key"], statements.all_keys(db, space.key))
            first_new = 0
        self._settle(db, space, slots, at, first_new)

    def load(
        self, db: Connection, space: SpaceRow, rows: Sequence[StatementRow], slots: Slots, at: Ints
    ) -> None:
        """Fill an empty index with only these statements, which are in the order of their keys."""
        if rows:
            self._take(statements.by_column(rows))
            self._settle(db, space, slots, at, 0)

    def _settle(self, db: Connection, space: SpaceRow, slots: Slots, at: Ints, first_new: int) -> None:
        self._find_slots(first_new + np.flatnonzero(self["live"][first_new:]), slots)
        self._mark(statements.marks(db, space.key))
        self._find_edges(at)
        self._version = space.stated

    def _take(self, batch: Columns, expected: int = 0) -> None:
        """A new statement has a higher key than all before it, so positions are in the order of keys.

        `expected` is how many are being loaded in all.
        """
        first_new = bisect(batch["key"], self["key"][-1]) if len(self) else 0
        if first_new < len(batch["key"]):
            self._append({name: values[first_new:] for name, values in batch.items()}, expected)
        positions = self["key"].searchsorted(batch["key"])
        self["lasting"][positions] = batch["lasting"]
        self["tidied"][positions] = [body is not None for body in batch["body"]]
        padded = np.array(batch["links"], f"S{MOST_LINKS * LINK.itemsize}")
        self._links.values[positions] = padded.view(LINK).reshape(-1, MOST_LINKS)

    def _append(self, batch: Columns, expected: int) -> None:
        count = len(batch["key"])
        new = slice(len(self), None)
        for column in (*self._columns.values(), self._links):
            column.grow(count)
        for name in _AS_STORED:
            self[name][new] = batch[name]
        self["question"][new] = [question or 0 for question in batch["question"]]
        self["kind"][new] = [KIND_CODES[kind] for kind in batch["kind"]]
        self["attribute"][new] = [ATTRIBUTE_CODES[attribute] for attribute in batch["attribute"]]
        self["live"][new] = True
        self.attributes.extend(np.frombuffer(b"".join(batch["attributes"]), np.uint8).reshape(count, -1))
        vectors = np.frombuffer(b"".join(batch["vector"]), VECTOR).reshape(count, -1)
        if self._vectors is None:
            self._vectors = GrowableArray(np.float32, vectors.shape[1], expected=expected)
        self._vectors.extend(vectors)

    def _find_slots(self, positions: Ints, slots: Slots) -> None:
        self["slot"][positions] = slots.of(self["record"][positions])
        asked = slots.of(self["question"][positions])
        self["question_slot"][positions] = np.where(asked == NONE, self["slot"][positions], asked)

    def _mark(self, marks: Sequence[statements.Mark]) -> None:
        self["pinned"][:] = self["dismissed"][:] = False
        self["kept_until"][:] = _NOT_KEPT
        if not marks:
            return
        by_place = {(mark.record, mark.place): mark for mark in marks}
        for position in np.flatnonzero(np.isin(self["record"], [mark.record for mark in marks])).tolist():
            if mark := by_place.get((int(self["record"][position]), int(self["place"][position]))):
                self["pinned"][position] = mark.pinned
                self["dismissed"][position] = mark.dismissed
                self["kept_until"][position] = _NOT_KEPT if mark.kept_until is None else mark.kept_until

    def _find_edges(self, at: Ints) -> None:
        one, column = self._links.values["other"].nonzero()
        links = self._links.values[one, column]
        other = np.minimum(self["key"].searchsorted(links["other"]), len(self) - 1)
        is_live = (self["key"][other] == links["other"]) & self["live"][one] & self["live"][other]
        one = one[is_live]
        other = other[is_live]
        gap = at[self["slot"][one]] - at[self["slot"][other]]
        is_later = np.where(gap == 0, self["record"][one] > self["record"][other], gap > 0)
        old = np.where(is_later, other, one)
        new = np.where(is_later, one, other)
        links = links[is_live]
        order = np.lexsort((-links["replaces"], old))
        self.edges = Edges(old[order], new[order], links["replaces"][order], links["repeats"][order])
