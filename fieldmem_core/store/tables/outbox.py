"""Rows of the outbox and of vectors."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, literal, or_, select, update

from fieldmem_core.store.schema import (
    cases,
    outbox,
    records,
    repairs,
    spaces,
    statement_head,
    statements,
    vectors,
)
from fieldmem_core.store.sql.database import batches, read_meta, write_meta
from fieldmem_core.store.sql.precompiled import AMONG, Precompiled
from fieldmem_core.store.tables import record_body
from fieldmem_core.values.arrays import STORED_FLOAT, Floats, to_vector


class Step(StrEnum):
    """What is owed for a record."""

    EMBED = "embed"
    PUT = "put"
    """Its vectors are in SQL, and go into Chroma next."""
    DROP = "drop"
    """Its old vectors must leave Chroma."""
    READ = "read"
    """It is embedded, and is to be read for its statements."""
    READ_LATER = "read_later"
    """The same, for a history that came all at once. No recall waits for much of that."""


class Unembedded(NamedTuple):
    key: int
    """In the outbox."""
    text: str
    speaker: str | None
    detail: str | None


class OwedToChroma(NamedTuple):
    key: int
    """In the outbox."""
    space: int
    record: int
    data: bytes | None
    """Its vectors, if it still has any."""


_c = outbox.c
_QUEUE = Precompiled(insert(outbox).values({name: bindparam(name) for name in ("step", "space", "record")}))
_UNEMBEDDED = Precompiled(
    select(_c.key, record_body.WHOLE, records.c.head)
    .select_from(outbox)
    .join(records, records.c.key == _c.record)
    .where(_c.step == Step.EMBED, _c.space == bindparam("space"), _c.key > bindparam("after"))
    .order_by(_c.key)
    .limit(bindparam("limit"))
)
# With `step == EMBED`, SQLite would scan all that is owed instead of looking up the keys.
_CLAIM = (
    update(outbox)
    .where(_c.key.in_(bindparam("keys", expanding=True)), _c.step != Step.PUT)
    .values(step=Step.PUT)
    .returning(_c.key, _c.record)
)
# A reply holds no statements, unlike what the assistant noted down, which is unverified.
_MAY_STATE = (~records.c.is_procedure, or_(~records.c.assistant, ~records.c.verified))
_TO_READ = select(literal(Step.READ.value), records.c.space, records.c.key).where(*_MAY_STATE)
_OWE_READING = Precompiled(
    insert(outbox).from_select(
        ["step", "space", "record"], _TO_READ.where(records.c.key == bindparam("saved"))
    )
)
_OF_STEP = (_c.step == bindparam("step"), _c.space == bindparam("space"))
_NEWEST_OWED = Precompiled(
    select(_c.key, _c.record).where(*_OF_STEP).order_by(_c.record.desc()).limit(bindparam("limit"))
)
_UNREAD = Precompiled(
    select(_c.step)
    .where(_c.step.in_([bindparam("now"), bindparam("later")]), _c.space == bindparam("space"))
    .order_by(_c.step)
    .limit(bindparam("limit"))
)
_SAVE = Precompiled(insert(vectors))
_VECTORS = Precompiled(select(vectors.c.record, vectors.c.data).where(vectors.c.record.in_(AMONG)))


def queue(db: Connection, step: Step, space: int, keys: Sequence[int]) -> None:
    _QUEUE.for_each(db, ({"step": step, "space": space, "record": key} for key in keys))


def withdraw(db: Connection, space: int, keys: Sequence[int]) -> None:
    """Cancel what is owed for these records, and remove their vectors: here now, in Chroma later."""
    for part in batches(keys):
        db.execute(delete(outbox).where(_c.record.in_(part), _c.step != Step.DROP))
        embedded = db.scalars(delete(vectors).where(vectors.c.record.in_(part)).returning(vectors.c.record))
        queue(db, Step.DROP, space, list(embedded))


def spaces_owed(db: Connection, step: Step, limit: int | None = None) -> list[int]:
    return list(db.scalars(select(_c.space).where(_c.step == step).distinct().limit(limit)))


def newest_owed(db: Connection, step: Step, space: int, limit: int) -> dict[int, int]:
    """The keys of records, by their keys in the outbox."""
    return dict(_NEWEST_OWED.rows(db, step=step.value, space=space, limit=limit))


def unread(db: Connection, space: int, limit: int) -> dict[Step, int]:
    """How many records are owed each step of reading. Counting ends at `limit`."""
    rows = _UNREAD.rows(db, now=Step.READ.value, later=Step.READ_LATER.value, space=space, limit=limit)
    return Counter(Step(step) for (step,) in rows)


def claim_all(db: Connection, keys: Sequence[int]) -> bool:
    """Take these rows if all are still there. The caller holds their space's lock."""
    if db.scalar(select(func.count()).where(_c.key.in_(keys))) != len(keys):
        return False
    db.execute(delete(outbox).where(_c.key.in_(keys)))
    return True


def put_off_reading(db: Connection, space: int) -> None:
    db.execute(update(outbox).where(_c.step == Step.READ, _c.space == space).values(step=Step.READ_LATER))


def unembedded(db: Connection, space: int, after: int, limit: int) -> list[Unembedded]:
    return [_unembedded(*row) for row in _UNEMBEDDED.rows(db, space=space, after=after, limit=limit)]


