"""Rows of the standing field: its last state, and the uses since."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import fields, spaces
from fieldmem_core.store.schema import uses as use_log
from fieldmem_core.values.arrays import STORED_FLOAT, Floats, Ints

_ENTRY = np.dtype([("key", "<i8"), ("field", STORED_FLOAT), ("mask", STORED_FLOAT)])


class StoredField(NamedTuple):
    """The standing field at one time, with an entry for each record."""

    at: int
    keys: Ints
    field: Floats
    mask: Floats


def read(db: Connection, space: int) -> StoredField | None:
    query = select(spaces.c.evolved, fields.c.data).join(fields).where(spaces.c.key == space)
    if (row := db.execute(query).first()) is None:
        return None
    entries = np.frombuffer(row.data, _ENTRY)
    return StoredField(row.evolved, entries["key"], entries["field"], entries["mask"])


def write(db: Connection, space: int, state: StoredField) -> None:
    """Store a state, which takes in every use up to its time."""
    entries = np.empty(len(state.keys), _ENTRY)
    entries["key"] = state.keys
    entries["field"] = state.field
    entries["mask"] = state.mask
    db.execute(delete(fields).where(fields.c.space == space))
    db.execute(insert(fields).values(space=space, data=entries.tobytes()))
    db.execute(update(spaces).where(spaces.c.key == space).values(evolved=state.at))
    db.execute(delete(use_log).where(use_log.c.space == space, use_log.c.at <= state.at))


def log_uses(db: Connection, space: int, keys: Sequence[int], at: int) -> None:
    db.execute(insert(use_log), [{"space": space, "record": key, "at": at} for key in keys])


def uses(db: Connection, space: int) -> tuple[Ints, Ints]:
    """The records and the times of the uses since the stored state."""
    rows = db.execute(select(use_log.c.record, use_log.c.at).where(use_log.c.space == space))
    keys, times = np.array([tuple(row) for row in rows], np.int64).reshape(-1, 2).T
    return keys, times
