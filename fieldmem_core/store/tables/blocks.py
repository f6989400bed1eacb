"""Rows of core blocks."""

from sqlalchemy import Connection, bindparam, delete, insert, select

from fieldmem_core.store.schema import blocks

_ALL = select(blocks).where(blocks.c.space == bindparam("space")).order_by(blocks.c.name)


def read(db: Connection, space: int) -> dict[str, str]:
    return {row.name: row.text for row in db.execute(_ALL, {"space": space})}


def write(db: Connection, space: int, name: str, text: str) -> None:
    """Empty text removes the block."""
    db.execute(delete(blocks).where(blocks.c.space == space, blocks.c.name == name))
    if text:
        db.execute(insert(blocks).values(space=space, name=name, text=text))
