"""Listing, counting and configuring the spaces of a store."""

from datetime import UTC

from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.sql.database import read_meta
from fieldmem_core.store.tables import outbox, records, spaces
from fieldmem_core.store.tables.outbox import Step
from fieldmem_core.values import checks
from fieldmem_core.values.records import Stats


def configure(space: SpaceHandle, timezone: str | None, capacity: int | None) -> None:
    """Store what is given. Programs pass the same on every request, so that must cost no write."""
    wanted = spaces.Changes()
    if timezone is not None:
        checks.zone(timezone)
        wanted["timezone"] = timezone
    if capacity is not None:
        wanted["capacity"] = checks.whole(capacity, "capacity", 0) or None
    if not wanted:
        return
    with space.read() as before:
        if all(getattr(before.row, name) == value for name, value in wanted.items()):
            return
    with space.write() as tx:
        spaces.change(tx.db, tx.key, **wanted)
    if wanted.get("capacity", before.row.capacity) != before.row.capacity:
        upkeep.evolve(space, None)


def evolve_all(store: OpenStore, now: checks.When | None) -> int:
    store.now(UTC, now)  # a bad time fails in an empty store too
    return sum(upkeep.evolve(SpaceHandle(store, name), now, may_use_jax=True) for name in names(store, ""))


def names(store: OpenStore, prefix: str) -> list[str]:
    with store.database.read() as db:
        return spaces.names(db, prefix)


def stats(store: OpenStore) -> Stats:
    with store.database.read() as db:
        meta = read_meta(db)
        owed = outbox.backlog(db)
        return Stats(
            format=int(meta["format"]),
            embedder=meta.get("embedder"),
            spaces=len(spaces.names(db, "")),
            memories=records.total(db),
            unembedded=owed[Step.EMBED],
            owed_to_chroma=owed[Step.PUT] + owed[Step.DROP],
        )
