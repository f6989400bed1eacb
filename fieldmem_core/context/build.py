"""Reading a space: by id, as a list, or packed for a prompt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldmem_core.context import llm_filter as verifying
from fieldmem_core.context import procedures as experience
from fieldmem_core.context.pack import pack
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.memories.write import require
from fieldmem_core.recall.pipeline import distinct, search
from fieldmem_core.recall.request import Request, allowed
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import records, spaces
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.records import Hit, MemoryContext, Record, Revision

_LEADING_FACTS = 3  # these get room before skills and episodes do
_TOKENS_A_MEMORY = (
    32  # with its date and speaker; on the low side, so that enough are fetched to fill a budget
)


def get(engine: Engine, space: str, id: str) -> Record | None:
    with engine.database.read() as db:
        found = records.find(db, spaces.find(db, space), id)
    return records.to_record(records.as_mapping(found), space) if found else None


def history(engine: Engine, space: str, id: str) -> list[Revision]:
    with engine.database.read() as db:
        return records.history(db, require(db, spaces.find(db, space), id))


def sources(engine: Engine, space: str, id: str) -> list[Record]:
    with engine.database.read() as db:
        rows = records.sources(db, require(db, spaces.find(db, space), id).key)
    return [records.to_record(records.as_mapping(row), space) for row in rows]


def count(engine: Engine, space: str, deep: bool) -> int:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        return records.count(db, row.key, None if deep else engine.now(row)) if row else 0


def listing(engine: Engine, space: str, limit: int | None, offset: int, filters: Filters) -> list[Record]:
    with engine.cache.view(space) as view:
        row, index = (view.space, view.arrays) if view else (None, SpaceIndex(0, 0))
        slots = np.flatnonzero(allowed(index, filters, engine.now(row), engine.zone(row), own_only=True)[1])
        newest_first = slots[np.lexsort((index["key"][slots], index["at"][slots]))[::-1]]
        keys = index["key"][newest_first[offset:][:limit]].tolist()
        rows = records.by_key(view.db, keys) if view else {}
    return [records.to_record(records.as_mapping(rows[key]), space) for key in keys]


def recall(engine: Engine, names: Sequence[str], request: Request) -> list[Hit]:
    hits = search(engine, names, request)
    engine.note_shown(names[0], request.query, hits)
    return hits


def context(
    engine: Engine, names: Sequence[str], request: Request, budget: int, *, abstain: bool = True
) -> MemoryContext:
    """`request.k` caps the number of memories; below it the budget decides."""
    settings, (now, zone) = engine.settings, engine.clock_of(names[0], request.now)
    moment, k = checks.to_datetime(now), min(request.k, budget // _TOKENS_A_MEMORY + 3)
    request = replace(request, now=moment, k=k, abstain_below=settings.abstain_below * abstain)
    facts = search(engine, names, replace(request, procedures=False))
    procedures, grounds = experience.recalled(engine, names, request, now)
    ordered = (*facts[:_LEADING_FACTS], *procedures, *grounds, *facts[_LEADING_FACTS:])
    hits = distinct(ordered)[:k]
    if settings.llm_verifies:
        hits = verifying.verified(settings.llm, request.query, hits)
    packed = pack(hits, budget, engine.count_tokens, home=names[0], now=moment, zone=zone)
    engine.note_shown(names[0], request.query, packed.hits)
    return packed
