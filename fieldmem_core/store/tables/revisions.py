"""Rows of revisions: what records said before they were updated."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from fieldmem_core.store.schema import revisions
from fieldmem_core.store.sql.database import batches


class RevisionRow(NamedTuple):
    revision: int
    text: str
    metadata: str
    replaced: int


_c = revisions.c


def add(db: Connection, record: int, rows: Sequence[RevisionRow]) -> None:
    if rows:
        db.execute(insert(revisions), [{"record": record, **row._asdict()} for row in rows])


def of_records(db: Connection, keys: Sequence[int]) -> defaultdict[int, list[RevisionRow]]:
    """Oldest first."""
    found = defaultdict(list)
    query = select(_c.record, *(_c[name] for name in RevisionRow._fields)).order_by(_c.revision)
    for part in batches(keys):
        for record, *values in db.execute(query.where(_c.record.in_(part))):
            found[record].append(RevisionRow(*values))
    return found
