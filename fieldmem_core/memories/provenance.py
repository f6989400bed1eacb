"""Keeping what was derived from a memory true to it."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from fieldmem_core.store.tables import records, spaces
from fieldmem_core.store.tables.records import Row
from fieldmem_core.store.tables.spaces import SpaceRow


def drop_reflections(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """A reflection does not outlive a change to what it was written from, or to a merged copy of that."""
    copies = records.descendants(db, keys, [records.COPY])
    remove(db, space, list(records.descendants(db, [*keys, *copies], [records.SEEN])))


def remove(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """Delete records, of which a transferred lesson lies in another space."""
    by_space = defaultdict(list)
    for row in records.by_key(db, keys).values():
        by_space[row.space].append(row.key)
    for key, own in by_space.items():
        row = space if key == space.key else spaces.advance_key(db, key)
        _close_chains(db, row, own)
        records.remove(db, row, own)


def supersede(db: Connection, space: SpaceRow, old: Row, key: int, id: str) -> None:
    records.change(db, space, [old.key], successor=key, superseded_by=id)
    drop_reflections(db, space, [old.key])


def _close_chains(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """Before these go: what they replaced is replaced by their own successors instead, or stands again."""
    doomed = records.by_key(db, keys)
    for row in records.predecessors(db, keys):
        last = doomed[row.successor]
        while last.successor in doomed:
            last = doomed[last.successor]
        records.change(db, space, [row.key], successor=last.successor, superseded_by=last.superseded_by)
