"""Opening the database, and transactions on it."""

import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, delete, event, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store.quick import Quick
from fieldmem_core.store.schema import FORMAT, meta, tables

FILE = "fieldmem.sqlite3"
WAIT_SECONDS = 30

Item = TypeVar("Item")

_META = Quick(select(meta))


class Database:
    def __init__(self, folder: Path, create: bool) -> None:
        if not create and not os.path.exists(folder / FILE):  # noqa: PTH110 - Path.exists may raise
            raise StoreError(f"There is no fieldmem store at {folder}.")
        self.folder = folder
        self.closed = False
        # Threads queue here; in SQLite they would poll with ever longer sleeps.
        self._writing = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(folder / FILE)),
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,  # keeps users' text out of errors
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            self._secret = bytes.fromhex(self._open()["secret"])
        except BaseException:
            self.close()
            raise

    def _open(self) -> dict[str, str]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "open.lock", timeout=WAIT_SECONDS, mode=0o600):
                # Closing a descriptor drops the process's SQLite locks, so never open an existing file.
                if not (self.folder / FILE).exists():
                    os.close(os.open(self.folder / FILE, os.O_CREAT | os.O_WRONLY, 0o600))
                with self._connection() as db:
                    if inspect(db).has_table(meta.name):
                        return self._checked(read_meta(db))
                    db.exec_driver_sql("PRAGMA journal_mode=WAL")
                with self.write() as db:
                    tables.create_all(db)
                    write_meta(db, format=str(FORMAT), secret=secrets.token_hex(32))
                    return read_meta(db)
        except Timeout as error:
            raise BusyError(f"Another process is still opening {self.folder}. Try again.") from error
        except OSError as error:
            raise StoreError(f"Cannot write to the store folder {self.folder}: {error.strerror}.") from error

    def _checked(self, values: dict[str, str]) -> dict[str, str]:
        if int(values["format"]) > FORMAT:
            raise StoreError(
                f"The store {self.folder} has format {values['format']}, from a newer version of fieldmem; "
                f"this one reads format {FORMAT}. Upgrade fieldmem."
            )
        return values

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._connection() as db:
            _run(db, "BEGIN")
            yield db

    @contextmanager
    def write(self, *, derived: bool = False) -> Iterator[Connection]:
        """One transaction: all of it, or none.

        It returns once it is on the disk, unless it is `derived`: that could be done again after a power cut.
        """
        with self._writing, self._connection() as db:
            _run(db, f"PRAGMA synchronous={'NORMAL' if derived else 'FULL'}")
            _run(db, "BEGIN IMMEDIATE")
            yield db
            db.connection.commit()  # SQLAlchemy does not know of a transaction of Quick statements

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what was just deleted."""
        with self._writing, self._connection() as db:
            blocked = db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if blocked:
            raise BusyError(
                "The memory is deleted, but a reader keeps its bytes in the write-ahead log. Repeat the call."
            )

    def digest(self, *parts: object) -> bytes:
        """A mark that recognises the same parts again, and means nothing outside this store."""
        return blake2b(json.dumps(parts).encode(), key=self._secret, digest_size=12).digest()

    def close(self) -> None:
        self.closed = True
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if self.closed:
            raise StoreError(f"The memory at {self.folder} is closed. Open it again.")
        try:
            with self._engine.connect() as db:
                yield db
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                raise BusyError(f"Another process keeps {self.folder} busy. Try again.") from error
            raise StoreError(f"The store {self.folder} failed: {cause}.") from error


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


def _run(db: Connection, statement: str) -> None:
    db.connection.cursor().execute(statement)  # past SQLAlchemy, which would take ten times as long


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in ("foreign_keys=ON", "secure_delete=ON"):  # the second overwrites what is deleted
        connection.execute(f"PRAGMA {pragma}")
