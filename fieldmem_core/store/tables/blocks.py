"""Rows of core blocks."""

from sqlalchemy import Connection, bindparam, delete, insert, select

from fieldmem_core.store.schema import blocks
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts

_c = blocks.c
_ALL = Precompiled(select(texts.of(_c.body)).where(_c.space == bindparam("space")))


def read(db: Connection, space: int) -> dict[str, str]:
    """In the order of their names."""
    return dict(sorted(texts.unpack(body, 2) for (body,) in _ALL.rows(db, space=space)))


def write(db: Connection, space: int, name: str, text: str) -> None:
    """Empty text removes the block."""
    db.execute(delete(blocks).where(_c.space == space, _c.name_digest == texts.digest(name)))
    if text:
        db.execute(
            insert(blocks).values(space=space, name_digest=texts.digest(name), body=texts.put(db, name, text))
        )
