"""Chroma holds opaque ids and vectors, never text, and is filled from the outbox. SQL can fill it anew."""

import logging
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store.sql.database import Database, batches, read_meta, write_meta
from fieldmem_core.store.sql.waiting import WAIT_SECONDS
from fieldmem_core.store.tables import outbox
from fieldmem_core.store.tables.outbox import OwedToChroma, Step
from fieldmem_core.values.arrays import Floats, to_matrix

log = logging.getLogger("fieldmem")

CONFIGURATION: Any = {"configuration": {"hnsw": {"space": "cosine"}}, "embedding_function": None}

_MOST_SPREAD = 8  # times more vectors in the collection than in the searched spaces
_BATCH = 1000  # records; also well under the most vectors that Chroma takes at once


def isolated_settings() -> Any:
    """Chroma would read ./.env and CHROMA_* variables, which could turn an embedded store into a client."""
    from chromadb.config import Settings

    defaults = {
        name: field.get_default(call_default_factory=True) for name, field in Settings.model_fields.items()
    }
    defaults["anonymized_telemetry"] = False
    return Settings.model_construct(**defaults)


class Chroma(ABC):
    """An index has a name, which SQL records. One that is not sound is replaced, and never opened."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sending = threading.Lock()  # a long flush must not time out behind this process's own worker

    @property
    def usable(self) -> bool:
        return True

    def send_batch(self) -> int:
        """Carry out one batch of the outbox. Returns its size: 0 when Chroma is up to date."""
        if not self.usable:
            return 0
        with self._sending, self._alone(WAIT_SECONDS):
            name = self._sound_name() or self._restart()
            with self._database.read() as db:
                # Drops go first, since they concern older vectors than any put.
                drops = outbox.for_chroma(db, Step.DROP, _BATCH)
                rows = drops or outbox.for_chroma(db, Step.PUT, _BATCH)
                dimensions = int(read_meta(db).get("dimensions", 0))
            if not rows:
                return 0
            with self._collection(name, writing=True) as collection:
                if drops:
                    collection.delete(where={"record": {"$in": [row.record for row in rows]}})
                else:
                    _put(collection, rows, dimensions)
            with self._database.write([], durable=False) as db:
                outbox.finish(db, [row.key for row in rows])
            return len(rows)

    def nearest(self, spaces: list[int], query: Floats, count: int, size: int) -> list[int] | None:
        """Keys of the records nearest to `query`, or None if Chroma cannot answer right now.

        `size` is the number of records searched. Keys of other spaces may be among the result.
        """
        if not self.usable:
            return None
        try:
            with self._reading():
                if (name := self._sound_name()) is None:
                    return None
                with self._collection(name, writing=False) as collection:
                    # Chroma's filter takes time in proportion to the collection. Asking for more is quicker.
                    spread = math.ceil(collection.count() / size)
                    wanted = count * max(spread, 1)
                    where = None
                    if spread > _MOST_SPREAD:
                        wanted = count
                        where = {"space": {"$in": spaces}}
                    found = collection.query(query[None], n_results=wanted, where=where, include=[])
        except BusyError:
            return None
        except StoreError as error:
            log.warning("Searching without Chroma. %s", error)
            return None
        return [int(id.partition(":")[0]) for id in found["ids"][0]]

    def is_whole(self) -> bool:
        """Whether it is sound and, as far as nothing is owed to it, holds as many vectors as SQL."""
        with self._sending, self._alone(WAIT_SECONDS):
            name = self._sound_name()
            with self._database.read() as db:
                meta = read_meta(db)
                owed = outbox.backlog(db)
                expected = outbox.chunk_count(db, int(meta.get("dimensions", 1)))
            if name is None:
                return "chroma" not in meta
            if owed[Step.PUT] or owed[Step.DROP] or not self.usable:
                return True
            with self._collection(name, writing=False) as collection:
                return bool(collection.count() == expected)

    def restart(self) -> None:
        """Remove the index, with the bytes of deleted vectors that it keeps, and start an empty one."""
        with self._sending, self._alone(WAIT_SECONDS):
            self._restart()

    @abstractmethod
    def close(self) -> None: ...

    def _sound_name(self) -> str | None:
        with self._database.read() as db:
            name = read_meta(db).get("chroma")
        return name if name and self._is_sound(name) else None

    def _restart(self) -> str:
        with self._database.write([]) as db:
            name = outbox.restart_chroma(db)
            before = read_meta(db)["chroma_before"].split()
        self._replace(before, name)
        with self._database.write([]) as db:
            write_meta(db, chroma_before=None)
        return name

    @abstractmethod
    def _is_sound(self, name: str) -> bool: ...

    @abstractmethod
    def _replace(self, before: Sequence[str], name: str) -> None: ...

    @abstractmethod
    def _collection(self, name: str, *, writing: bool) -> AbstractContextManager[Any]: ...

    @abstractmethod
    def _alone(self, seconds: float) -> AbstractContextManager[None]:
        """Keeps other writers out, and turns Chroma's errors into ours."""

    @abstractmethod
    def _reading(self) -> AbstractContextManager[None]: ...


def _put(collection: Any, rows: Sequence[OwedToChroma], dimensions: int) -> None:
    entries = [
        (f"{row.record}:{chunk}", vector, {"space": row.space, "record": row.record})
        for row in rows
        if row.data  # else it was forgotten while the index was being started
        for chunk, vector in enumerate(to_matrix(row.data, dimensions))
    ]
    for part in batches(entries, _BATCH):
        ids, embeddings, metadatas = zip(*part, strict=True)
        collection.upsert(list(ids), np.array(embeddings), list(metadatas))
