"""Rows of records: writing, reading, and following their changes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from sqlalchemy import Boolean, Connection, bindparam, delete, exists, func, insert, or_, select, update

from fieldmem_core.store.schema import links, records, removals, revisions, vectors
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import ledger, outbox
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values.checks import name as checked_name
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Record, Revision

Row = Any

# Kinds of link: from a recalled memory to the reply or episode that it went into, to a reflection or skill
# from its evidence and from all that it was written from, and from a memory to the duplicates merged into it.
FED, EVIDENCE, SEEN, COPY = "fed", "evidence", "seen", "copy"
# Why a record is archived.
ASKED, FADED, MERGED, HARMFUL = "asked", "faded", "merged", "harmful"

_PLAIN = ("id", "text", "role", "speaker", "thread", "layer", "importance", "superseded_by")
_FLAGS = ("verified", "archived", "private", "pinned")

_c = records.c
_IN_SPACE = _c.space == bindparam("space")
_WHOLE_NAMES = [str(column.name) for column in _c if column.name not in ("traits", "postings")]
WHOLE = select(*(_c[name] for name in _WHOLE_NAMES))
_BY_ID = WHOLE.where(_IN_SPACE, _c.id.in_(bindparam("ids", expanding=True)))
_INSERT = insert(records).returning(_c.id, _c.key)
_TOUCH = (
    update(records).where(_c.key.in_(bindparam("keys", expanding=True))).values(changed=bindparam("version"))
)
_NOT_INDEXED = (
    "space",
    "id",
    "changed",
    "text",
    "metadata",
    "detail",
    "verified",
    "private",
    "superseded_by",
)
_INDEXED = [*(c for c in _c if c.name not in _NOT_INDEXED), _c.detail.is_not(None).label("procedure")]
_CHANGED = {
    held: Precompiled(
        select(*_INDEXED, (vectors.c.data if held else vectors.c.record).label("data"))
        .outerjoin(vectors)
        .where(
            _IN_SPACE, _c.changed > bindparam("version"), or_(~_c.private, bindparam("own", type_=Boolean))
        )
        .order_by(_c.changed, _c.key)
    )
    for held in (True, False)
}
_REMOVED = Precompiled(
    select(removals.c.record).where(
        removals.c.space == bindparam("space"), removals.c.changed > bindparam("version")
    )
)
_KEYS = [f"key{n}" for n in range(24)]
_BY_KEY = Precompiled(WHOLE.where(_c.key.in_([bindparam(name) for name in _KEYS])))


def add(db: Connection, space: SpaceRow, rows: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """Insert the rows and queue them for embedding. Returns their keys by id."""
    if not rows:
        return {}
    fixed = {"space": space.key, "changed": space.version, "revision": 0}
    keys: dict[str, int] = {
        row.id: row.key for row in db.execute(_INSERT, [{**row, **fixed} for row in rows])
    }
    outbox.queue(db, outbox.EMBED, space.key, sorted(keys.values()))
    return keys


def change(db: Connection, space: SpaceRow, keys: Sequence[int], **values: Any) -> None:
    for part in batches(keys):
        db.execute(update(records).where(_c.key.in_(part)).values(changed=space.version, **values))


def touch(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """Have every index read these records again."""
    db.execute(_TOUCH, {"keys": keys, "version": space.version})


def reload(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    """Have every index drop these records, and read them afresh."""
    db.execute(insert(removals), [{"space": space.key, "changed": space.version, "record": k} for k in keys])
    change(db, space, keys)


def revise(db: Connection, space: SpaceRow, old: Row, now: int, **values: Any) -> None:
    """Replace a record's content, and keep what it was."""
    past = {"text": old.text, "metadata": old.metadata, "revision": old.revision, "replaced": now}
    db.execute(insert(revisions).values(record=old.key, **past))
    change(db, space, [old.key], revision=old.revision + 1, **values)
    if values["text"] != old.text:
        outbox.withdraw(db, space.key, [old.key])
        outbox.queue(db, outbox.EMBED, space.key, [old.key])


