"""The spaces in use, kept in step with SQL under a bound on memory."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from fieldmem_core.config import Settings
from fieldmem_core.index.space_index import Room, SpaceIndex
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import changes, couplings, identity, records, spaces
from fieldmem_core.store.tables.spaces import SpaceRow

_FILL = 0.85  # the rest of the bound is for gaps in the heap, and the small caches of words and questions
_FOR_VECTORS = 0.5  # of the bound, in one space


class Indexed(NamedTuple):
    """A space's row, and the index that matches it."""

    row: SpaceRow
    arrays: SpaceIndex


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    indexed: Indexed | None = None
    nbytes: int = 0


class Cache:
    def __init__(self, database: Database, settings: Settings, embedder: str) -> None:
        self._database = database
        self._settings = settings
        self._room = Room(
            settings.hold_limit, _FOR_VECTORS * (settings.cache_mb << 20), bool(settings.chroma)
        )
        self._embedder = embedder
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self.nbytes = 0

    @contextmanager
    def current(self, name: str) -> Iterator[tuple[Connection, Indexed]]:
        """The space as it is now, for this thread alone, with the snapshot of SQL that it matches."""
        with self._lock:
            entry = self._entries.setdefault(name, _Entry())
            self._entries.move_to_end(name)
        # The lock comes first: a snapshot taken before it could be older than the index.
        with entry.lock, self._database.read() as db:
            space = spaces.find(db, name)
            if not space.exists:
                self.drop(name)
                yield db, _empty(name)
                return
            index = entry.indexed.arrays if entry.indexed else None
            if index is None or not _is_current(db, space, index):
                entry.indexed = None  # a failure halfway must not leave half an index
                index = self._catch_up(db, space, index)
                self._account(name, entry, index.nbytes)
            entry.indexed = Indexed(space, index)
            yield db, entry.indexed

    @contextmanager
    def last_seen(self, name: str) -> Iterator[Indexed]:
        """The space as this process last saw it, which needs no SQL; empty if it never did."""
        entry = self._entries.get(name) or _Entry()
        with entry.lock:
            yield entry.indexed or _empty(name)

    def holds(self, name: str) -> bool:
        """Unlike `last_seen`, it does not wait for a space that is being loaded."""
        entry = self._entries.get(name)
        return bool(entry and entry.nbytes)

    def drop(self, name: str) -> None:
        with self._lock:
            if entry := self._entries.pop(name, None):
                self.nbytes -= entry.nbytes

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.nbytes = 0

    def _catch_up(self, db: Connection, space: SpaceRow, index: SpaceIndex | None) -> SpaceIndex:
        dimensions = identity.check(db, self._embedder)
        sources = couplings.sources(db, space.key)
        if index is None or (index.key, index.sources) != (space.key, tuple(sources)) or index.worn:
            size = records.count(db, space.key)
            index = SpaceIndex(space.key, self._room, list(sources), size)
        index.expect_vectors(dimensions)
        for origin, (key, version) in enumerate(zip(index.space_keys(), index.versions, strict=True)):
            own = origin == 0
            if version:
                index.remove(changes.gone_since(db, key, version, own=own))
            for batch in changes.changed_since(db, key, version, own=own, with_vectors=index.reads_vectors):
                index.apply(batch, origin)
        index.statements.catch_up(db, space, index.slots, index["at"], lost_a_slot=index.lost_a_slot)
        index.settle()
        index.repairs.catch_up(db, space)
        index.versions = [space.version, *sources.values()]
        return index

    def _account(self, name: str, entry: _Entry, nbytes: int) -> None:
        """Note the entry's new size, and let the least recently used ones go until all fit."""
        with self._lock:
            if self._entries.get(name) is entry:
                self.nbytes += nbytes - entry.nbytes
                entry.nbytes = nbytes
            while self.nbytes > _FILL * (self._settings.cache_mb << 20) and len(self._entries) > 1:
                _, oldest = self._entries.popitem(last=False)
                self.nbytes -= oldest.nbytes


def _empty(name: str) -> Indexed:
    return Indexed(spaces.absent(name), SpaceIndex(0, Room()))


def _is_current(db: Connection, space: SpaceRow, index: SpaceIndex) -> bool:
    if (index.key, index.versions[0]) != (space.key, space.version):  # a new coupling counts as a change
        return False
    held = dict(zip(index.sources, index.versions[1:], strict=True))
    return not held or couplings.sources(db, space.key) == held
