"""Checking, repairing and compacting a store."""

from fieldmem_core.errors import StoreError
from fieldmem_core.runtime.embed_queue import Progress
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.values.records import Checkup


def doctor(store: OpenStore, progress: Progress | None) -> Checkup:
    if faults := store.database.faults():  # writing to a damaged database could only do more harm
        return Checkup([], faults)
    repaired = []
    if unsound := store.requeue_unsound_vectors():
        repaired.append(f"Embedded {unsound:,} memories whose vectors were missing or torn.")
    is_whole = _chroma_is_whole(store)
    if is_whole:
        store.flush(progress)
        is_whole = _chroma_is_whole(store)  # its vectors can be counted only once none is owed
    if not is_whole:
        store.chroma.restart()
        store.flush(progress)
        repaired.append("Rebuilt Chroma from SQL.")
    store.database.scrub()
    return Checkup(repaired, [])


def compact(store: OpenStore, progress: Progress | None) -> None:
    store.chroma.restart()
    store.send_to_chroma(progress)
    store.database.vacuum()


def _chroma_is_whole(store: OpenStore) -> bool:
    try:
        return store.chroma.is_whole()
    except StoreError:
        return store.chroma.is_whole()  # the failure has marked an embedded one; a server raises again
