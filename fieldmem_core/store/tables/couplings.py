"""Rows of couplings."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from fieldmem_core.store.schema import couplings, spaces
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts


class Source(NamedTuple):
    """A space that flows into another."""

    key: int
    name: str
    trust: float
    delay: int
    """In microseconds; 0 lets everything flow at once."""
    since: int
    """When the two were coupled."""


_c = couplings.c
_SOURCES = Precompiled(
    select(spaces.c.key, texts.of(spaces.c.body), _c.trust, _c.delay, _c.since, spaces.c.version)
    .join(spaces, spaces.c.key == _c.source)
    .where(_c.target == bindparam("target"))
    .order_by(_c.source)
)


def sources(db: Connection, target: int) -> dict[Source, int]:
    """Each with its space's version."""
    rows = _SOURCES.rows(db, target=target)
    return {Source(key, texts.unpack(name, 1)[0], *terms): version for key, name, *terms, version in rows}


def targets(db: Connection, source: int) -> list[str]:
    """The names of the spaces that it flows into."""
    query = select(texts.of(spaces.c.body)).select_from(couplings).join(spaces, spaces.c.key == _c.target)
    return sorted(texts.unpack(body, 1)[0] for body in db.scalars(query.where(_c.source == source)))


def add(db: Connection, source: int, target: int, trust: float, delay: int, since: int) -> None:
    db.execute(insert(couplings).values(source=source, target=target, trust=trust, delay=delay, since=since))


def remove(db: Connection, source: int, target: int) -> bool:
    return db.execute(delete(couplings).where(_c.source == source, _c.target == target)).rowcount > 0
