"""Rows of statements, of what their user has said about them, and of the head that reads them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select, update

from fieldmem_core.store.schema import statement_head, statement_marks, statements
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import AMONG, Precompiled
from fieldmem_core.store.tables import spaces, texts
from fieldmem_core.store.tables.changes import Columns
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values.statements import StatementKind

VECTOR = np.dtype("<f2")
"""Of a stored vector's numbers."""

LINK = np.dtype([("other", "<i8"), ("replaces", "<f4"), ("repeats", "<f4")])
"""Another statement's key, and the chances that the later of the two replaces or repeats the earlier."""

MOST_LINKS = 4

_BATCH = 4096


class StatementRow(NamedTuple):
    """The columns are explained in `schema`."""

    key: int
    record: int
    question: int | None
    place: int
    start: int
    stop: int
    kind: StatementKind
    attribute: str
    attributes: bytes
    lasting: float
    change: float
    vector: bytes
    links: bytes
    body: int | None = None


class Mark(NamedTuple):
    """What a user has said about a statement."""

    record: int
    place: int
    pinned: bool = False
    dismissed: bool = False
    kept_until: int | None = None


_c = statements.c
_m = statement_marks.c
_ROWS = select(*(_c[name] for name in StatementRow._fields))
_IN_SPACE = _c.space == bindparam("space")
_CHANGED = Precompiled(_ROWS.where(_IN_SPACE, _c.changed > bindparam("version")).order_by(_c.key))
_KEYS = Precompiled(select(_c.key).where(_IN_SPACE))
_COUNT = Precompiled(select(func.count()).where(_IN_SPACE))
_BY_KEY = Precompiled(_ROWS.where(_c.key.in_(AMONG)))
_VECTORS = select(_c.key, _c.attribute, _c.vector).where(_IN_SPACE).limit(bindparam("limit"))
_LATEST = Precompiled(_VECTORS.order_by(_c.changed.desc(), _c.key.desc()))
_LATEST_ON = Precompiled(_VECTORS.where(_c.attribute == bindparam("attribute")).order_by(_c.key.desc()))
_NEWEST_KEYS = Precompiled(
    select(_c.key)
    .where(_IN_SPACE, _c.attribute == bindparam("attribute"))
    .order_by(_c.key.desc())
    .limit(bindparam("limit"))
)
_WORDINGS = Precompiled(select(_c.key, texts.of(_c.body)).where(_c.key.in_(AMONG)))
_WORDED_WITH = Precompiled(select(_c.key, _c.question, _c.body).where(_c.record.in_(AMONG)).order_by(_c.key))
_INSERT = Precompiled(
    insert(statements).values({c.name: bindparam(c.name) for c in _c if c.name != "key"}).returning(_c.key)
)
_DISMISSED = Precompiled(select(_m.record, _m.place).where(_m.dismissed, _m.record.in_(AMONG)))
_MARKS = Precompiled(select(*(_m[name] for name in Mark._fields)).where(_m.space == bindparam("space")))


def add(db: Connection, space: SpaceRow, row: StatementRow, *, to_tidy: bool) -> int:
    """Returns its key. Call `announce` once all are added."""
    return int(
        _INSERT.rows(db, **row._asdict(), space=space.key, changed=space.version, to_tidy=to_tidy)[0][0]
    )


def announce(db: Connection, space: SpaceRow) -> None:
    """Have every index read the space's new statements, and its marks."""
    spaces.change(db, space.key, stated=space.version)


def remove_of(db: Connection, records: Sequence[int]) -> None:
    """For records whose text has changed: their statements and marks, and the answers to them."""
    for part in batches(records):
        db.execute(delete(statements).where(or_(_c.record.in_(part), _c.question.in_(part))))
        db.execute(delete(statement_marks).where(_m.record.in_(part)))


def changed_since(db: Connection, space: int, version: int) -> Iterator[Columns]:
    """In the order of their keys."""
    return map(by_column, _CHANGED.stream(db, _BATCH, space=space, version=version))


