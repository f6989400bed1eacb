"""Jobs on the store as a whole."""

from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.sql.database import read_meta
from fieldmem_core.store.tables import outbox, records, spaces
from fieldmem_core.values import checks
from fieldmem_core.values.records import Stats


def set_timezone(engine: Engine, space: str, timezone: str) -> None:
    if engine.clock_of(space)[1] != checks.zone(timezone):
        with engine.database.write(space) as db:
            spaces.change(db, spaces.advance(db, space).key, timezone=timezone)


def set_capacity(engine: Engine, space: str, capacity: int) -> None:
    with engine.database.read() as db:
        row = spaces.find(db, space)
    if ((row and row.capacity) or 0) != capacity:
        with engine.database.write(space) as db:
            spaces.change(db, spaces.advance(db, space).key, capacity=capacity or None)
        upkeep.evolve(engine, space, None)


def evolve(engine: Engine, now: checks.When | None) -> int:
    engine.now(None, now)  # a bad time fails in an empty store too
    return sum(upkeep.evolve(engine, name, now, may_use_jax=True) for name in space_names(engine, ""))


def space_names(engine: Engine, prefix: str) -> list[str]:
    with engine.database.read() as db:
        return spaces.names(db, prefix)


def stats(engine: Engine) -> Stats:
    with engine.database.read() as db:
        meta, backlog = read_meta(db), outbox.backlog(db)
        return Stats(
            format=int(meta["format"]),
            embedder=meta.get("embedder"),
            spaces=len(spaces.names(db, "")),
            memories=records.total(db),
            unembedded=backlog[outbox.EMBED],
            owed_to_chroma=backlog[outbox.PUT] + backlog[outbox.DROP],
        )
