"""Checking, compacting and copying a store."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from fieldmem_core import config
from fieldmem_core.errors import InputError, StoreError
from fieldmem_core.runtime.embed_queue import Progress
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store import connect as opening
from fieldmem_core.store.sql import copy as copying
from fieldmem_core.store.sql.database import read_meta
from fieldmem_core.store.sql.sqlite import FILE, SQLite
from fieldmem_core.store.tables import outbox, records, spaces
from fieldmem_core.values.records import Checkup


def doctor(engine: Engine, progress: Progress | None) -> Checkup:
    if faults := engine.database.faults():  # writing to a damaged database could only do more harm
        return Checkup([], faults)
    repaired = []
    with engine.database.write() as db:
        unsound = outbox.requeue_unsound(db, int(read_meta(db).get("dimensions", 0)))
        for space, keys in unsound.items():
            records.reload(db, spaces.advance_key(db, space), keys)
    if unsound:
        repaired.append(
            f"Embedded {sum(map(len, unsound.values())):,} memories whose vectors were missing or torn."
        )
    for again in (False, True):  # its vectors can be counted only once none is owed
        if not _chroma_is_whole(engine):
            engine.chroma.restart()
            repaired.append("Rebuilt Chroma from SQL.")
            engine.flush(progress)
            break
        if not again:
            engine.flush(progress)
    engine.database.scrub()
    return Checkup(repaired, [])


def _chroma_is_whole(engine: Engine) -> bool:
    try:
        return engine.chroma.is_whole()
    except StoreError:
        return engine.chroma.is_whole()  # the failure has marked an embedded one; a server raises again


def compact(engine: Engine, progress: Progress | None) -> None:
    engine.chroma.restart()
    engine.send_to_chroma(progress)
    engine.database.vacuum()


def backup(engine: Engine, folder: Path) -> None:
    """The file gets its name last, so that a backup that exists is whole."""
    folder = folder.expanduser().resolve()
    try:
        if (folder / FILE).exists():
            raise InputError(f"There is already a store at {folder}. Choose another folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder))
        try:
            with closing(SQLite(scratch, create=True)) as target:
                copying.copy(engine.database, target)
            (scratch / FILE).replace(folder / FILE)
        finally:
            shutil.rmtree(scratch)
    except OSError as error:
        raise StoreError(f"Cannot write a backup to {folder}: {error.strerror}.") from error


def copy_to(engine: Engine, database: str) -> None:
    with closing(opening.database(config.resolve({"database": database, "create": True}))) as target:
        copying.copy(engine.database, target)
