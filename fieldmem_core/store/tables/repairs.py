"""Rows of repairs: a question, and the links that feedback made from it to memories."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from fieldmem_core.store.schema import records, repair_links, repairs
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import spaces
from fieldmem_core.store.tables.spaces import SpaceRow

Row = Any

EXPAND, PRUNE, SPLIT, JOIN = "expand", "prune", "split", "join"
FAILED = "failed"  # it was in a set that was not enough
MOST = 5000  # repairs in a space; the oldest go

_c, _l = repairs.c, repair_links.c


class Link(NamedTuple):
    record: int
    revision: int
    action: str
    weight: float = 0
    """The share that an expansion gives, or the part of its share that a pruning leaves."""
    start: int = 0
    stop: int = 0
    """The passage that a split shows."""


def add(db: Connection, space: SpaceRow, values: Mapping[str, Any], links: Sequence[Link]) -> int:
    horizon = db.scalar(select(func.max(records.c.key))) or 0
    key = int(
        db.execute(
            insert(repairs).values({"space": space.key, "horizon": horizon, **values}).returning(_c.key)
        ).scalar_one()
    )
    if links:
        db.execute(insert(repair_links), [{"repair": key, **link._asdict()} for link in links])
    surplus = select(_c.key).where(_c.space == space.key).order_by(_c.key.desc()).offset(MOST)
    remove(db, space, db.scalars(surplus).all())
    return key


def remove(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(repairs).where(_c.space == space.key, _c.key.in_(part)))
    _changed(db, space)


def undo(db: Connection, space: SpaceRow, key: int) -> bool:
    _changed(db, space)
    return (
        db.execute(update(repairs).where(_c.space == space.key, _c.key == key).values(undone=True)).rowcount
        > 0
    )


def in_force(db: Connection, space: int) -> list[int]:
    query = select(_c.key).where(_c.space == space, ~_c.undone, _c.vector.is_not(None))
    return list(db.scalars(query.order_by(_c.key)))


def by_key(db: Connection, keys: Sequence[int]) -> list[Row]:
    query = select(repairs).order_by(_c.key)
    return [row for part in batches(keys) for row in db.execute(query.where(_c.key.in_(part)))]


def latest(db: Connection, space: int, limit: int | None) -> Sequence[Row]:
    columns = (column for column in _c if column.name != "vector")
    return db.execute(select(*columns).where(_c.space == space).order_by(_c.key.desc()).limit(limit)).all()


def links_of(db: Connection, keys: Sequence[int]) -> dict[int, list[tuple[Link, str]]]:
    """By repair, each link with its memory's id."""
    query = select(_l.repair, records.c.id, *(_l[name] for name in Link._fields)).join(records)
    found = defaultdict(list)
    for part in batches(keys):
        for repair, id, *link in db.execute(query.where(_l.repair.in_(part)).order_by(_l.record, _l.action)):
            found[repair].append((Link(*link), id))
    return found


def unembedded(db: Connection, limit: int) -> Sequence[Row]:
    return db.execute(select(_c.key, _c.space, _c.topic).where(_c.vector.is_(None)).limit(limit)).all()


def save_vector(db: Connection, row: Row, vector: bytes) -> None:
    if db.execute(update(repairs).where(_c.key == row.key).values(vector=vector)).rowcount:
        _changed(db, spaces.advance_key(db, row.space))


def _changed(db: Connection, space: SpaceRow) -> None:
    spaces.change(db, space.key, repaired=space.version)
