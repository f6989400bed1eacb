"""Digests of what has been imported into a space, by which a later import knows what was forgotten since."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, bindparam, insert, select

from fieldmem_core.store.schema import imported
from fieldmem_core.store.sql.precompiled import AMONG, Precompiled

_c = imported.c
_OF_SPACE = select(_c.mark).where(_c.space == bindparam("space"))
_AMONG = Precompiled(_OF_SPACE.where(_c.mark.in_(AMONG)))


def among(db: Connection, space: int, marks: Collection[bytes]) -> set[bytes]:
    return {bytes(mark) for (mark,) in _AMONG.rows_among(db, list(marks), space=space)}


def add(db: Connection, space: int, marks: Collection[bytes]) -> None:
    if new := set(marks) - among(db, space, marks):
        db.execute(insert(imported), [{"space": space, "mark": mark} for mark in sorted(new)])


def of_space(db: Connection, space: int) -> Iterator[bytes]:
    return iter(db.scalars(_OF_SPACE.order_by(_c.mark), {"space": space}))
