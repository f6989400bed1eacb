"""Rows of core blocks."""

from sqlalchemy import Connection, bindparam, delete, insert, select

from fieldmem_core.store.schema import blocks
from fieldmem_core.store.sql.precompiled import Precompiled

_c = blocks.c
_ALL = Precompiled(select(_c.name, _c.text).where(_c.space == bindparam("space")).order_by(_c.name))


def read(db: Connection, space: int) -> dict[str, str]:
    return dict(_ALL.rows(db, space=space))


def write(db: Connection, space: int, name: str, text: str) -> None:
    """Empty text removes the block."""
    db.execute(delete(blocks).where(_c.space == space, _c.name == name))
    if text:
        db.execute(insert(blocks).values(space=space, name=name, text=text))
