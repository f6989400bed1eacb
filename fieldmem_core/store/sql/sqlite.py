"""The store as a SQLite file in a folder.

Only SQLite may open that file: closing any other descriptor on it would drop all of this process's locks.
"""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store.sql import waiting
from fieldmem_core.store.sql.database import Database, read_meta, run, write_meta
from fieldmem_core.store.sql.file_locks import WriterLock, file_lock
from fieldmem_core.store.sql.fork_gate import ForkGate
from fieldmem_core.store.sql.waiting import WAIT_SECONDS
from fieldmem_core.store.tables import texts

log = logging.getLogger("fieldmem")

FILE = "fieldmem.sqlite3"
_OLDEST_SQLITE = (3, 35)  # which brought RETURNING
_READER_SECONDS = 5  # that an erasure waits for a reader to let its bytes go
_PRAGMAS = (
    "foreign_keys=ON",
    "secure_delete=ON",  # zeroes freed pages
    "fullfsync=ON",  # without it, macOS does not wait for the disk
)


def is_own_file(path: Path, folder: Path) -> bool:
    """Whether a path is one of a store's files, which nothing else may open or replace."""
    path = path.resolve()
    is_ours = path.name.startswith(FILE) or path.suffix == ".lock" or path.is_relative_to(folder / "chroma")
    return is_ours and path.is_relative_to(folder)


class SQLite(Database):
    _begin_reading = "BEGIN"
    _driver_error = sqlite3.Error

    def __init__(self, folder: Path, create: bool) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"fieldmem needs SQLite 3.35 or later; this Python has {sqlite3.sqlite_version}."
            )
        if not create and not os.path.exists(folder / FILE):  # noqa: PTH110 - Path.exists may raise
            raise StoreError(f"There is no fieldmem store at {folder}.", code="no_store")
        self.location = str(folder)
        self._folder = folder
        self._make_locks()
        self._engine = create_engine(
            URL.create("sqlite", database=str(folder / FILE)),
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,  # keeps users' text out of errors
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        super().__init__(create)

    @contextmanager
    def write(self, spaces: Sequence[str] | None = None, *, durable: bool = True) -> Iterator[Connection]:
        with self._alone() as db, _transaction(db, durable=durable):
            yield db

    @contextmanager
    def lock(self, name: str, seconds: float) -> Iterator[None]:
        with file_lock(self._folder / f"{name}.lock", seconds):
            yield

    def is_locked(self, name: str) -> bool:
        # Trying the lock would make its file.
        return (self._folder / f"{name}.lock").exists() and super().is_locked(name)

    def scrub(self) -> None:
        self._finish_rewrite()
        self._empty_log()

    def vacuum(self) -> None:
        with self.write() as db:
            texts.drop_free(db)
            write_meta(db, must_rewrite="yes")
        self.scrub()

    def faults(self) -> list[str]:
        with self.read() as db:
            cursor = db.connection.cursor()
            try:
                found = [text for (text,) in cursor.execute("PRAGMA integrity_check(10)") if text != "ok"]
                strays = {row[0] for row in cursor.execute("PRAGMA foreign_key_check")}
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
                    raise
                return [f"{error}."]
        return found + [f"Rows of {table} refer to what is gone." for table in sorted(strays)]

    def counters(self, db: Connection) -> dict[str, int]:
        return {row.name: row.seq for row in db.exec_driver_sql("SELECT name, seq FROM sqlite_sequence")}

    def set_counters(self, db: Connection, counters: Mapping[str, int]) -> None:
        db.exec_driver_sql("DELETE FROM sqlite_sequence")
        for pair in counters.items():
            db.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", pair)

    def before_fork(self) -> None:
        """A child would believe that it holds the locks of any open connection, even through its own."""
        self._gate.shut(WAIT_SECONDS)
        self._engine.dispose()

    def after_fork(self, *, child: bool) -> None:
        if child:
            self._make_locks()
        else:
            self._gate.open()

    def close(self) -> None:
        """Other threads' transactions end first, or their connections would stay open."""
        self.closed = True
        self._gate.shut(WAIT_SECONDS)
        try:
            super().close()
        finally:
            self._gate.open()

    def _make_locks(self) -> None:
        self._gate = ForkGate()
        self._writers = WriterLock(self._folder / "write.lock")

    def _open(self, create: bool) -> dict[str, str]:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._switch_to_log()
        except OSError as error:
            raise StoreError(f"Cannot write to the store folder {self._folder}: {error.strerror}.") from error
        values = super()._open(create)
        if "must_rewrite" in values:
            try:
                self.scrub()
            except StoreError as error:
                log.warning("The store's file is rewritten by its next forget or compact. %s", error)
        return values

    def _switch_to_log(self) -> None:
        with self._connection() as db:
            if db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal":
                return
        with self._alone() as db:
            (self._folder / FILE).chmod(0o600)  # it is still empty, and the log takes its mode
            run(db, "PRAGMA journal_mode=WAL")

    def _after_migration(self, db: Connection) -> None:
        write_meta(db, must_rewrite="yes")

    def _finish_rewrite(self) -> None:
        """After rows were moved, copies of them lie in the file. The mark outlasts a kill."""
        with self.read() as db:
            if "must_rewrite" not in read_meta(db):
                return
        with self._alone() as db:
            if "must_rewrite" in read_meta(db):
                run(db, "VACUUM")
                with _transaction(db, durable=True):
                    write_meta(db, must_rewrite=None)

    def _empty_log(self) -> None:
        """The log holds pages as they were before a text was zeroed."""
        deadline = time.monotonic() + _READER_SECONDS
        while True:
            # Copying the log back is the slow part, and needs no writer to wait.
            with self._connection() as db:
                _checkpoint(db, "PASSIVE")
            with self._alone() as db:
                if _checkpoint(db, "TRUNCATE"):
                    return
            if time.monotonic() > deadline:
                raise BusyError(
                    "What was deleted is no longer recalled, but a reader keeps its bytes in the "
                    "write-ahead log. Repeat the call."
                )
            time.sleep(0.005)

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        """Writers queue at a lock of ours. At SQLite's they would poll with ever longer sleeps."""
        with self._gate, self._writers.turn(), self._connection() as db:
            yield db

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._gate, super()._connection() as db:
            yield db

    def _failure(self, cause: Exception) -> StoreError:
        if getattr(cause, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            return BusyError(f"Another process keeps {self._folder} busy. Try again.")
        return StoreError(f"The store {self._folder} failed: {cause}.")


@contextmanager
def _transaction(db: Connection, *, durable: bool) -> Iterator[None]:
    run(db, f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
    with _waiting(db, waiting.seconds()):
        run(db, "BEGIN IMMEDIATE")
    yield
    db.connection.commit()  # SQLAlchemy does not know of a transaction of precompiled statements


def _checkpoint(db: Connection, mode: str) -> bool:
    """False if a reader was in the way. It waits for none, since writers may be waiting for it."""
    with _waiting(db, 0):
        is_blocked, _, _ = db.connection.cursor().execute(f"PRAGMA wal_checkpoint({mode})").fetchall()[0]
    return not is_blocked


@contextmanager
def _waiting(db: Connection, seconds: float) -> Iterator[None]:
    """For SQLite's own lock, which another program may hold."""
    if seconds == WAIT_SECONDS:
        yield
        return
    run(db, f"PRAGMA busy_timeout={int(seconds * 1000)}")
    try:
        yield
    finally:
        run(db, f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
