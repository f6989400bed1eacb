"""Rows of stored cases."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select, update

from fieldmem_core.store.schema import cases
from fieldmem_core.store.sql.database import batches
from fieldmem_core.values.cases import Case

MOST = 5000  # in a space; the oldest go


class CaseRow(NamedTuple):
    key: int
    id: str
    asked: int | None
    """The record of the question, if the case records a turn."""
    reply: int | None
    data: str

    def to_case(self) -> Case:
        return Case.from_json(self.data)


_c = cases.c
_ROWS = select(*(_c[name] for name in CaseRow._fields))


def add(db: Connection, space: int, case: Case, asked: int | None = None, reply: int | None = None) -> None:
    """It takes the place of one with the same id, and stays tied to that one's turn unless given another."""
    values = {"data": case.to_json(), "asked": asked, "reply": reply}
    values = {name: value for name, value in values.items() if value is not None}
    same = update(cases).where(_c.space == space, _c.id == case.id)
    if not db.execute(same.values(vector=None, **values)).rowcount:
        db.execute(insert(cases).values(space=space, id=case.id, **values))
    surplus = select(_c.key).where(_c.space == space).order_by(_c.key.desc()).offset(MOST)
    remove(db, db.scalars(surplus).all())


def remove(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(cases).where(_c.key.in_(part)))


def latest(db: Connection, space: int, limit: int | None = None) -> list[CaseRow]:
    query = _ROWS.where(_c.space == space).order_by(_c.key.desc()).limit(limit)
    return [CaseRow(*row) for row in db.execute(query)]


def by_id(db: Connection, space: int, ids: Sequence[str]) -> dict[str, CaseRow]:
    query = _ROWS.where(_c.space == space)
    return {
        row.id: CaseRow(*row) for part in batches(ids) for row in db.execute(query.where(_c.id.in_(part)))
    }


def of_reply(db: Connection, reply: int) -> bool:
    return bool(db.scalar(select(exists().where(_c.reply == reply))))


def vectors(db: Connection, space: int) -> dict[str, bytes | None]:
    """By id. A case is embedded when it is first searched for."""
    rows = db.execute(select(_c.id, _c.vector).where(_c.space == space).order_by(_c.key))
    return {row.id: row.vector for row in rows}


def save_vector(db: Connection, row: CaseRow, vector: bytes) -> None:
    """Unless the case was replaced meanwhile."""
    db.execute(update(cases).where(_c.key == row.key, _c.data == row.data).values(vector=vector))
