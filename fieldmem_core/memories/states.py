"""A memory is live, archived, or merged into another, and only ever one of these.

Every change of that is here.
"""

from collections.abc import Sequence

from fieldmem_core.memories import provenance
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import links, records, windows
from fieldmem_core.store.tables.links import LinkKind, LinkRow
from fieldmem_core.store.tables.records import HIDDEN, Archived, RecordRow

_DEPENDS = (LinkKind.WRITTEN_FROM, LinkKind.USED)


def archive(tx: Transaction, memory: RecordRow, echoes: Sequence[RecordRow] = ()) -> None:
    """Hide a memory, with what was derived from it and with these replies, until it is restored."""
    restore(tx, memory)
    tx.change([memory], archived=Archived.BY_USER)
    windows.drop_summaries(tx.db, [memory.key])
    for echo in echoes:  # so that `unarchive` finds them
        provenance.add_sources(tx, echo, Sources(fed_by=[memory], relied_on=[memory]))
    derived = [row for source in (memory, *echoes) for row in provenance.derived_from(tx, source)]
    hide(tx, [*echoes, *derived], Archived.WITH_SOURCE)


def unarchive(space: SpaceHandle, id: str) -> None:
    with space.write() as tx:
        memory = tx.require(id)
        restore(tx, memory)
        windows.drop_summaries(tx.db, [memory.key])
        show_dependants(tx, memory)


def abandon(tx: Transaction, said: Sequence[RecordRow]) -> None:
    """Hide turns that their conversation has left behind, with what was derived from them."""
    leaving = [row for row in said if row.archived in (None, Archived.FADED)]
    for copy in records.predecessors(tx.db, [row.key for row in leaving]):
        if copy.archived is Archived.MERGED:  # it was said elsewhere too
            restore(tx, copy)
    tx.change(leaving, archived=Archived.ABANDONED)
    derived = links.descendants(tx.db, [row.key for row in leaving], [LinkKind.WRITTEN_FROM])
    hide(tx, list(tx.by_key(derived).values()), Archived.WITH_SOURCE)


def resume(tx: Transaction, said: Sequence[RecordRow]) -> None:
    returning = [row for row in said if row.archived is Archived.ABANDONED]
    tx.change(returning, archived=None)
    for row in returning:
        show_dependants(tx, row)


def hide(tx: Transaction, rows: Sequence[RecordRow], cause: Archived) -> None:
    """One that is archived already keeps its own cause."""
    for row in rows:
        if row.archived is None:
            tx.reach(row.space).change([row], archived=cause)
    windows.drop_summaries(tx.db, [row.key for row in rows])


def show_dependants(tx: Transaction, memory: RecordRow) -> None:
    """Bring back what was hidden with a memory, unless another of its sources is still hidden."""
    keys = links.descendants(tx.db, [memory.key], [LinkKind.COPY, *_DEPENDS])
    waiting = [row for row in tx.by_key(sorted(keys)).values() if row.archived is Archived.WITH_SOURCE]
    while free := [row for row in waiting if not _has_hidden_source(tx, row)]:
        for row in free:
            tx.reach(row.space).change([row], archived=None)
            waiting.remove(row)
        windows.drop_summaries(tx.db, [row.key for row in free])


def pin(space: SpaceHandle, id: str) -> None:
    """Keep a memory from fading or expiring. One that was archived on purpose stays archived."""
    with space.write() as tx:
        memory = tx.require(id)
        tx.change([memory], pinned=True)
        provenance.pass_on_expiry(tx, memory)
        if memory.archived not in HIDDEN:
            restore(tx, memory)


def unpin(space: SpaceHandle, id: str) -> None:
    with space.write() as tx:
        memory = tx.require(id)
        tx.change([memory], pinned=False)
        provenance.pass_on_expiry(tx, memory)


def restore(tx: Transaction, memory: RecordRow) -> None:
    """Make it live. This also undoes a merge."""
    tx.change([memory], archived=None)
    if memory.successor and not memory.superseded_by:
        tx.change([memory], successor=None)
        links.remove(tx.db, LinkKind.COPY, memory.key)


def merge(tx: Transaction, copies: Sequence[RecordRow], target: RecordRow) -> None:
    """Let one memory stand for its duplicates, and for what they superseded."""
    predecessors = records.predecessors(tx.db, [copy.key for copy in copies])
    tx.change([row for row in predecessors if row.superseded_by], successor=target.key)
    tx.change(copies, archived=Archived.MERGED, successor=target.key)
    links.add(tx.db, [LinkRow(target.key, copy.key, LinkKind.COPY) for copy in copies])


def _has_hidden_source(tx: Transaction, row: RecordRow) -> bool:
    keys = [key for kind in _DEPENDS for key in links.sources(tx.db, [row.key], kind)]
    return any(source.archived in HIDDEN for source in tx.by_key(keys).values())
