"""The store as a SQLite file in a folder."""

import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store.sql import page_scrub
from fieldmem_core.store.sql.database import WAIT_SECONDS, Database, run, write_meta
from fieldmem_core.store.sql.file_locks import WriterLock, file_lock
from fieldmem_core.store.sql.fork_gate import ForkGate

FILE = "fieldmem.sqlite3"

_READER_SECONDS = 5  # that writers are kept waiting for a reader to let deleted bytes go


class SQLite(Database):
    _begin_reading = "BEGIN"
    _driver_error = sqlite3.Error

    def __init__(self, folder: Path, create: bool) -> None:
        if not create and not os.path.exists(folder / FILE):  # noqa: PTH110 - Path.exists may raise
            raise StoreError(f"There is no fieldmem store at {folder}.", code="no_store")
        self.location = str(folder)
        self._folder = folder
        self._make_locks()
        self._file: page_scrub.SharedFile | None = None
        self._closing = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(folder / FILE)),
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,  # keeps users' text out of errors
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        super().__init__(create)

    @contextmanager
    def write(self, space: str | None = None, *, durable: bool = True) -> Iterator[Connection]:
        with self._alone() as db:
            run(db, f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            run(db, "BEGIN IMMEDIATE")
            yield db
            db.connection.commit()  # SQLAlchemy does not know of a transaction of Precompiled statements

    @contextmanager
    def lock(self, name: str, seconds: float) -> Iterator[None]:
        with file_lock(self._folder / f"{name}.lock", seconds):
            yield

    def is_locked(self, name: str) -> bool:
        # Trying the lock would make its file.
        return (self._folder / f"{name}.lock").exists() and super().is_locked(name)

    def scrub(self) -> None:
        with self._alone() as db:
            self._empty_log(db)
            assert self._file is not None
            try:
                cleared = self._file.clear_slack()
            except OSError as error:
                raise StoreError(f"The memory is deleted, but its bytes stay: {error.strerror}.") from error
            if cleared is None:
                self._rewrite(db)
            elif cleared:  # cached pages still hold those bytes, and a commit makes the others drop theirs
                run(db, "PRAGMA shrink_memory")
                run(db, "BEGIN IMMEDIATE")
                write_meta(db, scrubbed=secrets.token_hex(4))
                db.connection.commit()

    def vacuum(self) -> None:
        with self._alone() as db:
            self._rewrite(db)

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
        super().close()
        with self._closing:
            file, self._file = self._file, None
        if file:
            file.release()

    def _make_locks(self) -> None:
        self._gate = ForkGate()
        self._writers = WriterLock(self._folder / "write.lock")

    def _open(self, create: bool) -> dict[str, str]:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file = page_scrub.SharedFile.of(self._folder / FILE)
        except OSError as error:
            raise StoreError(f"Cannot write to the store folder {self._folder}: {error.strerror}.") from error
        with self._connection() as db:
            logging_ahead = db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        if not logging_ahead:
            with self._alone() as db:
                run(db, "PRAGMA journal_mode=WAL")
        return super()._open(create)

    def _rewrite(self, db: Connection) -> None:
        run(db, "VACUUM")
        self._empty_log(db)

    def _empty_log(self, db: Connection) -> None:
        deadline = time.monotonic() + _READER_SECONDS
        run(db, "PRAGMA busy_timeout=20")
        try:
            while db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise BusyError(
                        "What was deleted is no longer recalled, but a reader keeps its bytes in the "
                        "write-ahead log. Repeat the call."
                    )
                time.sleep(0.001)
        finally:
            run(db, f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")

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


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in ("foreign_keys=ON", "secure_delete=ON"):  # the second overwrites what is deleted
        connection.execute(f"PRAGMA {pragma}")
