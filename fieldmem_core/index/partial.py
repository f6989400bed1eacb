"""An index of a part of a space, which loads in a time that hardly depends on the space's size."""

from collections.abc import Collection

from sqlalchemy import Connection

from fieldmem_core.index.space_index import Room, SpaceIndex
from fieldmem_core.store.tables import changes, statements
from fieldmem_core.store.tables.spaces import SpaceRow

_NO_VECTORS = Room(chroma_is_apart=True)


def load(
    db: Connection, space: SpaceRow, dimensions: int, records: Collection[int], stated: Collection[int]
) -> SpaceIndex:
    """Of these records, and of the statements with the keys `stated` and their records.

    It holds no vectors and cannot catch up, so it serves one look and no recall.
    """
    rows = sorted(statements.by_key(db, stated).values())
    keys = {*records, *(row.record for row in rows), *(row.question for row in rows if row.question)}
    index = SpaceIndex(space.key, _NO_VECTORS, expected=len(keys))
    index.expect_vectors(dimensions)
    if keys:
        index.apply(changes.of_records(db, sorted(keys)), 0)
    index.statements.load(db, space, rows, index.slots, index["at"])
    index.settle()
    return index
