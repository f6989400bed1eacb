"""Rows of the standing field: its last state, and the uses since."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import fields, spaces
from fieldmem_core.store.schema import uses as use_log
from fieldmem_core.values.arrays import Floats, Ints

_ENTRY = np.dtype([("key", "<i8"), ("field", "<f4"), ("mask", "<f4")])


class Stored(NamedTuple):
    at: int
    keys: Ints
    field: Floats
    mask: Floats


def read(db: Connection, space: int) -> Stored | None:
    query = select(spaces.c.evolved, fields.c.data).join(fields).where(spaces.c.key == space)
    if (row := db.execute(query).first()) is None:
        return None
    entries = np.frombuffer(row.data, _ENTRY)
    return Stored(row.evolved, entries["key"], entries["field"], entries["mask"])


def write(db: Connection, space: int, state: Stored) -> None:
    """Store a state, which takes in every use up to its time."""
    entries = np.empty(len(state.keys), _ENTRY)
    entries["key"], entries["field"], entries["mask"] = state.keys, state.field, state.mask
    db.execute(delete(fields).where(fields.c.space == space))
    db.execute(insert(fields).values(space=space, data=entries.tobytes()))
    db.execute(update(spaces).where(spaces.c.key == space).values(evolved=state.at))
    db.execute(delete(use_log).where(use_log.c.space == space, use_log.c.at <= state.at))


def log_uses(db: Connection, space: int, keys: Sequence[int], at: int) -> None:
    db.execute(insert(use_log), [{"space": space, "record": key, "at": at} for key in keys])


def uses(db: Connection, space: int) -> tuple[Ints, Ints]:
    rows = db.execute(select(use_log.c.record, use_log.c.at).where(use_log.c.space == space))
    keys, times = np.array([tuple(row) for row in rows], np.int64).reshape(-1, 2).T
    return keys, times
