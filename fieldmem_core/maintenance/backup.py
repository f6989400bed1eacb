"""Copying a whole store, as it is at one moment, while others use it."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from fieldmem_core import config
from fieldmem_core.errors import InputError, StoreError
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.store import connect
from fieldmem_core.store.sql.copy import copy
from fieldmem_core.store.sql.sqlite import FILE, SQLite


def to_folder(store: OpenStore, folder: Path) -> None:
    """The file gets its name last, so that a backup that exists is whole."""
    folder = folder.expanduser().resolve()
    try:
        if (folder / FILE).exists():
            raise InputError(f"There is already a store at {folder}. Choose another folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=folder))
        try:
            with closing(SQLite(scratch, create=True)) as target:
                copy(store.database, target)
            (scratch / FILE).replace(folder / FILE)
        finally:
            shutil.rmtree(scratch)
    except OSError as error:
        raise StoreError(f"Cannot write a backup to {folder}: {error.strerror}.") from error


def to_database(store: OpenStore, url: str) -> None:
    with closing(connect.database(config.resolve({"database": url, "create": True}))) as target:
        copy(store.database, target)
