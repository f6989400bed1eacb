"""One space within a transaction: to read, to read with its index, or to write."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import tzinfo
from typing import Unpack

from sqlalchemy import Connection

from fieldmem_core.errors import NotFoundError
from fieldmem_core.index.cache import Indexed
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.store.tables import records, revisions, spaces, threads
from fieldmem_core.store.tables.records import Content, Draft, RecordRow
from fieldmem_core.store.tables.revisions import RevisionRow
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.store.tables.threads import DigestKey
from fieldmem_core.values import checks
from fieldmem_core.values.lazy import cached_property


class Snapshot:
    """A space at one moment. One that does not exist reads as empty."""

    def __init__(self, store: OpenStore, db: Connection, row: SpaceRow, now: checks.When | None) -> None:
        self.store = store
        self.db = db
        self.row = row
        self.key = row.key
        self.name = row.name
        self._given_now = now

    @cached_property
    def now(self) -> int:
        """The time that the caller gave, or else the clock's, in microseconds."""
        return self.store.now(self.zone, self._given_now)

    @property
    def zone(self) -> tzinfo:
        return self.store.zone(self.row)

    @cached_property
    def digest_key(self) -> DigestKey:
        return threads.digest_key(self.store.database, self.db, self.name)

    def find(self, id: str) -> RecordRow | None:
        return self.by_id([checks.name(id, "id")]).get(id)

    def require(self, id: str) -> RecordRow:
        if found := self.find(id):
            return found
        raise NotFoundError(f"There is no memory with the id {id!r} in this space.")

    def by_id(self, ids: Collection[str]) -> dict[str, RecordRow]:
        return records.by_id(self.db, self.key, ids)

    def by_key(self, keys: Collection[int]) -> dict[int, RecordRow]:
        """Keys are unique in the store, so these may be records of any space."""
        return records.by_key(self.db, keys)

    def unchanged(self, rows: Collection[RecordRow]) -> bool:
        """Whether what was decided from these rows, with no lock held, still holds.

        Their use and their weight may have moved.
        """
        current = self.by_key([row.key for row in rows])
        return all(row.key in current and _state(current[row.key]) == _state(row) for row in rows)

    def of_space(self, name: str) -> "Snapshot":
        """Another space at the same moment."""
        return Snapshot(self.store, self.db, spaces.find(self.db, name), self._given_now)


class View(Snapshot):
    """A snapshot with the space's index. Other threads wait for it, so no model may be called meanwhile."""

    def __init__(self, store: OpenStore, db: Connection, indexed: Indexed, now: checks.When | None) -> None:
        super().__init__(store, db, indexed.row, now)
        self.index = indexed.arrays


class Transaction(Snapshot):
    """A write to a space, whose lock is held and whose version is advanced. All of it is stored, or none."""

    def __init__(
        self,
        store: OpenStore,
        db: Connection,
        row: SpaceRow,
        now: checks.When | None,
        follow_ups: list[Callable[[], object]],
    ) -> None:
        super().__init__(store, db, row, now)
        self.redact = store.redact
        self._follow_ups = follow_ups

    def after_commit(self, job: Callable[[], object]) -> None:
        """Run a job once the write is stored and its lock is free; never if the write fails."""
        if job not in self._follow_ups:
            self._follow_ups.append(job)

    def insert(self, drafts: Sequence[Draft]) -> list[RecordRow]:
        """Only the rows. Features store through `derive`, which adds what follows from the sources."""
        if drafts:
            self.after_commit(self.store.wake_outbox)
        return records.add(self.db, self.row, drafts)

    def change(self, rows: Iterable[RecordRow], **values: Unpack[records.Changes]) -> None:
        records.change(self.db, self.row, [row.key for row in rows], **values)

    def revise(self, old: RecordRow, content: Content) -> None:
        """Replace a record's content, and keep what it was."""
        self.after_commit(self.store.wake_outbox)
        revisions.add(self.db, old.key, [RevisionRow(old.revision, old.text, old.metadata, self.now)])
        records.set_content(self.db, self.row, old, content, old.revision + 1)

    def rewrite(self, old: RecordRow, content: Content) -> None:
        """Replace a record's content, and keep nothing of what it was."""
        self.after_commit(self.store.wake_outbox)
        records.set_content(self.db, self.row, old, content, old.revision + 1)

    def overwrite(self, old: RecordRow, draft: Draft) -> None:
        """Make a record what a draft is, under its old key."""
        self.after_commit(self.store.wake_outbox)
        records.overwrite(self.db, self.row, old, draft)

    def delete(self, keys: Sequence[int]) -> None:
        """Only the rows. `provenance.remove` also mends what refers to them."""
        self.after_commit(self.store.wake_outbox)
        records.remove(self.db, self.row, keys)

    def reach(self, space: int | str) -> "Transaction":
        """Another space, by key or by name, within this write.

        It is locked from here on. Two writes that reach for each other's space cannot both go on, so name it
        in `also` where it is known beforehand.
        """
        if space in (self.key, self.name):
            return self
        if isinstance(space, str):
            row = spaces.advance(self.db, space, create=True)
        else:
            row = spaces.advance_key(self.db, space)
        return Transaction(self.store, self.db, row, self._given_now, self._follow_ups)


def _state(row: RecordRow) -> tuple[object, ...]:
    return row.revision, row.detail, row.archived, row.successor, row.expires, row.private, row.pinned
