"""Stored cases: adding them, and finding those nearest to a lesson."""

from dataclasses import replace
from functools import partial

import numpy as np

from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.errors import InputError
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import cases, spaces, turns
from fieldmem_core.text.chunks import chunks
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case, RecordedCall


def add(engine: Engine, space: str, case: Case) -> None:
    case = checked(engine, case)
    values = {"id": case.id, "data": case.to_json()}
    with engine.database.write(space) as db:
        cases.add(db, spaces.advance(db, space).key, values)


def add_to_turn(thread: TurnLog, case: Case) -> None:
    case = checked(thread.engine, case, refusing=False)
    values = {"id": case.id, "data": case.to_json()}
    with thread.engine.database.write(thread.space) as db:
        said = turns.last_exchange(db, thread.key)
        if len(said) > 1 and not cases.of_reply(db, said[-1]):
            cases.add(
                db, spaces.advance(db, thread.space).key, values | {"asked": said[0], "reply": said[-1]}
            )


def checked(engine: Engine, case: object, *, refusing: bool = True) -> Case:
    """The case as it may be stored."""
    if not isinstance(case, Case):
        raise InputError(f"A case must be a Case, not {type(case).__name__}.")
    if not engine.redact:
        return case
    redact = partial(engine.redact, refusing=refusing)
    calls = [RecordedCall(call.name, redact(call.arguments), redact(call.result)) for call in case.tool_calls]
    parts = {name: redact(getattr(case, name)) for name in ("input", "expected", "output", "metadata")}
    return replace(case, tool_calls=calls, **parts)


def listing(engine: Engine, space: str, limit: int | None) -> list[Case]:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        return [Case.from_json(each.data) for each in cases.latest(db, row.key, limit)] if row else []


def nearest(engine: Engine, space: str, text: str, count: int) -> list[Case]:
    with engine.database.read() as db:
        if (row := spaces.find(db, space)) is None or not (stored := cases.vectors(db, row.key)):
            return []
    vectors = {each.id: each.vector for each in stored if each.vector}
    for part in batches([each.id for each in stored if not each.vector], 256):  # embedded on first need
        with engine.database.read() as db:
            rows = list(cases.by_id(db, row.key, part).values())
        texts = [_opening(Case.from_json(each.data).question) for each in rows]
        made = [vector.astype("<f4").tobytes() for vector in engine.embedder.documents(texts)] if rows else []
        with engine.database.write(space, derived=True) as db:
            for each, vector in zip(rows, made, strict=True):
                cases.save_vector(db, each.key, each.data, vector)
                vectors[each.id] = vector
    query, ids = engine.embedder.query(_opening(text)), sorted(vectors)
    cosines = np.array([np.frombuffer(vectors[id], "<f4") @ query for id in ids])
    best = [ids[place] for place in np.argsort(-cosines, kind="stable")[:count]]
    with engine.database.read() as db:
        found = cases.by_id(db, row.key, best)
    return [Case.from_json(found[id].data) for id in best if id in found]


def _opening(text: str) -> str:
    return chunks(text[: checks.MAX_NOTE])[0]
