"""Statements of every turn. SQLAlchemy only compiles them: its running one costs more than the statement."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import zip_longest
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, Connection, bindparam

Values = tuple[Any, ...]

_AMONG_NAMES = [f"among{n}" for n in range(24)]
AMONG: list[BindParameter[Any]] = [bindparam(name) for name in _AMONG_NAMES]
"""For `column.in_(AMONG)`. A compiled list has a fixed length, so `rows_among` fills it batch by batch."""


class _Compiled(NamedTuple):
    sql: str
    names: list[str]
    """Of its parameters, in order."""
    constants: dict[str, Any]


class Precompiled:
    """Values pass as the driver takes and gives them, so a Boolean may come back as 0 or 1."""

    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._by_dialect: dict[str, _Compiled] = {}

    @property
    def columns(self) -> list[str]:
        return list(self._statement.exported_columns.keys())

    def rows(self, db: Connection, **values: Any) -> list[Values]:
        cursor = db.connection.cursor()
        cursor.execute(*self._bound(db, values))
        return list(cursor.fetchall())

    def rows_among(self, db: Connection, wanted: Sequence[object], **values: Any) -> list[Values]:
        """The rows of a statement that uses `AMONG`, for any number of wanted values."""
        found = []
        for start in range(0, len(wanted), len(AMONG)):
            among = dict(zip_longest(_AMONG_NAMES, wanted[start : start + len(AMONG)]))
            found += self.rows(db, **among, **values)
        return found

    def stream(self, db: Connection, size: int, **values: Any) -> Iterator[Sequence[Values]]:
        """Rows in batches, without holding them all. PostgreSQL needs a cursor with a name for that."""
        named = ("stream",) if db.dialect.name == "postgresql" else ()
        with closing(db.connection.cursor(*named)) as cursor:
            cursor.execute(*self._bound(db, values))
            while rows := cursor.fetchmany(size):
                yield rows

    def for_each(self, db: Connection, rows: Iterable[Mapping[str, Any]]) -> None:
        if parameters := [self._bound(db, row)[1] for row in rows]:
            db.connection.cursor().executemany(self._compiled(db).sql, parameters)

    def _bound(self, db: Connection, values: Mapping[str, Any]) -> tuple[str, list[Any]]:
        sql, names, constants = self._compiled(db)
        return sql, [constants[name] if name in constants else values[name] for name in names]

    def _compiled(self, db: Connection) -> _Compiled:
        if db.dialect.name not in self._by_dialect:
            compiled = self._statement.compile(dialect=db.dialect)
            constants = {name: bind.value for name, bind in compiled.binds.items() if not bind.required}
            self._by_dialect[db.dialect.name] = _Compiled(compiled.string, compiled.positiontup, constants)
        return self._by_dialect[db.dialect.name]
