"""Letting one space recall what another knows. The index keeps private memories from flowing."""

from fieldmem_core.errors import InputError
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import couplings
from fieldmem_core.values import checks


def couple(source: str, target: SpaceHandle, trust: object, delay: object, start: int | None = None) -> None:
    """`start` is when the flow began, if that was before now."""
    if source == target.name:
        raise InputError("A space cannot be coupled to itself.")
    weight = checks.fraction(trust, "trust")
    if weight == 0:
        raise InputError("trust must be above 0. To end a coupling, use decouple.")
    lag = 0 if delay is None else checks.duration(delay, "delay")
    with target.write(also=[source]) as tx:
        origin = tx.reach(source).key
        # Coupling again changes the terms; what has flowed stays.
        since = next(
            (old.since for old in couplings.sources(tx.db, tx.key) if old.key == origin), start or tx.now
        )
        couplings.remove(tx.db, origin, tx.key)
        couplings.add(tx.db, origin, tx.key, weight, lag, since)


def decouple(source: str, target: SpaceHandle) -> bool:
    with target.write(create=False) as tx:
        return couplings.remove(tx.db, tx.of_space(source).key, tx.key)


def sources(target: SpaceHandle) -> dict[str, float]:
    with target.read() as snapshot:
        return {source.name: source.trust for source in couplings.sources(snapshot.db, snapshot.key)}
