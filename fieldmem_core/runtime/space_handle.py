"""One space of an open store, which is what every feature is given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import tzinfo
from typing import NamedTuple

from fieldmem_core.errors import BusyError
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.runtime.transactions import Snapshot, Transaction, View
from fieldmem_core.store.tables import outbox, spaces
from fieldmem_core.values import checks


class Clock(NamedTuple):
    now: int
    """In microseconds since 1970 UTC."""
    zone: tzinfo


class SpaceHandle:
    """It holds nothing but a name, and opens transactions. Each takes `now` in place of the clock's time."""

    def __init__(self, store: OpenStore, name: str) -> None:
        self.store = store
        self.name = name
        self.settings = store.settings

    def sibling(self, name: str) -> "SpaceHandle":
        """Another space of the same store."""
        return SpaceHandle(self.store, name)

    def clock(self, now: checks.When | None = None) -> Clock:
        with self.read(now) as snapshot:
            return Clock(snapshot.now, snapshot.zone)

    @contextmanager
    def read(self, now: checks.When | None = None) -> Iterator[Snapshot]:
        """Holds nobody up."""
        with self.store.database.read() as db:
            yield Snapshot(self.store, db, spaces.find(db, self.name), now)

    @contextmanager
    def view(self, now: checks.When | None = None) -> Iterator[View]:
        """Holds up this process's other views of the space."""
        with self.store.cache.current(self.name) as (db, indexed):
            yield View(self.store, db, indexed, now)

    @contextmanager
    def write(
        self,
        now: checks.When | None = None,
        *,
        create: bool = True,
        also: Sequence[str] = (),
        durable: bool = True,
    ) -> Iterator[Transaction]:
        """Holds up other writers of the space, in any process, and on SQLite all others.

        Nothing slow belongs inside.

        Args:
            create: False leaves a space that does not exist as it is, and gives a transaction that finds
                nothing.
            also: Further spaces that must not change meanwhile.
            durable: False does not wait for the disk, for work that could be done again after a power cut.
        """
        follow_ups: list[Callable[[], object]] = []
        with self.store.database.write([self.name, *also], durable=durable) as db:
            row = spaces.advance(db, self.name, create=create)
            yield Transaction(self.store, db, row, now, follow_ups)
        for job in follow_ups:
            job()

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Tell other processes that this one will embed what is pending."""
        with ExitStack() as held:
            try:
                held.enter_context(self.store.database.lock(self._import_lock, 1))
            except BusyError as error:
                raise BusyError(
                    f"Another import into {self.name!r} is running. Try again when it ends."
                ) from error
            yield

    def embed_imported(self) -> None:
        """Make what has been imported searchable. Its statements are left to the background."""
        self.store.embed_queue.drain()
        with self.write(create=False, durable=False) as tx:
            outbox.put_off_reading(tx.db, tx.key)

    def is_importing(self) -> bool:
        return self.store.database.is_locked(self._import_lock)

    @property
    def _import_lock(self) -> str:
        return f"import-{self.store.database.digest(self.name).hex()}"
