"""Rows of spaces, and their change counters."""

from typing import NamedTuple, TypedDict, Unpack

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, or_, select, update

from fieldmem_core.store.schema import blocks, candidates, cases, records, spaces, windows
from fieldmem_core.store.sql.precompiled import Precompiled


class SpaceRow(NamedTuple):
    key: int
    name: str
    version: int
    """Counts the transactions that have changed the space."""
    timezone: str | None
    capacity: int | None
    evolved: int | None
    """The time of its stored standing field."""
    repaired: int
    """Its version when its repairs last changed."""
    usual_reward: float
    reflected: int
    """The key of the last record that a reflection looked at."""

    @property
    def exists(self) -> bool:
        return self.key != 0


class Changes(TypedDict, total=False):
    timezone: str | None
    capacity: int | None
    repaired: int
    usual_reward: float
    reflected: int


_COLUMNS = [spaces.c[name] for name in SpaceRow._fields]
_FIND = Precompiled(select(*_COLUMNS).where(spaces.c.name == bindparam("space")))
_ADVANCE = update(spaces).values(version=spaces.c.version + 1).returning(*_COLUMNS)
_ADVANCE_BY_NAME = Precompiled(_ADVANCE.where(spaces.c.name == bindparam("space")))
_ADVANCE_BY_KEY = Precompiled(_ADVANCE.where(spaces.c.key == bindparam("space")))


def absent(name: str) -> SpaceRow:
    """Stands for a space that was never written. No row has its key, so every query of it finds nothing."""
    return SpaceRow(0, name, 0, None, None, None, 0, 0.5, 0)


def find(db: Connection, name: str) -> SpaceRow:
    rows = _FIND.rows(db, space=name)
    return SpaceRow(*rows[0]) if rows else absent(name)


def advance(db: Connection, name: str, *, create: bool) -> SpaceRow:
    """Count a change to the space."""
    if rows := _ADVANCE_BY_NAME.rows(db, space=name):
        return SpaceRow(*rows[0])
    if not create:
        return absent(name)
    return SpaceRow(*db.execute(insert(spaces).values(name=name, version=1).returning(*_COLUMNS)).one())


def advance_key(db: Connection, key: int) -> SpaceRow:
    return SpaceRow(*_ADVANCE_BY_KEY.rows(db, space=key)[0])


def change(db: Connection, key: int, **values: Unpack[Changes]) -> None:
    db.execute(update(spaces).where(spaces.c.key == key).values(**values))


def any_exist(db: Connection) -> bool:
    return db.execute(select(spaces.c.key).limit(1)).first() is not None


def names(db: Connection, prefix: str) -> list[str]:
    """Spaces that hold anything."""
    contents = (records, blocks, windows, cases, candidates)
    in_use = or_(*(exists().where(table.c.space == spaces.c.key) for table in contents))
    # Not LIKE, which ignores case and gives `_` and `%` a meaning.
    has_prefix = func.substr(spaces.c.name, 1, len(prefix)) == prefix
    return sorted(db.scalars(select(spaces.c.name).where(has_prefix, in_use)))


def remove(db: Connection, key: int) -> None:
    db.execute(delete(spaces).where(spaces.c.key == key))
