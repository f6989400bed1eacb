"""Rows of links, which say what each memory was made from."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from fieldmem_core.store.schema import links, records
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import AMONG, Precompiled


class LinkKind(StrEnum):
    """What the source of a link is to its target."""

    FED = "fed"
    """It was recalled for that reply or episode."""
    USED = "used"
    """That reply is known to rest on it. Such a link has a FED one beside it."""
    EVIDENCE = "evidence"
    """That reflection or skill rests on it."""
    WRITTEN_FROM = "seen"
    """The target was written from it and may give it away, so the target never outlives it."""
    COPY = "copy"
    """The target is a duplicate that was merged into it."""


class LinkRow(NamedTuple):
    source: int
    target: int
    kind: LinkKind


_c = links.c
_INSERT = Precompiled(insert(links))


def add(db: Connection, rows: Iterable[LinkRow]) -> None:
    _INSERT.for_each(db, [row._asdict() for row in rows])


def remove(db: Connection, kind: LinkKind, target: int) -> None:
    db.execute(delete(links).where(_c.target == target, _c.kind == kind))


def sources(db: Connection, targets: Sequence[int], kind: LinkKind) -> list[int]:
    """Oldest first."""
    query = select(_c.source).where(_c.target.in_(targets), _c.kind == kind)
    return list(db.scalars(query.distinct().order_by(_c.source)))


def targets(db: Connection, keys: Sequence[int], kind: LinkKind) -> set[int]:
    query = select(_c.target).where(_c.kind == kind)
    return {key for part in batches(keys) for key in db.scalars(query.where(_c.source.in_(part)))}


_WITH_EPISODE = Precompiled(
    select(_c.source)
    .join(records, records.c.key == _c.target)
    .where(_c.kind == LinkKind.WRITTEN_FROM.value, records.c.is_procedure, _c.source.in_(AMONG))
)


def with_episode(db: Connection, keys: Sequence[int]) -> list[int]:
    """Those of the messages that set the task of an episode."""
    return [key for (key,) in _WITH_EPISODE.rows_among(db, keys)]


def descendants(db: Connection, keys: Sequence[int], kinds: Sequence[LinkKind]) -> set[int]:
    """Whatever links of these kinds lead to, however indirectly."""
    found: set[int] = set()
    query = select(_c.target).where(_c.kind.in_(kinds))
    while keys:
        reached = {key for part in batches(keys) for key in db.scalars(query.where(_c.source.in_(part)))}
        keys = list(reached - found)
        found |= reached
    return found


def touching(db: Connection, key: int) -> list[LinkRow]:
    """The links from and to a record."""
    query = select(links).where((_c.source == key) | (_c.target == key))
    rows = db.execute(query.order_by(_c.kind, _c.source, _c.target))
    return [LinkRow(row.source, row.target, LinkKind(row.kind)) for row in rows]
