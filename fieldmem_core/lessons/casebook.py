"""Stored cases: adding them, and finding those nearest to a lesson."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fieldmem_core.errors import InputError
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import cases
from fieldmem_core.text.chunks import chunks
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import to_bytes, to_vector
from fieldmem_core.values.cases import ACCEPTED, Case, RecordedCall

_EMBEDDED_AT_ONCE = 256


def add(space: SpaceHandle, case: Case) -> None:
    case = checked(space, case)
    with space.write() as tx:
        cases.add(tx.db, tx.key, case)


def checked(space: SpaceHandle, case: object, *, refusing: bool = True) -> Case:
    """The case as it may be stored."""
    if not isinstance(case, Case):
        raise InputError(f"A case must be a Case, not {type(case).__name__}.")
    return changed(case, partial(space.store.redact, refusing=refusing)) if space.store.redact else case


def changed(case: Case, change: Callable[[Any], Any]) -> Case:
    """With a change to each of its texts and JSON values."""
    calls = [RecordedCall(call.name, change(call.arguments), change(call.result)) for call in case.tool_calls]
    parts = {name: change(getattr(case, name)) for name in ("input", "expected", "output", "metadata")}
    return replace(case, tool_calls=calls, **parts)


def note_verdict(tx: Transaction, reply: int, passed: bool) -> None:
    """In the case of a turn, if it has one: whether its user accepted the reply."""
    for row in cases.of_turns(tx.db, [reply]):
        case = row.to_case()
        cases.add(tx.db, tx.key, replace(case, metadata={**case.metadata, ACCEPTED: passed}))


def listing(space: SpaceHandle, limit: int | None) -> list[Case]:
    with space.read() as snapshot:
        return [row.to_case() for row in cases.latest(snapshot.db, snapshot.key, limit)]


def nearest(space: SpaceHandle, text: str, count: int) -> list[Case]:
    vectors = _vectors(space)
    if not vectors:
        return []
    query = space.store.embedder.query(_opening(text))
    ids = sorted(vectors)
    cosines = np.array([to_vector(vectors[id]) @ query for id in ids])
    best = [ids[place] for place in np.argsort(-cosines, kind="stable")[:count]]
    with space.read() as snapshot:
        found = cases.by_id(snapshot.db, snapshot.key, best)
    return [found[id].to_case() for id in best if id in found]


def _vectors(space: SpaceHandle) -> dict[str, bytes]:
    """By id. Those that are missing are made and stored."""
    with space.read() as snapshot:
        stored = cases.vectors(snapshot.db, snapshot.key)
    vectors = {id: vector for id, vector in stored.items() if vector}
    for ids in batches([id for id in stored if id not in vectors], _EMBEDDED_AT_ONCE):
        with space.read() as snapshot:
            rows = list(cases.by_id(snapshot.db, snapshot.key, ids).values())
        if not rows:
            continue
        made = space.store.embedder.documents([_opening(row.to_case().question) for row in rows])
        with space.write(create=False, durable=False) as tx:
            for row, vector in zip(rows, made, strict=True):
                vectors[row.id] = to_bytes(vector)
                cases.save_vector(tx.db, tx.key, row, vectors[row.id])
    return vectors


def _opening(text: str) -> str:
    return chunks(text[: checks.MAX_NOTE])[0]
