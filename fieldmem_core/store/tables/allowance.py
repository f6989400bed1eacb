"""How many model calls the store has spent on replays today. All workers and spaces share the count."""

from sqlalchemy import Connection

from fieldmem_core.store.sql.database import read_meta, write_meta

LOCK = "\0allowance"
"""In place of a space's name, for a write that spends."""


def spend(db: Connection, day: int, calls: int, most: int) -> bool:
    """False, and nothing is spent, if that would pass the `most`. A negative number gives calls back."""
    counted, spent = map(int, read_meta(db).get("replay_calls", "0 0").split())
    total = max((spent if counted == day else 0) + calls, 0)
    if calls > 0 and total > most:
        return False
    write_meta(db, replay_calls=f"{day} {total}")
    return True
