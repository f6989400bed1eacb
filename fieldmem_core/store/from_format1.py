"""The step from format 1, in which each table held its own texts.

The old tables are renamed, the new ones made and filled, and the old ones dropped.
"""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, MetaData, Table, cast, func, insert, literal, null, select, update

from fieldmem_core.store import schema, triggers
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts
from fieldmem_core.values import roles

_PREFIX = "format1_"
_BATCH = 500  # rows

Row = dict[str, Any]


def migrate(db: Connection) -> None:
    old = _set_aside(db)
    schema.tables.create_all(db)
    triggers.create(db)
    for table in schema.tables.sorted_tables:
        if table.name in old:
            _copy(db, old[table.name], table)
    _register_threads(db)
    _undo_half_merges(db)
    db.execute(insert(schema.meta).values(name="spaces_share_secret", value="yes"))
    _keep_counters(db, list(old))
    _owe_reading(db)
    for table in reversed(schema.tables.sorted_tables):
        if table.name in old:
            db.exec_driver_sql(f"DROP TABLE {_PREFIX}{table.name}")


def _set_aside(db: Connection) -> dict[str, Table]:
    """Tables of other programs may share the database, and stay as they are."""
    found = MetaData()
    found.reflect(db, only=lambda name, _: name in schema.tables.tables)
    for name, table in found.tables.items():
        for index in table.indexes:
            db.exec_driver_sql(f'DROP INDEX "{index.name}"')
        db.exec_driver_sql(f'ALTER TABLE "{name}" RENAME TO {_PREFIX}{name}')
    renamed = MetaData()
    return {name: Table(_PREFIX + name, renamed, autoload_with=db) for name in found.tables}


def _copy(db: Connection, old: Table, new: Table) -> None:
    convert = _CONVERTERS.get(new.name)
    if convert is None:  # the database copies these by itself, which matters for the vectors
        # Only `turns` has new columns here: flags, and what may be unknown.
        columns = [
            old.c.get(each.name, cast(null(), each.type) if each.nullable else literal(False))
            for each in new.c
        ]
        db.execute(insert(new).from_select(new.c.keys(), select(*columns)))
        return
    query = Precompiled(select(old).order_by(*old.primary_key))
    for batch in query.stream(db, _BATCH):
        rows = [dict(zip(query.columns, values, strict=True)) for values in batch]
        rows = [row | convert(row) for row in rows]
        for column in (column.name for column in new.c if column.info.get("words")):
            holders = [row for row in rows if row[column] is not None]
            for row, key in zip(holders, texts.put_all(db, [row[column] for row in holders]), strict=True):
                row[column] = key
        db.execute(insert(new), [{column.name: row[column.name] for column in new.c} for row in rows])


def _packed(row: Row, *names: str) -> bytes:
    return texts.pack(*(row[name] for name in names))


def _record(row: Row) -> Row:
    head = _packed(row, "id", "role", "speaker", "thread") + row["postings"]
    return {
        "id_digest": texts.digest(row["id"]),
        "body": head + _packed(row, "text", "metadata", "detail"),
        "head": len(head),
        "assistant": roles.is_assistant(row["role"], row["speaker"]),
        "is_procedure": row["detail"] is not None,
        "superseded": row["superseded_by"] is not None,
    }


def _candidate(row: Row) -> Row:
    body = _packed(row, "id", "text", "reason", "trials", "plan")
    return {"id_digest": texts.digest(row["id"]), "text_digest": texts.digest(row["text"]), "body": body}


_CONVERTERS: dict[str, Callable[[Row], Row]] = {
    "spaces": lambda row: {
        "name_digest": texts.digest(row["name"]),
        "body": _packed(row, "name"),
        "stated": 0,
        "unlearned": 0,
    },
    "records": _record,
    "revisions": lambda row: {"body": _packed(row, "text", "metadata")},
    "repairs": lambda row: {
        "body": _packed(row, "question", "topic", "wording", "note"),
        "idempotency_digest": None,
    },
    "cases": lambda row: {"id_digest": texts.digest(row["id"]), "body": _packed(row, "id", "data")},
    "candidates": _candidate,
    "blocks": lambda row: {"name_digest": texts.digest(row["name"]), "body": _packed(row, "name", "text")},
    "windows": lambda row: {
        name: _packed(row, name) if row[name] else None for name in ("summary", "waiting")
    },
    "window_turns": lambda row: {"payload": _packed(row, "payload")},
}


def _register_threads(db: Connection) -> None:
    """A thread's space shows in its window or its records. One that has neither was erased."""
    turns = schema.turns.c
    spaces = schema.spaces.c
    threads = schema.threads.c
    with_window = select(schema.windows.c.thread, spaces.name_digest, literal(0)).join(schema.spaces)
    db.execute(insert(schema.threads).from_select(["thread", "owner", "erased_until"], with_window))
    others = select(turns.thread, func.max(turns.key)).where(turns.thread.not_in(select(threads.thread)))
    db.execute(insert(schema.threads).from_select(["thread", "erased_until"], others.group_by(turns.thread)))
    owner = select(spaces.name_digest).select_from(schema.turns.join(schema.records).join(schema.spaces))
    owner_of_thread = owner.where(turns.thread == threads.thread).limit(1).scalar_subquery()
    restored = update(schema.threads).where(threads.owner.is_(None), owner_of_thread.is_not(None))
    db.execute(restored.values(owner=owner_of_thread, erased_until=0))


def _undo_half_merges(db: Connection) -> None:
    """In format 1, a merged duplicate that was pinned or restored still counted as a copy."""
    records = schema.records.c
    links = schema.links.c
    is_half_merged = (
        records.successor.is_not(None),
        ~records.superseded,
        records.archived.is_distinct_from("merged"),
    )
    db.execute(
        schema.links.delete().where(
            links.kind == "copy", links.target.in_(select(records.key).where(*is_half_merged))
        )
    )
    db.execute(update(schema.records).where(*is_half_merged).values(successor=None))


def _owe_reading(db: Connection) -> None:
    """Format 1 had no statements. A record that is not embedded yet will be owed this once it is."""
    records = schema.records.c
    owed = select(literal("read_later"), records.space, records.key).join(schema.vectors)
    may_state = (~records.is_procedure, ~records.assistant | ~records.verified)
    db.execute(insert(schema.outbox).from_select(["step", "space", "record"], owed.where(*may_state)))


def _keep_counters(db: Connection, names: list[str]) -> None:
    """No key may be given out again, even that of a row that has been deleted."""
    for name in (name for name in names if "key" in schema.tables.tables[name].c):
        if db.dialect.name == "sqlite":
            db.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
            db.exec_driver_sql("UPDATE sqlite_sequence SET name = ? WHERE name = ?", (name, _PREFIX + name))
        else:
            last = func.pg_sequence_last_value(func.pg_get_serial_sequence(_PREFIX + name, "key"))
            db.execute(select(func.setval(func.pg_get_serial_sequence(name, "key"), func.coalesce(last, 1))))
