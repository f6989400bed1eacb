"""All that fieldmem knows about embedded Chroma, which survives neither sharing nor crashes.

* It is touched only under a file lock, and reopened when another process has written: a stale client
  corrupts the index.
* A marker file brackets whatever may write, opening included. No read proves an index healthy, so a
  marker left behind means a new folder, filled from SQL, and the old one is never opened again.
* A child forked after Chroma was used would hang in it, so there it is off limits.

It holds opaque ids and vectors, never text.
"""

import math
import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from fieldmem_core.arrays import Floats
from fieldmem_core.errors import BusyError, FieldMemError, StoreError
from fieldmem_core.store import outbox
from fieldmem_core.store.database import WAIT_SECONDS, Database, batches, read_meta

_BATCH = 1000


@dataclass
class _Client:
    client: Any
    collection: Any
    folder: Path
    stamp: str


# Chroma shares one system among all clients of a folder in a process, so we must share the client.
_clients: dict[Path, _Client] = {}
_used_by: int | None = None


class Chroma:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._root = database.folder / "chroma"
        self._marker = database.folder / "chroma.writing"
        self._sending = threading.Lock()  # a long flush must not time out behind this process's own worker

    @property
    def usable(self) -> bool:
        return _used_by in (None, os.getpid())

    def send_batch(self) -> int:
        """Carry out one batch of the outbox. Returns its size: 0 when Chroma is up to date."""
        if not self.usable:
            return 0
        with self._sending, self._locked(WAIT_SECONDS):
            folder = self._sound_folder() or self._new_folder()
            with self._database.read() as db:
                rows = outbox.for_chroma(db, _BATCH)
                dimensions = int(read_meta(db).get("dimensions", 0))
            if not rows:
                return 0
            with self._marked():
                held = self._client(folder)
                if rows[0].step == outbox.DROP:
                    held.collection.delete(where={"record": {"$in": [row.record for row in rows]}})
                else:
                    _put(held, rows, dimensions)
                held.stamp = uuid.uuid4().hex
                (folder / "stamp").write_text(held.stamp)
            with self._database.write() as db:
                outbox.finish(db, [row.key for row in rows])
            return len(rows)

    def nearest(self, spaces: list[int], query: Floats, count: int, size: int) -> list[int] | None:
        """Keys of the records nearest to `query`, or None if Chroma cannot answer right now.

        `size` is the number of records searched. Keys of other spaces may be among the result.
        """
        if not self.usable:
            return None
        try:
            with self._locked(0.05):
                folder = self._sound_folder()
                if folder is None:
                    return None
                held = self._current(folder)
                if held is None:
                    with self._marked():
                        held = self._client(folder)
                # Chroma's filter takes time in proportion to the collection. Asking for more is far quicker.
                spread = math.ceil(held.collection.count() / size)
                wanted, where = (
                    (count * max(spread, 1), None) if spread <= 8 else (count, {"space": {"$in": spaces}})
                )
                found = held.collection.query(query[None], n_results=wanted, where=where, include=[])
                return [int(id.partition(":")[0]) for id in found["ids"][0]]
        except BusyError:
            return None

    def close(self) -> None:
        if self.usable and self._root in _clients:
            with self._locked(WAIT_SECONDS):
                self._release()

    def _sound_folder(self) -> Path | None:
        with self._database.read() as db:
            name = read_meta(db).get("chroma")
        if name is None or self._marker.exists():
            return None
        folder = self._root / name
        stamp = folder / "stamp"
        # An empty stamp: the folder is new, and Chroma has yet to make its files.
        whole = stamp.exists() and (not stamp.read_text() or (folder / "chroma.sqlite3").exists())
        return folder if whole else None

    def _new_folder(self) -> Path:
        self._release()
        with self._marked():
            with self._database.write() as db:
                folder = self._root / outbox.restart_chroma(db)
            if self._root.exists():
                shutil.rmtree(self._root)
            self._root.mkdir(mode=0o700)
            folder.mkdir(mode=0o700)
            (folder / "stamp").touch()
        return folder

    def _current(self, folder: Path) -> _Client | None:
        held = _clients.get(self._root)
        return (
            held if held and (held.folder, held.stamp) == (folder, (folder / "stamp").read_text()) else None
        )

    def _client(self, folder: Path) -> _Client:
        global _used_by
        if held := self._current(folder):
            return held
        self._release()
        import chromadb

        _used_by = os.getpid()
        client = chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))
        collection = client.get_or_create_collection(
            "memories", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
        _clients[self._root] = _Client(client, collection, folder, (folder / "stamp").read_text())
        return _clients[self._root]

    def _release(self) -> None:
        if held := _clients.pop(self._root, None):
            held.client.close()

    @contextmanager
    def _marked(self) -> Iterator[None]:
        """The marker stays if the body does not finish, for whatever reason."""
        self._marker.touch(0o600)
        yield
        self._marker.unlink()

    @contextmanager
    def _locked(self, seconds: float) -> Iterator[None]:
        try:
            with FileLock(self._database.folder / "chroma.lock", timeout=seconds, mode=0o600):
                try:
                    yield
                except FieldMemError:
                    raise
                except Exception:
                    self._marker.touch(0o600)
                    raise
        except Timeout as error:
            raise BusyError("Another process is writing to Chroma. Try again.") from error
        except FieldMemError:
            raise
        except Exception as error:
            raise StoreError(
                f"Chroma failed, and will be rebuilt from SQL; nothing is lost: {error}"
            ) from error


def _put(held: _Client, rows: Sequence[Any], dimensions: int) -> None:
    entries = [
        (f"{row.record}:{chunk}", vector, {"space": row.space, "record": row.record})
        for row in rows
        for chunk, vector in enumerate(np.frombuffer(row.data, "<f4").reshape(-1, dimensions))
    ]
    for part in batches(entries, held.client.get_max_batch_size()):
        ids, embeddings, metadatas = zip(*part, strict=True)
        held.collection.upsert(list(ids), np.array(embeddings), list(metadatas))
