"""The store as a schema named fieldmem in a PostgreSQL database."""

import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Table, create_engine, event, func, make_url, select

from fieldmem_core.errors import BusyError, MissingExtraError, StoreError
from fieldmem_core.store.schema import tables
from fieldmem_core.store.sql.database import WAIT_SECONDS, Database, run

# The first halves of our advisory locks.
_STORE, _SPACE, _NAMED = (0x666D0000 + n for n in range(3))
_RETRYABLE = ("55P03", "40P01", "40001", "53300")  # a lock's timeout, deadlock, conflict, no free connection


class Postgres(Database):
    _begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, address: str, create: bool) -> None:
        try:
            import psycopg
        except ImportError as error:
            raise MissingExtraError.of("postgres") from error
        url = make_url(address).set(drivername="postgresql+psycopg")
        host = url.host or url.query.get("host", "")
        self.location = f"postgresql://{host}{f':{url.port}' if url.port else ''}/{url.database or ''}"
        self._driver_error = psycopg.Error
        self._engine = create_engine(
            url.update_query_dict({"connect_timeout": "10", **url.query}),
            connect_args={"autocommit": True, "client_encoding": "utf8"},
            paramstyle="format",  # as Precompiled needs
            hide_parameters=True,
            max_overflow=-1,
            pool_pre_ping=True,
        )
        event.listen(self._engine, "connect", _configure, insert=True)
        super().__init__(create)

    @contextmanager
    def write(self, space: str | None = None, *, durable: bool = True) -> Iterator[Connection]:
        locks = f"pg_advisory_xact_lock({_STORE}, 0)"
        if space is not None:
            own = f"pg_advisory_xact_lock({_SPACE}, {_number(space)})"
            locks = f"pg_advisory_xact_lock_shared({_STORE}, 0), {own}"
        with self._connection() as db:
            relaxed = "" if durable else "SET LOCAL synchronous_commit = off;"
            run(db, f"BEGIN ISOLATION LEVEL READ COMMITTED; {relaxed} SELECT {locks}")
            yield db
            db.connection.commit()

    @contextmanager
    def lock(self, name: str, seconds: float) -> Iterator[None]:
        deadline = time.monotonic() + seconds
        key = f"{_NAMED}, {_number(name)}"
        with self._connection() as db:
            while not db.exec_driver_sql(f"SELECT pg_try_advisory_lock({key})").scalar():
                if time.monotonic() >= deadline:
                    raise BusyError(f"Another process holds the lock {name} at {self.location}. Try again.")
                time.sleep(0.02)
            try:
                yield
            finally:
                run(db, f"SELECT pg_advisory_unlock({key})")

    def scrub(self) -> None:
        """A server keeps dead rows until `vacuum`, and its log is out of our reach."""

    def vacuum(self) -> None:
        with self._connection() as db:
            for table in tables.sorted_tables:
                run(db, f'VACUUM FULL "{table.name}"')

    def faults(self) -> list[str]:
        return []  # the server enforces its constraints, and checks its own pages

    def counters(self, db: Connection) -> dict[str, int]:
        last = {
            table.name: db.scalar(select(func.pg_sequence_last_value(_sequence(table))))
            for table in _counted()
        }
        return {name: value for name, value in last.items() if value}

    def set_counters(self, db: Connection, counters: Mapping[str, int]) -> None:
        for table in _counted():
            if last := max(counters.get(table.name, 0), db.scalar(select(func.max(table.c.key))) or 0):
                db.execute(select(func.setval(_sequence(table), last)))

    def _prepare(self, db: Connection) -> None:
        if db.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
            raise StoreError(f"The database {self.location} must have the encoding UTF8.")
        if db.exec_driver_sql("SELECT to_regnamespace('fieldmem')").scalar() is None:
            run(db, "CREATE SCHEMA fieldmem")

    def _failure(self, cause: Exception) -> StoreError:
        # Not the server's details, which may quote a row.
        message = (
            getattr(getattr(cause, "diag", None), "message_primary", None) or str(cause).partition("\n")[0]
        )
        if getattr(cause, "sqlstate", None) in _RETRYABLE:
            return BusyError(f"The database {self.location} is busy: {message}. Try again.")
        return StoreError(f"The database {self.location} failed: {message}.")


def _configure(connection: Any, _: object) -> None:
    connection.execute(f"SET search_path = fieldmem; SET lock_timeout = '{WAIT_SECONDS}s'")


def _number(name: str) -> int:
    return zlib.crc32(name.encode()) >> 1


def _counted() -> list[Table]:
    return [table for table in tables.sorted_tables if "key" in table.c]


def _sequence(table: Table) -> Any:
    return func.pg_get_serial_sequence(table.name, "key")