def by_column(rows: Sequence[Sequence[Any]]) -> Columns:
    """There must be some rows."""
    return dict(zip(StatementRow._fields, zip(*rows, strict=True), strict=True))


def count(db: Connection, space: int) -> int:
    return int(_COUNT.rows(db, space=space)[0][0])


def all_keys(db: Connection, space: int) -> list[int]:
    return [key for (key,) in _KEYS.rows(db, space=space)]


def by_key(db: Connection, keys: Collection[int]) -> dict[int, StatementRow]:
    return {row[0]: StatementRow(*row) for row in _BY_KEY.rows_among(db, list(keys))}


def newest_keys(db: Connection, space: int, attribute: str, limit: int) -> list[int]:
    """Of the statements on an attribute that were found last."""
    return [key for (key,) in _NEWEST_KEYS.rows(db, space=space, attribute=attribute, limit=limit)]


def latest_vectors(db: Connection, space: int, limit: int, attribute: str | None = None) -> list[Any]:
    """The key, the attribute and the vector of those that were found last."""
    if attribute is None:
        return _LATEST.rows(db, space=space, limit=limit)
    return _LATEST_ON.rows(db, space=space, limit=limit, attribute=attribute)


def wordings(db: Connection, keys: Collection[int]) -> dict[int, str | None]:
    """As an LLM has tidied them."""
    return {key: texts.first(body) for key, body in _WORDINGS.rows_among(db, list(keys))}


def worded_with(db: Connection, records: Collection[int]) -> tuple[list[int], list[int]]:
    """What else these records' statements may show: the questions' records, and the tidied statements."""
    rows = _WORDED_WITH.rows_among(db, list(records))
    return [question for _, question, _ in rows if question], [key for key, _, body in rows if body]


def to_tidy(db: Connection, limit: int) -> tuple[int, list[StatementRow]]:
    """A space, and those of its statements that wait for the LLM. Empty if none do."""
    space = db.scalar(select(_c.space).where(_c.to_tidy).limit(1)) or 0
    waiting = _ROWS.where(_c.space == space, _c.to_tidy).order_by(_c.key).limit(limit)
    return space, [StatementRow(*row) for row in db.execute(waiting)]


def save_tidied(db: Connection, space: SpaceRow, row: StatementRow, wording: str | None) -> None:
    """Unless it is gone, or another worker was first."""
    values = {"to_tidy": False, "changed": space.version, "lasting": row.lasting, "links": row.links}
    is_saved = db.execute(update(statements).where(_c.key == row.key, _c.to_tidy).values(values)).rowcount
    if is_saved and wording:
        db.execute(update(statements).where(_c.key == row.key).values(body=texts.put(db, wording)))


def marks(db: Connection, space: int) -> list[Mark]:
    rows = sorted(_MARKS.rows(db, space=space))
    return [
        Mark(record, place, bool(pinned), bool(dismissed), kept)
        for record, place, pinned, dismissed, kept in rows
    ]


def dismissed_in(db: Connection, records: Sequence[int]) -> set[tuple[int, int]]:
    """The sentences of these records that were dismissed, each as its record and its place."""
    return {(record, place) for record, place in _DISMISSED.rows_among(db, records)}


def set_mark(db: Connection, space: SpaceRow, mark: Mark) -> None:
    db.execute(delete(statement_marks).where(_m.record == mark.record, _m.place == mark.place))
    db.execute(insert(statement_marks).values(space=space.key, **mark._asdict()))
    announce(db, space)


def read_head(db: Connection, weights: str) -> bytes | None:
    """The head that was fitted on the store's embedder, to imitate these shipped weights."""
    data: bytes | None = db.scalar(select(statement_head.c.data).where(statement_head.c.weights == weights))
    return data


def write_head(db: Connection, weights: str, data: bytes) -> None:
    db.execute(delete(statement_head))
    db.execute(insert(statement_head).values(weights=weights, data=data))
