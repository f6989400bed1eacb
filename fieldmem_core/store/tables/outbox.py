"""Rows of the outbox and of vectors. A record goes from `embed` to `put`, and leaves by `drop`."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, literal, or_, select, update

from fieldmem_core.store.schema import cases, outbox, records, repairs, spaces, vectors
from fieldmem_core.store.sql.database import batches, read_meta, write_meta
from fieldmem_core.store.sql.precompiled import Precompiled

EMBED, PUT, DROP = "embed", "put", "drop"

Row = Any

_c = outbox.c
_QUEUE = Precompiled(insert(outbox).values({name: bindparam(name) for name in ("step", "space", "record")}))
_UNEMBEDDED = (
    select(_c.key, records.c.text, records.c.speaker, records.c.detail, spaces.c.name.label("space_name"))
    .join(records, records.c.key == _c.record)
    .join(spaces, spaces.c.key == records.c.space)
    .where(_c.step == EMBED, _c.space == bindparam("space"), _c.key > bindparam("after"))
    .order_by(_c.key)
    .limit(bindparam("limit"))
)
_CLAIM = (
    update(outbox)
    .where(
        _c.key.in_(bindparam("keys", expanding=True)), _c.step != PUT
    )  # with == SQLite scans all that is owed
    .values(step=PUT)
    .returning(_c.key, _c.record)
)
_SAVE = Precompiled(insert(vectors))
_VECTORS = select(vectors).where(vectors.c.record.in_(bindparam("keys", expanding=True)))


def queue(db: Connection, step: str, space: int, keys: Sequence[int]) -> None:
    _QUEUE.for_each(db, ({"step": step, "space": space, "record": key} for key in keys))


def withdraw(db: Connection, space: int, keys: Sequence[int]) -> None:
    """Cancel what is owed for these records, and remove their vectors: here now, in Chroma later."""
    for part in batches(keys):
        db.execute(delete(outbox).where(_c.record.in_(part), _c.step != DROP))
        embedded = db.scalars(delete(vectors).where(vectors.c.record.in_(part)).returning(vectors.c.record))
        queue(db, DROP, space, list(embedded))


def spaces_to_embed(db: Connection) -> list[int]:
    return list(db.scalars(select(_c.space).where(_c.step == EMBED).distinct()))


def unembedded(db: Connection, space: int, after: int, limit: int) -> Sequence[Row]:
    return db.execute(_UNEMBEDDED, {"space": space, "after": after, "limit": limit}).all()


def save_vectors(db: Connection, data: Mapping[int, bytes]) -> list[int]:
    """Save vectors by outbox key, unless their record was updated, forgotten or embedded meanwhile.

    Returns the keys of the records that got one.
    """
    claimed = db.execute(_CLAIM, {"keys": list(data)}).all()
    _SAVE.for_each(db, ({"record": row.record, "data": data[row.key]} for row in claimed))
    return [row.record for row in claimed]


def for_chroma(db: Connection, limit: int) -> Sequence[Row]:
    """The next rows of one step. Drops go first, since they concern older vectors than any put."""
    query = select(outbox, vectors.c.data).outerjoin(vectors, vectors.c.record == _c.record).limit(limit)
    return db.execute(query.where(_c.step == DROP)).all() or db.execute(query.where(_c.step == PUT)).all()


def finish(db: Connection, keys: Sequence[int]) -> None:
    db.execute(delete(outbox).where(_c.key.in_(keys)))


def backlog(db: Connection) -> dict[str, int]:
    counts = db.execute(select(_c.step, func.count()).group_by(_c.step))
    return {EMBED: 0, PUT: 0, DROP: 0} | {row[0]: row[1] for row in counts}


def not_in_chroma(db: Connection, space: int) -> list[int]:
    return list(db.scalars(select(_c.record).where(_c.step == PUT, _c.space == space)))


def read_vectors(db: Connection, keys: Sequence[int]) -> Iterator[Sequence[Row]]:
    return (db.execute(_VECTORS, {"keys": part}).all() for part in batches(keys))


def chunk_count(db: Connection, dimensions: int) -> int:
    return int(db.scalar(select(func.sum(func.length(vectors.c.data)))) or 0) // (4 * dimensions)


def requeue_unsound(db: Connection, dimensions: int) -> dict[int, list[int]]:
    """Owe a vector to each record that has none coming, or a torn one. Returns their keys by space."""
    size = func.length(vectors.c.data)
    coming = exists().where(_c.record == records.c.key, _c.step == EMBED)
    unsound = or_(vectors.c.record.is_(None) & ~coming, size == 0, size % (4 * dimensions or 1) != 0)
    found = defaultdict(list)
    for row in db.execute(select(records.c.space, records.c.key).outerjoin(vectors).where(unsound)).all():
        found[row.space].append(row.key)
    for space, keys in found.items():
        withdraw(db, space, keys)
        queue(db, EMBED, space, keys)
    return found


def restart_chroma(db: Connection) -> str:
    """Name a new Chroma index, and owe it every vector."""
    db.execute(delete(outbox).where(_c.step != EMBED))
    owed = select(literal(PUT), records.c.space, records.c.key).join(vectors)
    db.execute(insert(outbox).from_select(["step", "space", "record"], owed))
    name = uuid.uuid4().hex
    _retire_chroma(db, name)
    return name


def _retire_chroma(db: Connection, name: str | None) -> None:
    """The old names are kept until what they name has been removed."""
    meta = read_meta(db)
    write_meta(
        db, chroma=name, chroma_before=f"{meta.get('chroma_before', '')} {meta.get('chroma', '')}".strip()
    )


def restart_embedding(db: Connection) -> None:
    """Discard every vector, and owe each record a new one."""
    db.execute(delete(outbox))
    db.execute(delete(vectors))
    owed = select(literal(EMBED), records.c.space, records.c.key)
    db.execute(insert(outbox).from_select(["step", "space", "record"], owed))
    db.execute(update(cases).values(vector=None))
    db.execute(update(repairs).values(vector=None))
    db.execute(update(spaces).values(version=spaces.c.version + 1, repaired=spaces.c.version + 1))
    write_meta(db, embedder=None, dimensions=None)
    _retire_chroma(db, None)
