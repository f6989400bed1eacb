"""Statements of every turn. SQLAlchemy only compiles them: its running one costs more than the statement."""

from collections import namedtuple
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from sqlalchemy import Connection


class Precompiled:
    """Values pass as the driver takes and gives them, so a Boolean may come back as 0 or 1."""

    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._compiled: dict[str, tuple[str, list[str], dict[str, Any]]] = {}  # by dialect
        self.row: Any = namedtuple("Row", statement.exported_columns.keys())  # type: ignore[misc]

    def cursor(self, db: Connection, **values: Any) -> Any:
        sql, (parameters,) = self._bound(db, [values])
        cursor = db.connection.cursor()
        cursor.execute(sql, parameters)
        return cursor

    def rows(self, db: Connection, **values: Any) -> list[Any]:
        return list(map(self.row._make, self.cursor(db, **values).fetchall()))

    def stream(self, db: Connection, size: int, **values: Any) -> Iterator[Sequence[Any]]:
        """Rows in batches, without holding them all. PostgreSQL needs a cursor with a name for that."""
        sql, (parameters,) = self._bound(db, [values])
        named = ("stream",) if db.dialect.name == "postgresql" else ()
        with closing(db.connection.cursor(*named)) as cursor:
            cursor.execute(sql, parameters)
            while rows := cursor.fetchmany(size):
                yield rows

    def for_each(self, db: Connection, rows: Iterable[Mapping[str, Any]]) -> None:
        db.connection.cursor().executemany(*self._bound(db, rows))

    def _bound(self, db: Connection, rows: Iterable[Mapping[str, Any]]) -> tuple[str, list[list[Any]]]:
        if db.dialect.name not in self._compiled:
            compiled = self._statement.compile(dialect=db.dialect)
            fixed = {name: bind.value for name, bind in compiled.binds.items() if not bind.required}
            self._compiled[db.dialect.name] = compiled.string, compiled.positiontup, fixed
        sql, names, fixed = self._compiled[db.dialect.name]
        return sql, [[fixed[name] if name in fixed else row[name] for name in names] for row in rows]
