"""Rows of stored cases."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, delete, exists, func, insert, select, update

from fieldmem_core.store.schema import cases
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import texts
from fieldmem_core.values.cases import Case
from fieldmem_core.values.checks import MAX_NAME

MOST = 5000  # in a space; the oldest go
_LONGEST_ID = 2 * MAX_NAME + 1  # bytes, with its end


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
_ROWS = select(_c.key, _c.asked, _c.reply, texts.of(_c.body))


def add(db: Connection, space: int, case: Case, asked: int | None = None, reply: int | None = None) -> None:
    """It takes the place of one with the same id, and stays tied to that one's turn unless given another."""
    values = {"body": texts.put(db, case.id, case.to_json()), "asked": asked, "reply": reply}
    values = {name: value for name, value in values.items() if value is not None}
    same = update(cases).where(_c.space == space, _c.id_digest == texts.digest(case.id))
    if not db.execute(same.values(vector=None, **values)).rowcount:
        db.execute(insert(cases).values(space=space, id_digest=texts.digest(case.id), **values))
    surplus = select(_c.key).where(_c.space == space).order_by(_c.key.desc()).offset(MOST)
    remove(db, db.scalars(surplus).all())


def remove(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(cases).where(_c.key.in_(part)))


def latest(db: Connection, space: int, limit: int | None = None) -> list[CaseRow]:
    query = _ROWS.where(_c.space == space).order_by(_c.key.desc()).limit(limit)
    return [_to_row(*row) for row in db.execute(query)]


def by_id(db: Connection, space: int, ids: Sequence[str]) -> dict[str, CaseRow]:
    found = []
    for part in batches(ids):
        query = _ROWS.where(_c.space == space, _c.id_digest.in_(map(texts.digest, part)))
        found += [_to_row(*row) for row in db.execute(query)]
    return {row.id: row for row in found}


def of_turns(db: Connection, records: Sequence[int]) -> list[CaseRow]:
    """Those that go with these records."""
    queries = (_ROWS.where(_c.asked.in_(part) | _c.reply.in_(part)) for part in batches(records))
    return sorted({_to_row(*row) for query in queries for row in db.execute(query)})


def of_reply(db: Connection, reply: int) -> bool:
    return bool(db.scalar(select(exists().where(_c.reply == reply))))


def vectors(db: Connection, space: int) -> dict[str, bytes | None]:
    """By id. A case is embedded when it is first searched for."""
    start = func.substr(texts.of(_c.body), 1, _LONGEST_ID, type_=LargeBinary)
    rows = db.execute(select(start, _c.vector).where(_c.space == space).order_by(_c.key))
    return {texts.unpack(body, 1)[0]: vector for body, vector in rows}


def save_vector(db: Connection, space: int, row: CaseRow, vector: bytes) -> None:
    """Unless the case was replaced meanwhile."""
    if by_id(db, space, [row.id]).get(row.id) == row:
        db.execute(update(cases).where(_c.key == row.key).values(vector=vector))


def _to_row(key: int, asked: int | None, reply: int | None, body: bytes) -> CaseRow:
    id, data = texts.unpack(body, 2)
    return CaseRow(key, id, asked, reply, data)
