"""Correcting a memory, or one statement within it, without overwriting what another writer has changed."""

from fieldmem_core.memories import write
from fieldmem_core.runtime.space_handle import SpaceHandle


def correct(space: SpaceHandle, id: str, revision: int, text: str, span: tuple[int, int] | None) -> None:
    """Put `text` in place of the memory's, or of that span of it, if the memory is still at `revision`."""
    if span is None:
        write.update(space, id, text, None, None, None, revision)
        return
    start, stop = span
    with space.read() as snapshot:
        old = snapshot.require(id).text
    write.update(space, id, old[:start] + text + old[stop:], None, None, None, revision, same_from=stop)
