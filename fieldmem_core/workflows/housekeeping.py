"""Jobs on the store as a whole."""

from fieldmem_core import checks
from fieldmem_core.index.engine import Engine
from fieldmem_core.records import Stats
from fieldmem_core.store import outbox, records, spaces
from fieldmem_core.store.database import read_meta


def set_timezone(engine: Engine, space: str, timezone: str) -> None:
    if engine.clock_of(space)[1] != checks.zone(timezone):
        with engine.database.write() as db:
            spaces.set_timezone(db, spaces.advance(db, space).key, timezone)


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
