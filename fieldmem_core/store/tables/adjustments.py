"""Rows of adjustments: the log of what was done to utility weights, and to the lessons that have them."""

from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import adjustments
from fieldmem_core.store.tables import records
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Adjustment

MOST = 20_000  # in a space; the oldest go
_TRIM_EVERY = 100  # adjustments


class Action(StrEnum):
    AMPLIFY = "amplify"
    DEMOTE = "demote"
    CONFLICT = "conflict"
    MERGE = "merge"
    ARCHIVE = "archive"


class AdjustmentRow(NamedTuple):
    key: int
    record: int
    other: int | None
    at: int
    factor: float
    undone: bool
    record_id: str
    other_id: str | None
    action: Action

    def to_adjustment(self) -> Adjustment:
        return Adjustment(
            id=f"adjustment-{self.key}",
            at=to_datetime(self.at),
            action=self.action.value,
            memory=self.record_id,
            other=self.other_id,
            factor=self.factor,
            undone=self.undone,
        )


_c = adjustments.c
_ROWS = select(_c.key, _c.record, _c.other, _c.at, _c.factor, _c.undone, _c.action)


def add(
    db: Connection,
    space: int,
    record: int,
    action: Action,
    *,
    at: int,
    factor: float = 1,
    other: int | None = None,
    repair: int | None = None,
    undone: bool = False,
) -> Adjustment:
    """`other` is the record that it lost to or was merged into, and `repair` the feedback that caused it."""
    row = insert(adjustments).values(
        space=space,
        record=record,
        action=action,
        at=at,
        factor=factor,
        other=other,
        repair=repair,
        undone=undone,
    )
    key = db.execute(row.returning(_c.key)).scalar_one()
    if key % _TRIM_EVERY == 0:
        oldest = select(_c.key).where(_c.space == space).order_by(_c.key.desc()).offset(MOST).limit(1)
        db.execute(delete(adjustments).where(_c.space == space, _c.key <= oldest.scalar_subquery()))
    return latest(db, space, key=key)[0].to_adjustment()


def latest(db: Connection, space: int, limit: int | None = None, **equal: Any) -> list[AdjustmentRow]:
    """Newest first. `equal` gives the values that columns must have."""
    query = _ROWS.where(_c.space == space, *(_c[name] == value for name, value in equal.items()))
    rows = db.execute(query.order_by(_c.key.desc()).limit(limit)).all()
    ids = records.ids_of(db, {key for row in rows for key in (row.record, row.other) if key})
    return [
        AdjustmentRow._make((*row[:-1], ids[row.record], ids.get(row.other), Action(row.action)))
        for row in rows
    ]


def mark_undone(db: Connection, key: int) -> None:
    db.execute(update(adjustments).where(_c.key == key).values(undone=True))
