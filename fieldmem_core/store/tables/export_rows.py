"""What only an export reads."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from fieldmem_core.store.schema import links, records, turns

_c = records.c


def seen_by_threads(db: Connection, keys: Sequence[int]) -> set[int]:
    """Those of the records that a thread has seen as messages."""
    return set(db.scalars(select(turns.c.record).where(turns.c.record.in_(keys))))


def links_from(db: Connection, keys: Sequence[int]) -> list[tuple[str, int, int]]:
    """Triples of kind, source and target. A record's successor counts as a link."""
    found = [
        (row.kind, row.source, row.target)
        for row in db.execute(select(links).where(links.c.source.in_(keys)))
    ]
    followed = select(_c.key, _c.successor, _c.superseded).where(_c.key.in_(keys), _c.successor.is_not(None))
    for row in db.execute(followed):
        found.append(("superseded_by" if row.superseded else "merged_into", row.key, row.successor))
    return sorted(found)
