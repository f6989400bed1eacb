"""What the map and a memory's links read."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, select

from fieldmem_core.store.schema import links, records, vectors
from fieldmem_core.store.sql.database import batches
from fieldmem_core.values.arrays import Floats


def openings(db: Connection, keys: Sequence[int], length: int) -> dict[int, tuple[str, str]]:
    """Each record's id, and the start of its text."""
    query = select(records.c.key, records.c.id, func.substr(records.c.text, 1, length))
    rows = (row for part in batches(keys) for row in db.execute(query.where(records.c.key.in_(part))))
    return {key: (id, text) for key, id, text in rows}


def first_vectors(db: Connection, keys: Sequence[int], dimensions: int) -> Floats:
    """The vector of each record's first chunk; zeros where it has none."""
    found, row_of = np.zeros((len(keys), dimensions), np.float32), {key: n for n, key in enumerate(keys)}
    for part in batches(keys):
        for row in db.execute(select(vectors).where(vectors.c.record.in_(part))):
            found[row_of[row.record]] = np.frombuffer(row.data, "<f4", dimensions)
    return found


def linked(db: Connection, key: int) -> list[tuple[str, bool, int]]:
    """A record's stored links: the kind, whether it is the source, and the key at the other end."""
    query = select(links).where((links.c.source == key) | (links.c.target == key))
    return [
        (row.kind, row.source == key, row.target if row.source == key else row.source)
        for row in db.execute(query.order_by(links.c.kind, links.c.source, links.c.target))
    ]