def one_embedded(db: Connection) -> tuple[Unembedded, bytes] | None:
    """Any record that has vectors, with them."""
    query = (
        select(records.c.key, record_body.WHOLE, records.c.head, vectors.c.data)
        .select_from(records)
        .join(vectors)
    )
    return next(((_unembedded(*values), data) for *values, data in db.execute(query.limit(1))), None)


def save_vectors(db: Connection, data: Mapping[int, bytes]) -> list[int]:
    """Save vectors by outbox key, unless their record was updated, forgotten or embedded meanwhile.

    Returns the keys of the records that got one.
    """
    claimed = db.execute(_CLAIM, {"keys": list(data)}).all()
    _SAVE.for_each(db, ({"record": row.record, "data": data[row.key]} for row in claimed))
    _OWE_READING.for_each(db, ({"saved": row.record} for row in claimed))
    return [row.record for row in claimed]


def for_chroma(db: Connection, step: Step, limit: int) -> list[OwedToChroma]:
    query = select(_c.key, _c.space, _c.record, vectors.c.data).outerjoin(
        vectors, vectors.c.record == _c.record
    )
    return [OwedToChroma(*row) for row in db.execute(query.where(_c.step == step).limit(limit))]


def finish(db: Connection, keys: Sequence[int]) -> None:
    # A row that is locked is being withdrawn, by a write that may be waiting for another of these.
    done = select(_c.key).where(_c.key.in_(keys)).with_for_update(skip_locked=True)
    db.execute(delete(outbox).where(_c.key.in_(done)))


def backlog(db: Connection) -> dict[Step, int]:
    counts = db.execute(select(_c.step, func.count()).group_by(_c.step))
    return dict.fromkeys(Step, 0) | {Step(step): count for step, count in counts}


def not_in_chroma(db: Connection, space: int) -> list[int]:
    return list(db.scalars(select(_c.record).where(_c.step == Step.PUT, _c.space == space)))


def read_vectors(db: Connection, keys: Sequence[int]) -> Iterator[dict[int, bytes]]:
    """The vectors of those of the records that have any, in batches."""
    for part in batches(keys):
        yield dict(_VECTORS.rows_among(db, part))


def first_vectors(db: Connection, keys: Sequence[int], dimensions: int) -> dict[int, Floats]:
    """The vector of the first chunk of those of the records that have any."""
    return {key: to_vector(data, dimensions) for part in read_vectors(db, keys) for key, data in part.items()}


def chunk_count(db: Connection, dimensions: int) -> int:
    size = int(db.scalar(select(func.sum(func.length(vectors.c.data)))) or 0)
    return size // (STORED_FLOAT.itemsize * dimensions)


def requeue_unsound(db: Connection, dimensions: int) -> dict[int, list[int]]:
    """Owe a vector to each record that has none coming, or a torn one. Returns their keys by space."""
    size = func.length(vectors.c.data)
    coming = exists().where(_c.record == records.c.key, _c.step == Step.EMBED)
    torn = or_(size == 0, size % (STORED_FLOAT.itemsize * dimensions or 1) != 0)
    unsound = or_(vectors.c.record.is_(None) & ~coming, torn)
    found = defaultdict(list)
    for row in db.execute(select(records.c.space, records.c.key).outerjoin(vectors).where(unsound)).all():
        found[row.space].append(row.key)
    for space, keys in found.items():
        withdraw(db, space, keys)
        for part in batches(keys):  # they are read again
            db.execute(delete(statements).where(statements.c.record.in_(part)))
        queue(db, Step.EMBED, space, keys)
    return found


def restart_chroma(db: Connection) -> str:
    """Name a new Chroma index, and owe it every vector."""
    db.execute(delete(outbox).where(_c.step.in_([Step.PUT, Step.DROP])))
    owed = select(literal(Step.PUT.value), records.c.space, records.c.key).join(vectors)
    db.execute(insert(outbox).from_select(["step", "space", "record"], owed))
    name = uuid.uuid4().hex
    _retire_chroma(db, name)
    return name


def restart_embedding(db: Connection) -> None:
    """Discard every vector and statement, and owe each record a new one."""
    db.execute(delete(outbox))
    db.execute(delete(vectors))
    db.execute(delete(statements))
    db.execute(delete(statement_head))
    owed = select(literal(Step.EMBED.value), records.c.space, records.c.key)
    db.execute(insert(outbox).from_select(["step", "space", "record"], owed))
    db.execute(update(cases).values(vector=None))
    db.execute(update(repairs).values(vector=None))
    db.execute(update(spaces).values(version=spaces.c.version + 1, repaired=spaces.c.version + 1))
    write_meta(db, embedder=None, dimensions=None, probe=None)
    _retire_chroma(db, None)


def _unembedded(key: int, body: bytes, head: int) -> Unembedded:
    text, _, detail = record_body.words(body, head)
    return Unembedded(key, text, record_body.names(body).speaker, detail)


def _retire_chroma(db: Connection, name: str | None) -> None:
    """The old names are kept until what they name has been removed."""
    meta = read_meta(db)
    old_names = f"{meta.get('chroma_before', '')} {meta.get('chroma', '')}".strip()
    write_meta(db, chroma=name, chroma_before=old_names)
