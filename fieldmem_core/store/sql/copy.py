"""Copying a whole store, as it was at one moment, into an empty one."""

from sqlalchemy import delete, insert, select

from fieldmem_core.errors import InputError
from fieldmem_core.store.schema import meta, tables, turns
from fieldmem_core.store.sql.database import Database, write_meta
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import spaces, texts

_ROWS = 1000


def copy(source: Database, target: Database) -> None:
    """One transaction, so that the target is whole or still empty."""
    with target.write() as to, source.read() as db:
        if spaces.any_exist(to) or to.execute(select(turns.c.key).limit(1)).first():
            raise InputError(f"There is already a store with memories at {target.location}.")
        to.execute(delete(meta))
        texts.drop_free(to)
        for table in tables.sorted_tables:
            # In the order of keys, since a text that went in between others would move them.
            for rows in Precompiled(select(table).order_by(*table.primary_key)).stream(db, _ROWS):
                to.execute(insert(table), [dict(zip(table.c.keys(), row, strict=True)) for row in rows])
        target.set_counters(to, source.counters(db))
        # The copy fills a Chroma of its own.
        write_meta(to, chroma=None, chroma_before=None, must_rewrite=None)
