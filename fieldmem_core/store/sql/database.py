"""Transactions on the store's database, whichever it is."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from hashlib import blake2b
from typing import TypeVar

from sqlalchemy import Connection, Engine, delete, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store import migrations, triggers
from fieldmem_core.store.schema import meta, tables
from fieldmem_core.store.sql.precompiled import Precompiled

Item = TypeVar("Item")

_META = Precompiled(select(meta))


class Database(ABC):
    location: str
    """Where it is, with no password."""

    _engine: Engine
    _begin_reading: str
    _driver_error: type[Exception]

    def __init__(self, create: bool) -> None:
        self.closed = False
        try:
            values = self._open(create)
        except BaseException:
            self.close()
            raise
        self.secret = bytes.fromhex(values["secret"])
        self.spaces_share_secret = "spaces_share_secret" in values

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._connection() as db:
            run(db, self._begin_reading)
            yield db

    @abstractmethod
    def write(
        self, spaces: Sequence[str] | None = None, *, durable: bool = True
    ) -> AbstractContextManager[Connection]:
        """One transaction: all of it, or none.

        No other writes to these `spaces` meanwhile, or with None to any.

        It returns once it is on the disk, unless it is not `durable`: such work can be redone after a power
        cut.
        """

    @abstractmethod
    def lock(self, name: str, seconds: float) -> AbstractContextManager[object]:
        """Held by one thread of one process, and freed if that dies. Raises BusyError after `seconds`."""

    @abstractmethod
    def scrub(self) -> None:
        """Remove what is left on disk of erased texts, as far as this database allows."""

    @abstractmethod
    def vacuum(self) -> None:
        """Write the tables anew, without their free space."""

    @abstractmethod
    def faults(self) -> list[str]:
        """What the database's own checks find."""

    @abstractmethod
    def counters(self, db: Connection) -> dict[str, int]:
        """The last key that each table gave out."""

    @abstractmethod
    def set_counters(self, db: Connection, counters: Mapping[str, int]) -> None: ...

    @abstractmethod
    def _failure(self, cause: Exception) -> StoreError: ...

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name, 0):
                return False
        except BusyError:
            return True

    def before_fork(self) -> None:  # noqa: B027 - not every database needs it
        """Always followed by `after_fork`."""

    def after_fork(self, *, child: bool) -> None:
        if child:
            self._engine.dispose(close=False)  # the connections are the parent's

    def digest(self, *parts: object) -> bytes:
        """A digest that recognises the same parts again, and means nothing outside this store."""
        return blake2b(json.dumps(parts).encode(), key=self.secret, digest_size=12).digest()

    def close(self) -> None:
        self.closed = True
        self._engine.dispose()

    def _open(self, create: bool) -> dict[str, str]:
        with self.read() as db:
            values = read_meta(db) if inspect(db).has_table(meta.name) else {}
        if values.get("format") == str(migrations.FORMAT):
            return values
        if not (values or create):
            raise StoreError(f"There is no fieldmem store at {self.location}.", code="no_store")
        with self.write() as db:  # which another process may have got to first
            if inspect(db).has_table(meta.name):
                stored = int(read_meta(db)["format"])
                migrations.upgrade(db, stored, self.location)
                if stored < migrations.FORMAT:
                    self._after_migration(db)
            else:
                self._prepare(db)
                tables.create_all(db)
                triggers.create(db)
                write_meta(db, secret=secrets.token_hex(32))
            write_meta(db, format=str(migrations.FORMAT))
            return read_meta(db)

    def _prepare(self, db: Connection) -> None:  # noqa: B027 - not every database needs it
        """Before the tables are made."""

    def _after_migration(self, db: Connection) -> None:  # noqa: B027 - not every database needs it
        """In the migration's transaction."""

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if self.closed:
            raise StoreError(f"The memory at {self.location} is closed. Open it again.", code="closed")
        try:
            with self._engine.connect() as db:
                yield db
        except (DBAPIError, self._driver_error) as error:
            raise self._failure(getattr(error, "orig", error)) from error


def read_meta(db: Connection) -> dict[str, str]:
    return dict(_META.rows(db))


def write_meta(db: Connection, **values: str | None) -> None:
    """Set values; None removes one."""
    db.execute(delete(meta).where(meta.c.name.in_(values)))
    if rows := [{"name": name, "value": value} for name, value in values.items() if value is not None]:
        db.execute(insert(meta), rows)


def batches(items: Sequence[Item], size: int = 5000) -> Iterator[Sequence[Item]]:
    """By default, slices that stay under SQL's limit on parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))


def run(db: Connection, statement: str) -> None:
    db.connection.cursor().execute(statement)  # past SQLAlchemy, which would take ten times as long