def give_history(db: Connection, space: SpaceRow, key: int, past: Sequence[tuple[str, str, int]]) -> None:
    """To a new record: each earlier text and metadata, with the time that it was replaced."""
    if past:
        names = ("text", "metadata", "replaced")
        rows = [
            {"record": key, "revision": n, **dict(zip(names, old, strict=True))} for n, old in enumerate(past)
        ]
        db.execute(insert(revisions), rows)
        change(db, space, [key], revision=len(past))


def remove(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    for part in batches(keys):
        ledger.remove_made_from(db, part)
        outbox.withdraw(db, space.key, part)
        db.execute(delete(records).where(_c.key.in_(part)))
        db.execute(
            insert(removals), [{"space": space.key, "changed": space.version, "record": k} for k in part]
        )


def by_id(db: Connection, space: int, ids: Sequence[str]) -> dict[str, Row]:
    return {row.id: row for part in batches(ids) for row in db.execute(_BY_ID, {"space": space, "ids": part})}


def find(db: Connection, space: SpaceRow | None, id: str) -> Row | None:
    checked_name(id, "id")
    return by_id(db, space.key, [id]).get(id) if space else None


def merge_target(db: Connection, row: Row) -> Row:
    """The record that this one was merged into, or itself."""
    while row.archived == MERGED and row.successor:
        row = by_key(db, [row.successor])[row.successor]
    return row


def leads_to(db: Connection, start: int | None, end: int) -> bool:
    """Whether following successors from one record reaches the other."""
    while start and start != end:
        start = by_key(db, [start])[start].successor
    return start == end


def total(db: Connection) -> int:
    return int(db.execute(select(func.count()).select_from(records)).scalar_one())


def by_key(db: Connection, keys: Sequence[int]) -> dict[int, Row]:
    parts = (dict(zip_longest(_KEYS, part)) for part in batches(keys, len(_KEYS)))
    return {row.key: row for part in parts for row in _BY_KEY.rows(db, **part)}


def all_keys(db: Connection, space: int) -> list[int]:
    return list(db.scalars(select(_c.key).where(_c.space == space)))


def ids_by_key(db: Connection, space: int) -> dict[int, str]:
    return {row.key: row.id for row in db.execute(select(_c.key, _c.id).where(_c.space == space))}


def in_force(db: Connection, space: int, now: int, after: int = 0) -> Sequence[Row]:
    """What was told and still stands, in the order of keys: not archived, superseded or derived."""
    derived = exists().where(links.c.target == _c.key, links.c.kind == EVIDENCE)
    query = WHOLE.where(_IN_SPACE, _c.key > after, _c.successor.is_(None), ~derived, *alive(now))
    return db.execute(
        query.where(_c.detail.is_(None), _c.weight.is_(None)).order_by(_c.key), {"space": space}
    ).all()


def weighted(db: Connection, space: int, now: int) -> Sequence[Row]:
    """The records in force that have a utility weight."""
    query = WHOLE.where(_c.space == space, _c.weight.is_not(None), _c.successor.is_(None), *alive(now))
    return db.execute(query.order_by(_c.key)).all()


def predecessors(db: Connection, keys: Sequence[int]) -> list[Row]:
    return [row for part in batches(keys) for row in db.execute(WHOLE.where(_c.successor.in_(part)))]


def sources(db: Connection, key: int) -> Sequence[Row]:
    """A reflection's evidence, or the duplicates that were merged into a record."""
    keys = [*linked_to(db, [key], EVIDENCE), *descendants(db, [key], [COPY])]
    return sorted(by_key(db, keys).values(), key=lambda row: (row.at, row.key))


def use(db: Connection, space: SpaceRow, keys: Sequence[int], amount: float, now: int) -> None:
    change(db, space, keys, use=_c.use + amount, used_at=now)


def alive(now: int) -> tuple[Any, ...]:
    return _c.archived.is_(None), or_(_c.expires.is_(None), _c.expires > now)


def count(db: Connection, space: int, alive_at: int | None = None) -> int:
    """All of a space's records, or with `alive_at` those not archived or expired by then."""
    query = select(func.count()).select_from(records).where(_c.space == space)
    if alive_at is not None:
        query = query.where(*alive(alive_at))
    return int(db.execute(query).scalar_one())


def past_texts(db: Connection, keys: Sequence[int]) -> list[str]:
    query = select(revisions.c.text)
    return [text for part in batches(keys) for text in db.scalars(query.where(revisions.c.record.in_(part)))]


def history(db: Connection, current: Row) -> list[Revision]:
    """The versions of what this record superseded, and then its own."""
    chain, found = [(current, None)], list[Revision]()
    for row, _ in chain:  # grows as it goes
        chain += [(older, row.at) for older in predecessors(db, [row.key]) if older.archived != MERGED]
    for row, replaced in sorted(chain, key=lambda pair: (pair[0].at, pair[0].key)):
        query = select(revisions).where(revisions.c.record == row.key).order_by(revisions.c.revision)
        versions = [(old.text, old.metadata, old.replaced) for old in db.execute(query)]
        for text, metadata, until in (*versions, (row.text, row.metadata, replaced)):
            found.append(Revision(text, json.loads(metadata), None if until is None else to_datetime(until)))
    return found


def changed_since(
    db: Connection, space: int, version: int, *, own: bool, with_vectors: bool
) -> Iterator[dict[str, Sequence[Any]]]:
    """What the index needs of each record changed after `version`, in batches of columns.

    Private records are given only to the index of their `own` space. Without `with_vectors`, the column
    "data" tells only whether there is one.
    """
    query, values = _CHANGED[with_vectors], {"space": space, "version": version, "own": own}
    for rows in query.stream(db, 4096, **values):
        yield dict(zip(query.row._fields, zip(*rows, strict=True), strict=True))


def removed_since(db: Connection, space: int, version: int) -> list[int]:
    return [row.record for row in _REMOVED.rows(db, space=space, version=version)]


def link(db: Connection, kind: str, sources: Sequence[int], targets: Sequence[int]) -> None:
    if rows := [
        {"source": source, "target": target, "kind": kind} for source in sources for target in targets
    ]:
        db.execute(insert(links), rows)


def unlink(db: Connection, kind: str, target: int) -> None:
    db.execute(delete(links).where(links.c.target == target, links.c.kind == kind))


def linked_to(db: Connection, targets: Sequence[int], kind: str) -> list[int]:
    query = select(links.c.source).where(links.c.target.in_(targets), links.c.kind == kind)
    return list(db.scalars(query.distinct().order_by(links.c.source)))


def descendants(db: Connection, keys: Sequence[int], kinds: Sequence[str]) -> set[int]:
    """Whatever links of these kinds lead to, however indirectly."""
    found: set[int] = set()
    while keys:
        query = select(links.c.target).where(links.c.kind.in_(kinds))
        reached = {key for part in batches(keys) for key in db.scalars(query.where(links.c.source.in_(part)))}
        keys = list(reached - found)
        found |= reached
    return found


def as_mapping(row: Row) -> dict[str, Any]:
    return dict(zip(_WHOLE_NAMES, row, strict=True))


def fields(row: Mapping[str, Any], space: str) -> dict[str, Any]:
    """A row as the arguments of `Record`."""
    values = {name: row[name] for name in _PLAIN} | {name: bool(row[name]) for name in _FLAGS}
    values["space"], values["weight"] = space, row["weight"] or 1.0
    values["at"] = to_datetime(row["at"])
    values["expires"] = None if row["expires"] is None else to_datetime(row["expires"])
    values["metadata"] = {} if row["metadata"] == "{}" else json.loads(row["metadata"])
    return values


def to_record(row: Mapping[str, Any], space: str) -> Record:
    return Record(**fields(row, space))
