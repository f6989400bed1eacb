"""What only the map reads."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from fieldmem_core.store.schema import records
from fieldmem_core.store.sql.database import batches


class Opening(NamedTuple):
    id: str
    text: str


def openings(db: Connection, keys: Sequence[int], length: int) -> dict[int, Opening]:
    """Each record's id, and the start of its text."""
    query = select(records.c.key, records.c.id, func.substr(records.c.text, 1, length))
    rows = (row for part in batches(keys) for row in db.execute(query.where(records.c.key.in_(part))))
    return {key: Opening(id, text) for key, id, text in rows}
