"""Rows of stored cases."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from fieldmem_core.store.schema import cases
from fieldmem_core.store.sql.database import batches

Row = Any

MOST = 5000  # in a space; the oldest go

_c = cases.c


def add(db: Connection, space: int, values: Mapping[str, Any]) -> None:
    """It takes the place of one with the same id, and stays tied to that one's turn."""
    same = (_c.space == space, _c.id == values["id"])
    if not db.execute(update(cases).where(*same).values(vector=None, **values)).rowcount:
        db.execute(insert(cases).values(space=space, **values))
    surplus = select(_c.key).where(_c.space == space).order_by(_c.key.desc()).offset(MOST)
    remove(db, db.scalars(surplus).all())


def remove(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(cases).where(_c.key.in_(part)))


def latest(db: Connection, space: int, limit: int | None) -> Sequence[Row]:
    query = select(_c.key, _c.id, _c.asked, _c.reply, _c.data).where(_c.space == space)
    return db.execute(query.order_by(_c.key.desc()).limit(limit)).all()


def by_id(db: Connection, space: int, ids: Sequence[str]) -> dict[str, Row]:
    query = select(cases).where(_c.space == space)
    return {row.id: row for part in batches(ids) for row in db.execute(query.where(_c.id.in_(part)))}


def of_reply(db: Connection, reply: int) -> bool:
    return bool(db.scalar(select(exists().where(_c.reply == reply))))


def vectors(db: Connection, space: int) -> Sequence[Row]:
    return db.execute(select(_c.key, _c.id, _c.vector).where(_c.space == space).order_by(_c.key)).all()


def save_vector(db: Connection, key: int, data: str, vector: bytes) -> None:
    db.execute(update(cases).where(_c.key == key, _c.data == data).values(vector=vector))
