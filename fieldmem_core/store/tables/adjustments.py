"""Rows of the controller's log."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import adjustments, records
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Adjustment

Row = Any

AMPLIFY, DEMOTE, CONFLICT, MERGE, ARCHIVE = "amplify", "demote", "conflict", "merge", "archive"
MOST = 20_000  # in a space; the oldest go

_c, _other = adjustments.c, records.alias()
_NAMED = (
    select(adjustments, records.c.id, _other.c.id.label("other_id"))
    .join(records, records.c.key == _c.record)
    .outerjoin(_other, _other.c.key == _c.other)
)


def add(db: Connection, space: int, **values: Any) -> Adjustment:
    key = db.execute(insert(adjustments).values(space=space, **values).returning(_c.key)).scalar_one()
    if key % 100 == 0:
        oldest = select(_c.key).where(_c.space == space).order_by(_c.key.desc()).offset(MOST).limit(1)
        db.execute(delete(adjustments).where(_c.space == space, _c.key <= oldest.scalar_subquery()))
    return to_adjustment(select_rows(db, space, key=key)[0])


def select_rows(db: Connection, space: int, limit: int | None = None, **equal: Any) -> Sequence[Row]:
    """Newest first."""
    query = _NAMED.where(_c.space == space, *(_c[name] == value for name, value in equal.items()))
    return db.execute(query.order_by(_c.key.desc()).limit(limit)).all()


def mark_undone(db: Connection, key: int) -> None:
    db.execute(update(adjustments).where(_c.key == key).values(undone=True))


def to_adjustment(row: Row) -> Adjustment:
    return Adjustment(
        id=f"adjustment-{row.key}",
        at=to_datetime(row.at),
        action=row.action,
        memory=row.id,
        other=row.other_id,
        factor=row.factor,
        undone=row.undone,
    )
