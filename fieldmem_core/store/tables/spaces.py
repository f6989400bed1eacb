"""Rows of spaces, and their change counters."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

from sqlalchemy import (
    Connection,
    LargeBinary,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal_column,
    or_,
    select,
    update,
)

from fieldmem_core.store.schema import blocks, candidates, cases, records, spaces, windows
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts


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
    stated: int
    """The same for its statements."""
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
    stated: int
    usual_reward: float
    reflected: int


_COLUMNS = [spaces.c[name] for name in SpaceRow._fields if name != "name"]
_NAMED = spaces.c.name_digest == bindparam("digest")
_FIND = Precompiled(select(*_COLUMNS).where(_NAMED))
_ADVANCE = update(spaces).values(version=spaces.c.version + 1).returning(*_COLUMNS)
_ADVANCE_BY_NAME = Precompiled(_ADVANCE.where(_NAMED))
_ADVANCE_BY_KEY = Precompiled(_ADVANCE.where(spaces.c.key == bindparam("space")))
_NAME = Precompiled(select(texts.of(spaces.c.body)).where(spaces.c.key == bindparam("space")))


def absent(name: str) -> SpaceRow:
    """Stands for a space that was never written. No row has its key, so every query of it finds nothing."""
    return SpaceRow(0, name, 0, None, None, None, 0, 0, 0.5, 0)


def find(db: Connection, name: str) -> SpaceRow:
    return _to_row(name, _FIND.rows(db, digest=texts.digest(name)))


def name_of(db: Connection, key: int) -> str:
    """Empty if the space is gone."""
    return next((texts.unpack(body, 1)[0] for (body,) in _NAME.rows(db, space=key)), "")


def advance(db: Connection, name: str, *, create: bool) -> SpaceRow:
    """Count a change to the space. On PostgreSQL this also locks it."""
    rows: Sequence[Sequence[Any]] = _ADVANCE_BY_NAME.rows(db, digest=texts.digest(name))
    if not rows and create:
        new = insert(spaces).values(name_digest=texts.digest(name), body=texts.put(db, name), version=1)
        rows = db.execute(new.returning(*_COLUMNS)).all()
    return _to_row(name, rows)


def advance_key(db: Connection, key: int) -> SpaceRow:
    rows = _ADVANCE_BY_KEY.rows(db, space=key)
    return _to_row(name_of(db, key), rows)


def change(db: Connection, key: int, **values: Unpack[Changes]) -> None:
    db.execute(update(spaces).where(spaces.c.key == key).values(**values))


def add_unlearned(db: Connection, key: int, count: int) -> None:
    db.execute(update(spaces).where(spaces.c.key == key).values(unlearned=spaces.c.unlearned + count))


def unlearned(db: Connection, name: str | None = None) -> dict[str, int]:
    """By name, the spaces that have episodes to learn from, with how many."""
    query = select(texts.of(spaces.c.body), spaces.c.unlearned).where(
        spaces.c.unlearned > literal_column("0")
    )
    if name is not None:
        query = query.where(spaces.c.name_digest == texts.digest(name))
    return {texts.unpack(body, 1)[0]: count for body, count in db.execute(query)}


def any_exist(db: Connection) -> bool:
    return db.execute(select(spaces.c.key).limit(1)).first() is not None


def names(db: Connection, prefix: str) -> list[str]:
    """Spaces that hold anything."""
    contents = (records, blocks, windows, cases, candidates)
    in_use = or_(*(exists().where(table.c.space == spaces.c.key) for table in contents))
    start = prefix.encode()
    body = texts.of(spaces.c.body)
    query = (
        select(body)
        .select_from(spaces)
        .where(func.substr(body, 1, len(start), type_=LargeBinary) == start, in_use)
    )
    return sorted(texts.unpack(each, 1)[0] for each in db.scalars(query))


def remove(db: Connection, key: int) -> None:
    db.execute(delete(spaces).where(spaces.c.key == key))


def _to_row(name: str, found: Sequence[Sequence[Any]]) -> SpaceRow:
    if not found:
        return absent(name)
    key, *others = found[0]
    return SpaceRow(key, name, *others)
