"""Embedded Chroma, which survives neither sharing nor crashes.

* It is touched only under a file lock, and reopened when another process has written: a stale client
  corrupts the index.
* A marker file brackets whatever may write, opening included, and a stamp lists the files as we left them.
  No read proves an index healthy, so a leftover marker or a changed file means a new folder.
* A child forked after Chroma was used would hang in it, so there it is off limits.
"""

import ctypes
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fieldmem_core.errors import FieldMemError, StoreError
from fieldmem_core.store.chroma.base import CONFIGURATION, Chroma
from fieldmem_core.store.sql.database import WAIT_SECONDS, Database
from fieldmem_core.store.sql.file_locks import file_lock


@dataclass
class _Client:
    client: Any
    collection: Any
    folder: Path
    stamp: str


# Chroma shares one system among all clients of a folder in a process, so we must share the client.
_clients: dict[Path, _Client] = {}
_used_by: int | None = None


class ChromaFolder(Chroma):
    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database)
        self._root, self._marker = folder / "chroma", folder / "chroma.writing"
        if not self.usable:
            for held in _clients.values():  # even freeing one would hang, as the program ends
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(held))

    @property
    def usable(self) -> bool:
        return _used_by in (None, os.getpid())

    def close(self) -> None:
        if self.usable and self._root in _clients:
            with self._alone(WAIT_SECONDS):
                self._release()

    def _is_sound(self, name: str) -> bool:
        stamp = self._root / name / "stamp"
        return (
            not self._marker.exists()
            and stamp.exists()
            and stamp.read_bytes() == _files(stamp.parent).encode()
        )

    def _replace(self, before: Sequence[str], name: str) -> None:
        if self.usable:
            self._release()
        with self._marked(self._root / name):
            if self._root.exists():
                shutil.rmtree(self._root)
            self._root.mkdir(mode=0o700)
            (self._root / name).mkdir(mode=0o700)

    @contextmanager
    def _collection(self, name: str, *, writing: bool) -> Iterator[Any]:
        folder, held = self._root / name, _clients.get(self._root)
        current = held and (held.folder, held.stamp) == (folder, (folder / "stamp").read_text())
        if held and current and not writing:
            yield held.collection
            return
        with self._marked(folder):
            held = held if held and current else self._open(folder)
            yield held.collection
        held.stamp = (folder / "stamp").read_text()

    def _open(self, folder: Path) -> _Client:
        global _used_by
        self._release()
        import chromadb

        _used_by = os.getpid()
        client = chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))
        try:
            collection = client.get_or_create_collection("memories", **CONFIGURATION)
        except BaseException:
            client.close()  # type: ignore[attr-defined]
            raise
        return _clients.setdefault(self._root, _Client(client, collection, folder, ""))

    def _release(self) -> None:
        if held := _clients.pop(self._root, None):
            held.client.close()

    @contextmanager
    def _marked(self, folder: Path) -> Iterator[None]:
        """The marker stays if the body does not finish, for whatever reason."""
        self._marker.touch(0o600)
        yield
        (folder / "stamp").touch()
        for path in folder.rglob("*"):
            path.chmod(0o700 if path.is_dir() else 0o600)
        (folder / "stamp").write_text(_files(folder))
        self._marker.unlink()

    def _reading(self) -> AbstractContextManager[None]:
        return self._alone(0.05)

    @contextmanager
    def _alone(self, seconds: float) -> Iterator[None]:
        try:
            self._root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with file_lock(self._root.with_suffix(".lock"), seconds):
                try:
                    yield
                except FieldMemError:
                    raise
                except Exception:
                    self._marker.touch(0o600)
                    raise
        except FieldMemError:
            raise
        except Exception as error:
            raise StoreError(
                f"Chroma failed, and will be rebuilt from SQL; nothing is lost: {error}"
            ) from error


def _files(folder: Path) -> str:
    found = {str(path.relative_to(folder)): path.stat() for path in folder.rglob("*") if path.is_file()}
    return json.dumps(
        {name: [s.st_size, s.st_mtime_ns] for name, s in sorted(found.items()) if name != "stamp"}
    )
