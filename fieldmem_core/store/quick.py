"""Reads that every recall makes. SQLAlchemy only compiles them: its running one costs more than the read."""

from collections import namedtuple
from typing import Any

from sqlalchemy import Connection, Select


class QuickRead:
    """Values come as the driver gives them, so a Boolean may be 0 or 1."""

    def __init__(self, query: Select[Any]) -> None:
        self._query = query
        self._compiled: dict[str, Any] = {}  # by dialect
        self.row: Any = namedtuple("Row", query.selected_columns.keys())  # type: ignore[misc]

    def cursor(self, db: Connection, **values: Any) -> Any:
        if (compiled := self._compiled.get(db.dialect.name)) is None:
            compiled = self._compiled[db.dialect.name] = self._query.compile(dialect=db.dialect)
        cursor = db.connection.cursor()
        cursor.execute(compiled.string, [values[name] for name in compiled.positiontup or ()])
        return cursor

    def rows(self, db: Connection, **values: Any) -> list[Any]:
        return list(map(self.row._make, self.cursor(db, **values).fetchall()))
