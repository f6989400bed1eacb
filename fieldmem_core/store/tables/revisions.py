"""Rows of revisions: what records said before they were updated."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from fieldmem_core.store.schema import revisions
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import texts


class RevisionRow(NamedTuple):
    revision: int
    text: str
    metadata: str
    replaced: int


_c = revisions.c


def add(db: Connection, record: int, rows: Sequence[RevisionRow]) -> None:
    for row in rows:
        body = texts.put(db, row.text, row.metadata)
        db.execute(
            insert(revisions).values(record=record, revision=row.revision, replaced=row.replaced, body=body)
        )


def replace(db: Connection, record: int, rows: Sequence[RevisionRow]) -> None:
    """Make these the record's whole history."""
    db.execute(delete(revisions).where(_c.record == record))
    add(db, record, rows)


def of_records(db: Connection, keys: Sequence[int]) -> defaultdict[int, list[RevisionRow]]:
    """Oldest first."""
    found = defaultdict(list)
    query = select(_c.record, _c.revision, _c.replaced, texts.of(_c.body)).order_by(_c.revision)
    for part in batches(keys):
        for record, revision, replaced, body in db.execute(query.where(_c.record.in_(part))):
            text, metadata = texts.unpack(body, 2)
            found[record].append(RevisionRow(revision, text, metadata, replaced))
    return found
