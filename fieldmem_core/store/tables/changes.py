"""How a process that holds a space in memory learns what has changed since the version that it has."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Boolean, Connection, bindparam, insert, or_, select, update

from fieldmem_core.store.schema import records, removals, vectors
from fieldmem_core.store.sql.precompiled import AMONG, Precompiled
from fieldmem_core.store.tables import record_body
from fieldmem_core.store.tables.spaces import SpaceRow

Columns = dict[str, Sequence[Any]]
"""Changed rows, column by column."""

_c = records.c
_BATCH = 4096
_INDEXED = (
    "key", "revision", "at", "layer", "assistant", "is_procedure", "archived", "importance", "private",
    "pinned", "use", "used_at", "weight", "successor", "expires", "traits", "verified",
)  # fmt: skip
_SINCE = (_c.space == bindparam("space"), _c.changed > bindparam("version"))
_COLUMNS = (*(_c[name] for name in _INDEXED), record_body.HEAD.label("head"))


def _changed(vector_column: Any) -> Precompiled:
    may_see = or_(~_c.private, bindparam("own", type_=Boolean))
    query = select(*_COLUMNS, vector_column.label("data")).outerjoin(vectors).where(*_SINCE, may_see)
    return Precompiled(query.order_by(_c.changed, _c.key))


_WITH_VECTORS = _changed(vectors.c.data)
_WITHOUT_VECTORS = _changed(vectors.c.record)
_BY_KEY = Precompiled(
    select(*_COLUMNS, vectors.c.record.label("data")).outerjoin(vectors).where(_c.key.in_(AMONG))
)
_REMOVED = Precompiled(
    select(removals.c.record).where(
        removals.c.space == bindparam("space"), removals.c.changed > bindparam("version")
    )
)
_PRIVATE = Precompiled(select(_c.key).where(*_SINCE, _c.private))
_TOUCH = Precompiled(
    update(records).where(_c.key == bindparam("record")).values(changed=bindparam("version"))
)


def touch(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """Have every index read these records again."""
    _TOUCH.for_each(db, [{"record": key, "version": space.version} for key in keys])


def note_removed(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """Have every index drop these records."""
    db.execute(insert(removals), [{"space": space.key, "changed": space.version, "record": k} for k in keys])


def changed_since(
    db: Connection, space: int, version: int, *, own: bool, with_vectors: bool
) -> Iterator[Columns]:
    """What an index needs of each record that was changed after `version`.

    Private records are given only to the index of their `own` space. Without `with_vectors`, the column
    "data" tells only whether there is a vector.
    """
    query = _WITH_VECTORS if with_vectors else _WITHOUT_VECTORS
    for rows in query.stream(db, _BATCH, space=space, version=version, own=own):
        yield _by_column(query, rows)


def of_records(db: Connection, keys: Sequence[int]) -> Columns:
    """The same for these records, of which there must be some, without their vectors."""
    return _by_column(_BY_KEY, _BY_KEY.rows_among(db, keys))


def gone_since(db: Connection, space: int, version: int, *, own: bool) -> list[int]:
    """The records that an index must drop. For a coupled space, a record that became private is gone."""
    rows = _REMOVED.rows(db, space=space, version=version)
    if not own:
        rows += _PRIVATE.rows(db, space=space, version=version)
    return [key for (key,) in rows]


def _by_column(query: Precompiled, rows: Sequence[Any]) -> Columns:
    columns = dict(zip(query.columns, zip(*rows, strict=True), strict=True))
    return {**columns, **record_body.columns(columns["head"])}
