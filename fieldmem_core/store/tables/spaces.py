"""Rows of spaces, and their change counters."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from fieldmem_core.store.schema import blocks, candidates, cases, records, spaces, windows
from fieldmem_core.store.sql.precompiled import Precompiled


class SpaceRow(NamedTuple):
    key: int
    version: int
    timezone: str | None
    capacity: int | None
    evolved: int | None
    repaired: int


_ROW = [spaces.c[name] for name in SpaceRow._fields]
_FIND = Precompiled(select(*_ROW).where(spaces.c.name == bindparam("space")))
_ADVANCE = update(spaces).values(version=spaces.c.version + 1).returning(*_ROW)
_ADVANCE_BY_NAME = Precompiled(_ADVANCE.where(spaces.c.name == bindparam("space")))
_ADVANCE_BY_KEY = Precompiled(_ADVANCE.where(spaces.c.key == bindparam("space")))


def find(db: Connection, name: str) -> SpaceRow | None:
    rows = _FIND.cursor(db, space=name).fetchall()
    return SpaceRow(*rows[0]) if rows else None


def advance(db: Connection, name: str) -> SpaceRow:
    """Count a change to the space, and create it if it is new."""
    rows = _ADVANCE_BY_NAME.rows(db, space=name)
    return SpaceRow(
        *(rows or db.execute(insert(spaces).values(name=name, version=1).returning(*_ROW)).all())[0]
    )


def advance_key(db: Connection, key: int) -> SpaceRow:
    return SpaceRow(*_ADVANCE_BY_KEY.rows(db, space=key)[0])


def change(db: Connection, key: int, **values: Any) -> None:
    db.execute(update(spaces).where(spaces.c.key == key).values(values))


def reflected(db: Connection, key: int) -> int:
    return int(db.execute(select(spaces.c.reflected).where(spaces.c.key == key)).scalar_one())


def usual_reward(db: Connection, key: int) -> float:
    return float(db.execute(select(spaces.c.usual_reward).where(spaces.c.key == key)).scalar_one())


def any_exist(db: Connection) -> bool:
    return db.execute(select(spaces.c.key).limit(1)).first() is not None


def names(db: Connection, prefix: str) -> list[str]:
    """Spaces that hold anything."""
    in_use = exists().where(records.c.space == spaces.c.key)
    for table in (blocks, windows, cases, candidates):
        in_use |= exists().where(table.c.space == spaces.c.key)  # type: ignore[assignment]
    # Not LIKE, which ignores case and gives `_` and `%` a meaning.
    starts = func.substr(spaces.c.name, 1, len(prefix)) == prefix
    return sorted(db.scalars(select(spaces.c.name).where(starts, in_use)))


def remove(db: Connection, key: int) -> None:
    db.execute(delete(spaces).where(spaces.c.key == key))
