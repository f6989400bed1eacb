"""Telling apart two embedders that have the same name and width, by what they make of a fixed text."""

from collections.abc import Callable, Sequence

import numpy as np

from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import identity, outbox
from fieldmem_core.store.tables.outbox import Unembedded
from fieldmem_core.values.arrays import Floats, to_bytes, to_vector

# Stores hold its vector, so it must never change.
_TEXT = "On Tuesday my sister Ana and I took the 7:40 train to Lisbon, and we ate soup by the sea."
_TOLERANCE = 0.2  # the distance of unit vectors, far above what other hardware or fewer bits cause

Embed = Callable[[Sequence[str]], Floats]


def take(embed: Embed) -> bytes:
    """Empty for an embedder that never gives the same vector twice, such as a fake in a test."""
    first, second = embed([_TEXT, _TEXT])
    return to_bytes(first) if _agree(first, second) else b""


def made_the_vectors(
    database: Database, probe: bytes, embed: Embed, passages: Callable[[Unembedded], list[str]]
) -> bool:
    """Whether the embedder that gave this probe is the store's.

    A store of format 1 has no probe of its own.
    """
    with database.read() as db:
        stored = identity.probe(db)
        sample = outbox.one_embedded(db) if stored is None else None
    if stored is not None:
        return _agree(to_vector(stored), to_vector(probe)) if stored and probe else stored == probe
    if sample is None or not probe:
        return True
    row, data = sample
    again = embed(passages(row)[:1])[0]
    return _agree(again, to_vector(data)[: len(again)])


def _agree(one: Floats, other: Floats) -> bool:
    return len(one) == len(other) and bool(np.linalg.norm(one - other) < _TOLERANCE)
