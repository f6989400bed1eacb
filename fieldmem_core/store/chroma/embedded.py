"""Chroma inside this process, with its index in the store's folder.

Embedded Chroma is not made to be shared between processes or to survive a crash, so this module guards it:

* Chroma is touched only under a file lock. It is reopened when another process has written, because a
  client that has missed a write corrupts the index.
* A marker file exists while Chroma may be writing, which includes opening it. Afterwards a stamp file lists
  the size and time of each of its files. No read can prove an index healthy, so after a leftover marker or
  a changed file the index is rebuilt in a new folder.
* A child forked after Chroma was used would hang in it, so such a child never calls it.
* Chroma closes its database in the background, so closing a client includes waiting for that.
* A new index's files hold freed memory of the process, which `blank_files` clears.
"""

import ctypes
import json
import logging
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fieldmem_core.errors import FieldMemError, StoreError
from fieldmem_core.store.chroma import blank_files
from fieldmem_core.store.chroma.base import CONFIGURATION, Chroma, isolated_settings
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.sql.file_locks import file_lock
from fieldmem_core.store.sql.waiting import WAIT_SECONDS

log = logging.getLogger("fieldmem")

_STAMP_FILE = "stamp"
_DATABASE_FILE = "chroma.sqlite3"  # Chroma chooses this name

_READ_WAIT_SECONDS = 0.05  # for the lock; after that a recall searches without Chroma
_CLOSE_WAIT_SECONDS = 5  # closing takes milliseconds, even on a busy machine
_CLOSE_POLL_SECONDS = 0.001


@dataclass
class _OpenIndex:
    client: Any
    collection: Any
    folder: Path
    database_file: os.stat_result
    """Identifies Chroma's database, even after another process has removed the folder."""
    stamp: str = ""
    """The stamp as this process last wrote it."""

    def is_current(self, folder: Path) -> bool:
        """Whether this is the index in `folder`, and no other process has written to it since we did."""
        return self.folder == folder and self.stamp == (folder / _STAMP_FILE).read_text()


# Chroma shares its state among a process's clients of one folder, and reloads it only when the last has
# closed. So all handles on a store share one client, kept here by the store's `chroma` folder.
_open_indexes: dict[Path, _OpenIndex] = {}
# The process that has used Chroma, if any. A forked child inherits its parent's id here.
_chroma_pid: int | None = None


class ChromaFolder(Chroma):
    """Keeps the index in `chroma/NAME` under the store's folder, with the lock and the marker beside it."""

    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database)
        self._root = folder / "chroma"
        self._lock_file = folder / "chroma.lock"
        self._marker = folder / "chroma.writing"
        if not self.usable:
            _leak_inherited_indexes()

    @property
    def usable(self) -> bool:
        return _chroma_pid in (None, os.getpid())

    def close(self) -> None:
        if self.usable and self._root in _open_indexes:
            with self._alone(WAIT_SECONDS):
                self._close_index()

    def _is_sound(self, name: str) -> bool:
        folder = self._root / name
        stamp = folder / _STAMP_FILE
        if self._marker.exists() or not stamp.exists():
            return False
        # Compared as bytes, because a damaged stamp may not decode.
        return stamp.read_bytes() == _list_files(folder).encode()

    def _replace(self, before: Sequence[str], name: str) -> None:
        if self.usable:
            self._close_index()
        folder = self._root / name
        with self._marked_as_writing(folder):
            if self._root.exists():
                shutil.rmtree(self._root)
            self._root.mkdir(mode=0o700)
            folder.mkdir(mode=0o700)

    @contextmanager
    def _collection(self, name: str, *, writing: bool) -> Iterator[Any]:
        folder = self._root / name
        index = _open_indexes.get(self._root)
        if index and not index.is_current(folder):
            index = None
        if index and not writing:
            yield index.collection
            return
        with self._marked_as_writing(folder):
            if index is None:
                self._close_index()
                index = _open_index(folder)
                _open_indexes[self._root] = index
            yield index.collection
        index.stamp = (folder / _STAMP_FILE).read_text()

    def _close_index(self) -> None:
        if index := _open_indexes.pop(self._root, None):
            index.client.close()
            _wait_until_closed(index.database_file)

    @contextmanager
    def _marked_as_writing(self, folder: Path) -> Iterator[None]:
        """Set the marker, run the body, and stamp `folder`. The marker stays if the body does not finish."""
        self._marker.touch(0o600)
        yield
        blank_files.clear(folder)
        stamp = folder / _STAMP_FILE
        stamp.touch()
        for path in folder.rglob("*"):  # Chroma leaves the permissions to the umask
            path.chmod(0o700 if path.is_dir() else 0o600)
        stamp.write_text(_list_files(folder))
        self._marker.unlink()

    def _reading(self) -> AbstractContextManager[None]:
        return self._alone(_READ_WAIT_SECONDS)

    @contextmanager
    def _alone(self, seconds: float) -> Iterator[None]:
        with _as_store_errors():
            self._root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with file_lock(self._lock_file, seconds), self._marked_on_failure():
                yield

    @contextmanager
    def _marked_on_failure(self) -> Iterator[None]:
        """Have the index rebuilt after any error from Chroma, even in a read."""
        try:
            yield
        except FieldMemError:
            raise
        except Exception:
            self._marker.touch(0o600)
            raise


