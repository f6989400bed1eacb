"""Correcting a memory, or one statement within it, without overwriting what another writer has changed."""

from fieldmem_core.memories import write
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import statements


def correct(space: SpaceHandle, id: str, revision: int, text: str, span: tuple[int, int] | None) -> None:
    """Put `text` in place of the memory's, or of that span of it, if the memory is still at `revision`."""
    if span is None:
        write.update(space, id, text, None, None, None, revision)
        return
    start, stop = span
    with space.read() as snapshot:
        old = snapshot.require(id)
        marks = [mark for mark in statements.marks(snapshot.db, snapshot.key) if mark.record == old.key]
    write.update(space, id, old.text[:start] + text + old.text[stop:], None, None, None, revision)

    # An update drops all pins and dismissals in the memory. They still hold, each where its sentence now is.
    growth = len(text) - (stop - start)
    with space.write(create=False) as tx:
        new = tx.find(id)
        if new and (new.key, new.revision) == (old.key, revision + 1):
            for mark in marks:
                place = mark.place + growth if mark.place >= stop else mark.place
                statements.set_mark(tx.db, tx.row, mark._replace(place=place))
