"""The spaces in use, kept in step with SQL under a bound on memory."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from fieldmem_core.config import Settings
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import couplings, identity, records, spaces

_FILL = 0.85  # the rest of the bound is for gaps in the heap, and the small caches of words and questions


class View(NamedTuple):
    """A space's index, and the snapshot of SQL that it matches."""

    db: Connection
    space: spaces.SpaceRow
    arrays: SpaceIndex


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    index: SpaceIndex | None = None
    space: spaces.SpaceRow | None = None
    nbytes: int = 0


class Cache:
    def __init__(self, database: Database, settings: Settings, embedder: str) -> None:
        self._database = database
        self._settings = settings
        self._embedder = embedder
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self.nbytes = 0

    @contextmanager
    def view(self, name: str) -> Iterator[View | None]:
        """The space as it is now, for this thread alone; None if there is no such space."""
        with self._lock:
            entry = self._entries.setdefault(name, _Entry())
            self._entries.move_to_end(name)
        # The lock comes first: a snapshot taken before it could be older than the index.
        with entry.lock, self._database.read() as db:
            space = spaces.find(db, name)
            if space is None:
                self.drop(name)
                yield None
                return
            if entry.index is None or not _is_current(db, space, entry.index):
                index, entry.index = entry.index, None  # a failure halfway must not leave half an index
                entry.index = self._catch_up(db, space, index)
                self._account(name, entry, entry.index.nbytes)
            entry.space = space
            yield View(db, space, entry.index)

    @contextmanager
    def last_seen(self, name: str) -> Iterator[tuple[spaces.SpaceRow | None, SpaceIndex]]:
        """The space as this process last saw it, which needs no SQL; empty if it never did."""
        entry = self._entries.get(name) or _Entry()
        with entry.lock:
            yield entry.space, SpaceIndex(0, 0) if entry.index is None else entry.index

    def drop(self, name: str) -> None:
        with self._lock:
            if entry := self._entries.pop(name, None):
                self.nbytes -= entry.nbytes

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.nbytes = 0

    def _catch_up(self, db: Connection, space: spaces.SpaceRow, index: SpaceIndex | None) -> SpaceIndex:
        dimensions = identity.check(db, self._embedder)
        sources = couplings.sources(db, space.key)
        if index is None or (index.key, index.sources) != (space.key, tuple(sources)) or index.worn:
            index = SpaceIndex(
                space.key, self._settings.hold_limit, list(sources), records.count(db, space.key)
            )
        for origin, (key, version) in enumerate(zip(index.space_keys(), index.versions, strict=True)):
            if version:
                index.remove(records.removed_since(db, key, version))
            for batch in records.changed_since(
                db, key, version, own=origin == 0, with_vectors=index.holds_vectors
            ):
                index.apply(batch, origin, dimensions)
        index.settle()
        index.repairs.catch_up(db, space)
        index.versions = [space.version, *sources.values()]
        return index

    def _account(self, name: str, entry: _Entry, nbytes: int) -> None:
        with self._lock:
            if self._entries.get(name) is entry:
                self.nbytes += nbytes - entry.nbytes
                entry.nbytes = nbytes
            while self.nbytes > _FILL * (self._settings.cache_mb << 20) and len(self._entries) > 1:
                self.nbytes -= self._entries.popitem(last=False)[1].nbytes


def _is_current(db: Connection, space: spaces.SpaceRow, index: SpaceIndex) -> bool:
    if (index.key, index.versions[0]) != (space.key, space.version):  # a new coupling counts as a change
        return False
    return not index.sources or couplings.sources(db, space.key) == dict(
        zip(index.sources, index.versions[1:], strict=True)
    )
