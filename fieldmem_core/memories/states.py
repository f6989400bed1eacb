"""A memory is live, archived, or merged into another, and only ever one of these.

Every change of that is here.
"""

from collections.abc import Sequence

from fieldmem_core.memories import provenance
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import links, records, windows
from fieldmem_core.store.tables.links import LinkKind, LinkRow
from fieldmem_core.store.tables.records import Archived, RecordRow


def set_archived(space: SpaceHandle, id: str, archived: bool) -> None:
    with space.write(reaching=True) as tx:
        memory = tx.require(id)
        restore(tx, memory)
        windows.drop_summaries(tx.db, [memory.key])
        if archived:
            tx.change([memory], archived=Archived.BY_USER)
            provenance.drop_derived(tx, memory)


def pin(space: SpaceHandle, id: str) -> None:
    """Keep a memory from fading or expiring. One that the user archived stays archived."""
    with space.write() as tx:
        memory = tx.require(id)
        tx.change([memory], pinned=True, expires=None)
        if memory.archived is not Archived.BY_USER:
            restore(tx, memory)


def unpin(space: SpaceHandle, id: str) -> None:
    with space.write() as tx:
        tx.change([tx.require(id)], pinned=False)


def restore(tx: Transaction, memory: RecordRow) -> None:
    """Make it live. This also undoes a merge."""
    tx.change([memory], archived=None)
    if memory.successor and not memory.superseded_by:
        tx.change([memory], successor=None)
        links.remove(tx.db, LinkKind.COPY, memory.key)


def merge(tx: Transaction, copies: Sequence[RecordRow], target: RecordRow) -> None:
    """Let one memory stand for its duplicates, and for what they superseded."""
    predecessors = records.predecessors(tx.db, [copy.key for copy in copies])
    tx.change(
        [row for row in predecessors if row.superseded_by], successor=target.key, superseded_by=target.id
    )
    tx.change(copies, archived=Archived.MERGED, successor=target.key)
    links.add(tx.db, [LinkRow(target.key, copy.key, LinkKind.COPY) for copy in copies])
