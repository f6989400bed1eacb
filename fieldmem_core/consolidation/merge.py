"""Merging duplicates, and noting statements that plainly replace others."""

from datetime import datetime

from fieldmem_core.consolidation import duplicates
from fieldmem_core.memories import provenance, states
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import records


def merge(space: SpaceHandle, now: datetime) -> tuple[int, int]:
    """Returns how many memories were merged into others, and how many were superseded."""
    with space.read(now) as snapshot:
        rows = records.in_force(snapshot.db, snapshot.key, snapshot.now)
    groups = duplicates.same((row for row in rows if not row.pinned and row.expires is None), snapshot.zone)
    copies = {row.key for group in groups for row in group[:-1]}
    pairs = duplicates.replaced(row for row in rows if row.key not in copies)
    if not groups and not pairs:
        return 0, 0
    with space.write(create=False) as tx:
        groups = [group for group in groups if tx.unchanged(group)]
        pairs = [pair for pair in pairs if tx.unchanged(pair)]
        for group in groups:
            *older, newest = group
            states.merge(tx, older, newest)
            tx.change([newest], importance=max(row.importance for row in group))
        for old, new in pairs:
            provenance.supersede(tx, old, new)
    return sum(len(group) - 1 for group in groups), len(pairs)