@contextmanager
def _as_store_errors() -> Iterator[None]:
    try:
        yield
    except FieldMemError:
        raise
    except Exception as error:
        raise StoreError(f"Chroma failed, and will be rebuilt from SQL; nothing is lost: {error}") from error


def _open_index(folder: Path) -> _OpenIndex:
    global _chroma_pid
    import chromadb

    _chroma_pid = os.getpid()
    database_file = folder / _DATABASE_FILE
    client: Any = None
    try:
        client = chromadb.PersistentClient(folder, isolated_settings())
        collection = client.get_or_create_collection("memories", **CONFIGURATION)
        return _OpenIndex(client, collection, folder, database_file.stat())
    except BaseException:
        if client is not None:
            client.close()
        with suppress(OSError):  # Chroma may have failed before it made the file
            _wait_until_closed(database_file.stat())
        raise


def _wait_until_closed(database_file: os.stat_result) -> None:
    """Wait until a client that was just closed has let go of its database.

    Closing a client only drops Chroma's Rust object, and with it a pool of sqlx connections. Each connection
    belongs to a detached thread, which closes the file when it next runs. Chroma offers no way to join those
    threads, so we watch the process's file descriptors.
    """
    deadline = time.monotonic() + _CLOSE_WAIT_SECONDS
    while _is_open_in_this_process(database_file):
        if time.monotonic() > deadline:
            log.warning("%s is still open after closing Chroma. Does this program open it?", _DATABASE_FILE)
            return
        time.sleep(_CLOSE_POLL_SECONDS)


def _is_open_in_this_process(file: os.stat_result) -> bool:
    """False where a process cannot list its descriptors, as on Windows."""
    try:
        descriptors = [int(entry.name) for entry in Path("/dev/fd").iterdir()]
    except OSError:
        return False
    for descriptor in descriptors:
        with suppress(OSError):  # it was closed after it was listed
            if os.path.samestat(os.fstat(descriptor), file):
                return True
    return False


def _leak_inherited_indexes() -> None:
    """Keep a forked child from ever freeing its parent's clients, which would hang it as it exits."""
    for index in _open_indexes.values():
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(index))


def _list_files(folder: Path) -> str:
    """The text of a stamp: the size and the time of the last change of each of Chroma's files."""
    files = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if path.is_file() and name != _STAMP_FILE:
            status = path.stat()
            files[name] = [status.st_size, status.st_mtime_ns]
    return json.dumps(files, sort_keys=True)
