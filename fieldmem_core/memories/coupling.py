"""Letting one space recall what another knows."""

from fieldmem_core.errors import InputError
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import couplings, spaces
from fieldmem_core.values import checks


def couple(engine: Engine, source: str, target: str, trust: object, delay: object) -> None:
    if checks.name(source, "source") == checks.name(target, "target"):
        raise InputError("A space cannot be coupled to itself.")
    if (weight := checks.fraction(trust, "trust")) == 0:
        raise InputError("trust must be above 0. To end a coupling, use decouple.")
    lag = 0 if delay is None else checks.duration(delay, "delay")
    with engine.database.write() as db:
        origin, row = spaces.advance(db, source), spaces.advance(db, target)
        # Coupling again changes the terms; what has flowed stays.
        since = next(
            (old.since for old in couplings.sources(db, row.key) if old.key == origin.key), engine.now(row)
        )
        couplings.remove(db, origin.key, row.key)
        couplings.add(db, origin.key, row.key, weight, lag, since)


def decouple(engine: Engine, source: str, target: str) -> bool:
    with engine.database.write() as db:
        origin, row = (
            spaces.find(db, checks.name(source, "source")),
            spaces.find(db, checks.name(target, "target")),
        )
        return bool(origin and row and couplings.remove(db, origin.key, spaces.advance(db, target).key))


def sources(engine: Engine, target: str) -> dict[str, float]:
    with engine.database.read() as db:
        row = spaces.find(db, target)
        return {source.name: source.trust for source in couplings.sources(db, row.key)} if row else {}
