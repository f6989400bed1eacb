"""Reading all of one space, for an export."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, select

from fieldmem_core.store.schema import links, records, revisions, turns
from fieldmem_core.store.tables.records import WHOLE, Row

_c = records.c


def whole_records(db: Connection, space: int, keys: Sequence[int]) -> Iterator[tuple[Row, list[Row], bool]]:
    """Each of these records in order, with its earlier versions, and whether a thread has seen it."""
    history = defaultdict(list)
    for row in db.execute(
        select(revisions).where(revisions.c.record.in_(keys)).order_by(revisions.c.revision)
    ):
        history[row.record].append(row)
    spoken = set(db.scalars(select(turns.c.record).where(turns.c.record.in_(keys))))
    for row in db.execute(WHOLE.where(_c.space == space, _c.key.in_(keys)).order_by(_c.key)).all():
        yield row, history[row.key], row.key in spoken


def links_from(db: Connection, keys: Sequence[int]) -> list[Any]:
    """Triples of kind, source and target."""
    plain = select(links.c.kind, links.c.source, links.c.target).where(links.c.source.in_(keys))
    followed = select(_c.superseded_by, _c.key, _c.successor).where(
        _c.key.in_(keys), _c.successor.is_not(None)
    )
    successors = [("superseded_by" if id else "merged_into", *pair) for id, *pair in db.execute(followed)]
    return sorted([*map(tuple, db.execute(plain)), *successors])
