"""The triggers that erase a text when its row is deleted or refers to another.

They are the database's and not ours, so that no cascade and no later feature can leave a text behind.
"""

from collections.abc import Iterator

from sqlalchemy import Connection, LargeBinary

from fieldmem_core.store.schema import meta, tables, word_columns


def create(db: Connection) -> None:
    for statement in _on_sqlite() if db.dialect.name == "sqlite" else _on_postgres():
        db.exec_driver_sql(statement)


def _on_sqlite() -> Iterator[str]:
    for column in word_columns():
        table = column.table.name
        name = column.name
        erase = f"""BEGIN
            UPDATE texts SET body = zeroblob(length(body)) WHERE key = OLD.{name};
            INSERT INTO free_texts (size, slot) SELECT length(body), key FROM texts WHERE key = OLD.{name};
        END"""
        yield f"CREATE TRIGGER {table}_{name}_deleted AFTER DELETE ON {table} {erase}"
        changed = f"AFTER UPDATE OF {name} ON {table} WHEN OLD.{name} IS NOT NEW.{name}"
        yield f"CREATE TRIGGER {table}_{name}_changed {changed} {erase}"


def _on_postgres() -> Iterator[str]:
    """A server never overwrites a row, so there a text is deleted, and `compact` takes its bytes."""
    for name in sorted({column.name for column in word_columns()}):
        yield f"""CREATE FUNCTION erase_{name}() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN DELETE FROM fieldmem.texts WHERE key = OLD.{name}; RETURN NULL; END $$"""
    for column in word_columns():
        table = f'"{column.table.name}"'
        name = column.name
        erase = f"EXECUTE FUNCTION erase_{name}()"
        yield f"CREATE TRIGGER {name}_deleted AFTER DELETE ON {table} FOR EACH ROW {erase}"
        changed = (
            f"AFTER UPDATE OF {name} ON {table} FOR EACH ROW WHEN (OLD.{name} IS DISTINCT FROM NEW.{name})"
        )
        yield f"CREATE TRIGGER {name}_changed {changed} {erase}"
    # ANALYZE copies values into pg_stats, where they outlive their rows. No query filters by these columns.
    unindexed = [
        c for table in tables.sorted_tables for c in table.c if c.name in ("body", "data", "vector", "traits")
    ]
    for blob in (*(each for each in unindexed if isinstance(each.type, LargeBinary)), meta.c.value):
        yield f'ALTER TABLE "{blob.table.name}" ALTER COLUMN {blob.name} SET STATISTICS 0'
