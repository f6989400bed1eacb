"""The store as a schema named fieldmem in a PostgreSQL database."""

import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Table, create_engine, event, func, select, text

from fieldmem_core.errors import BusyError, ConfigError, MissingExtraError, StoreError
from fieldmem_core.store.schema import tables
from fieldmem_core.store.sql import waiting
from fieldmem_core.store.sql.database import Database, run
from fieldmem_core.store.sql.permits import Permits, Queues
from fieldmem_core.store.sql.waiting import WAIT_SECONDS
from fieldmem_core.store.tables import texts

# The first halves of our advisory locks.
_STORE, _SPACE, _NAMED = (0x666D0000 + n for n in range(3))
_MOST_LOCKED = 64  # spaces; the server has room for only so many locks, so more take the one of the store
_RETRYABLE = ("55P03", "40P01", "40001", "53300")  # a lock's timeout, deadlock, conflict, no free connection


_SNAPSHOT_SECONDS = 5  # that `compact` waits for older transactions to end
# A write in any of the server's databases holds old rows back too.
_OLDER_THAN = text("""
    SELECT name FROM (
        SELECT 'the transaction of process ' || pid, backend_xid FROM pg_stat_activity
        UNION ALL SELECT 'the snapshot of process ' || pid, backend_xmin FROM pg_stat_activity
            WHERE pid <> pg_backend_pid() AND coalesce(datname, current_database()) = current_database()
        UNION ALL SELECT 'a prepared transaction', transaction FROM pg_prepared_xacts
        UNION ALL SELECT 'the replication slot ' || slot_name, xmin FROM pg_replication_slots
    ) AS holders (name, oldest) WHERE age(oldest) > age(CAST(CAST(:horizon AS text) AS xid))
""")


class Postgres(Database):
    _begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, address: str, create: bool, connections: int) -> None:
        try:
            import psycopg
        except ImportError as error:
            raise MissingExtraError.of("postgres") from error
        # libpq reads the URL, so that all its forms work, such as several hosts.
        url = f"postgresql://{address.partition('://')[2]}"
        try:
            options: dict[str, Any] = {"connect_timeout": "10", **psycopg.conninfo.conninfo_to_dict(url)}
        except psycopg.Error:  # its message may quote the password
            raise ConfigError("Bad setting database: libpq cannot read this URL.") from None
        port = f":{options['port']}" if options.get("port") else ""
        self.location = f"postgresql://{options.get('host', '')}{port}/{options.get('dbname', '')}"
        self._driver_error = psycopg.Error
        self._engine = create_engine(
            "postgresql+psycopg://",
            connect_args={**options, "autocommit": True, "client_encoding": "utf8"},
            paramstyle="format",  # as Precompiled needs
            hide_parameters=True,
            pool_size=connections,
            max_overflow=-1,  # the permits are the bound
            pool_pre_ping=True,
        )
        event.listen(self._engine, "connect", _configure, insert=True)
        self._connections = connections
        self._make_permits()
        super().__init__(create)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._readers.one(), super().read() as db:
            yield db

    @contextmanager
    def write(self, spaces: Sequence[str] | None = None, *, durable: bool = True) -> Iterator[Connection]:
        locks = [f"pg_advisory_xact_lock({_STORE}, 0)"]
        if spaces is not None and len(spaces) <= _MOST_LOCKED:
            # All take their locks in one order, so that no two wait for each other.
            own = (
                f"pg_advisory_xact_lock({_SPACE}, {number})" for number in sorted(set(map(_number, spaces)))
            )
            locks = [f"pg_advisory_xact_lock_shared({_STORE}, 0)", *own]
        relaxed = "" if durable else "SET LOCAL synchronous_commit = off;"
        if waiting.seconds() != WAIT_SECONDS:
            relaxed += f"SET LOCAL lock_timeout = {int(waiting.seconds() * 1000)};"
        queue = self._queues.of(spaces[0] if spaces else "")
        with queue.one(), self._writers.one(), self._connection() as db:
            run(db, f"BEGIN ISOLATION LEVEL READ COMMITTED; {relaxed} SELECT {'; SELECT '.join(locks)}")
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

    def is_locked(self, name: str) -> bool:
        with self._readers.one():
            return super().is_locked(name)

    def vacuum(self) -> None:
        """VACUUM FULL only warns when it cannot do its work, so both causes are looked for."""
        with self.write([]) as db:
            texts.drop_free(db)  # those that a store brought along from SQLite
        with self._connection() as db:
            self._wait_for_older_transactions(db)
            not_rewritten = []
            for table in tables.sorted_tables:
                file = select(func.pg_relation_filenode(table.name))
                before = db.scalar(file)
                run(db, f'VACUUM FULL "{table.name}"')
                if db.scalar(file) == before:
                    not_rewritten.append(table.name)
        if not_rewritten:
            raise StoreError(
                f"Deleted texts stay in the files of {self.location}: this role may not rewrite "
                f"{len(not_rewritten)} of its tables. Run compact as the role that owns them.",
                code="not_erased",
            )

    def after_fork(self, *, child: bool) -> None:
        super().after_fork(child=child)
        if child:
            self._make_permits()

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

    def _make_permits(self) -> None:
        """Readers and writers have their own, because a writer may have to wait for a reader of its space."""
        busy = f"All connections to {self.location} are in use."
        self._readers = Permits(self._connections - self._connections // 2, busy)
        self._writers = Permits(self._connections // 2, busy)
        self._queues = Queues()

    def _wait_for_older_transactions(self, db: Connection) -> None:
        """The server keeps a deleted row for as long as anything could still see it."""
        horizon = db.exec_driver_sql("SELECT mod(txid_current(), 4294967296)::text").scalar()
        deadline = time.monotonic() + _SNAPSHOT_SECONDS
        while holders := db.execute(_OLDER_THAN, {"horizon": horizon}).scalars().all():
            if time.monotonic() > deadline:
                raise BusyError(
                    f"Deleted texts stay in the files of {self.location}, because {holders[0]} can still see "
                    "them. Run compact again when that has ended.",
                    code="not_erased",
                )
            time.sleep(0.05)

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
