"""Consolidation: distil skills, merge duplicates, note replacements, reflect, and let fade.

Each step reads, decides without holding a lock, and writes only what still holds.
"""

from collections.abc import Callable, Sequence

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.consolidation import distil as distilling
from fieldmem_core.consolidation import duplicates, reflection
from fieldmem_core.consolidation.reflection import Insight
from fieldmem_core.errors import ModelError
from fieldmem_core.lessons import propose as admitting
from fieldmem_core.lessons import utility as controlling
from fieldmem_core.lessons.propose import Proposal
from fieldmem_core.memories import draft as drafts
from fieldmem_core.memories import provenance as derived
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import records, spaces
from fieldmem_core.store.tables.records import Row
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Run
from fieldmem_core.values.records import Consolidation, Episode, Record, Skill, Verdict

_UNVERIFIED = 0.3  # the weight of a reflection that no replay has shown to help
_RECENT = 100  # memories that one reflection looks back on
_MOST_ROUNDS = 10  # of reflection in one call


def consolidate(
    engine: Engine,
    space: str,
    now: checks.When | None,
    replay: Callable[[Skill, Episode], bool | float] | None,
    run: Run | None,
) -> Consolidation:
    moment, run = engine.clock_of(space, now)[0], None if run is None else admitting.checked_run(run)
    skills, errors = distilling.distil(engine, space, moment, replay, run)
    merged, superseded = _merge(engine, space, moment)
    reflections: list[Record] = []
    adjusted = []
    try:
        for _ in range(_MOST_ROUNDS):
            if (written := _reflect(engine, space, moment, run)) is None:
                break
            reflections += written
        adjusted = controlling.maintain(engine, space, moment)
    except ModelError as error:
        errors.append(str(error))
    archived = upkeep.evolve(engine, space, checks.to_datetime(moment), may_use_jax=True)
    return Consolidation(merged, superseded, reflections, archived, errors, skills, adjusted)


def _merge(engine: Engine, space: str, now: int) -> tuple[int, int]:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        rows, zone = records.in_force(db, row.key, now) if row else [], engine.zone(row)
    groups = duplicates.same((row for row in rows if not row.pinned and row.expires is None), zone)
    copies = {row.key for group in groups for row in group[:-1]}
    pairs = duplicates.replaced(row for row in rows if row.key not in copies)
    if not groups and not pairs:
        return 0, 0
    with engine.database.write() as db:
        groups = [group for group in groups if _unchanged(db, group)]
        pairs = [pair for pair in pairs if _unchanged(db, pair)]
        row = spaces.advance(db, space)
        for *older, kept in groups:
            keys = [copy.key for copy in older]
            replaced = [old.key for old in records.predecessors(db, keys) if old.superseded_by]
            records.change(db, row, replaced, successor=kept.key, superseded_by=kept.id)
            records.change(db, row, keys, archived=records.MERGED, successor=kept.key)
            records.link(db, records.COPY, [kept.key], keys)
            records.change(db, row, [kept.key], importance=max(each.importance for each in (*older, kept)))
        for old, new in pairs:
            derived.supersede(db, row, old, new.key, new.id)
    return sum(len(group) - 1 for group in groups), len(pairs)


def _reflect(engine: Engine, space: str, now: int, run: Run | None) -> list[Record] | None:
    """Reflect on the oldest memories not yet reflected on. None if they do not matter enough yet."""
    with engine.database.read() as db:
        start = spaces.find(db, space)
        mark = spaces.reflected(db, start.key) if start else 0
        rows = (
            [row for row in records.in_force(db, start.key, now, mark) if row.role != "assistant"]
            if start
            else []
        )
    enough = np.cumsum([row.importance for row in rows]).searchsorted(engine.settings.reflect_after)
    if start is None or enough >= len(rows):
        return None
    rows = rows[: max(_RECENT, int(enough) + 1)]
    seen = {
        row.id: row
        for row in sorted(sorted(rows, key=lambda row: -row.importance)[:_RECENT], key=lambda row: row.key)
    }
    insights = _insights(engine, space, start.key, seen, now)
    verdicts = [_tested(engine, space, start.key, insight, run) for insight in insights]
    with engine.database.write() as db:
        row = spaces.find(db, space)
        if row is None or row.key != start.key or spaces.reflected(db, row.key) != mark:
            return None  # erased meanwhile, or another call has reflected on the same
        row = spaces.advance(db, space)
        spaces.change(db, row.key, reflected=rows[-1].key)
        written = [_store(engine, db, row, *pair, now) for pair in zip(insights, verdicts, strict=True)]
    engine.written()
    return [records.to_record(draft, space) for draft in written if draft]


def _insights(engine: Engine, space: str, key: int, rows: dict[str, Row], now: int) -> list[Insight]:
    recent = [records.to_record(records.as_mapping(row), space) for row in rows.values()]
    if engine.settings.llm:

        def recall(question: str) -> list[Record]:
            hits = search(
                engine, [space], Request(question, 12, "field", checks.to_datetime(now), own_only=True)
            )
            return [hit for hit in hits if hit.verified and hit.role != "assistant" and not hit.superseded_by]

        return reflection.by_llm(engine.settings.llm, recent, recall)
    found = engine.embedding.first_chunks(key, [row.key for row in rows.values()])
    embedded = [record for record in recent if rows[record.id].key in found]
    vectors = [found[rows[record.id].key] for record in embedded]
    return reflection.extractive(embedded, np.array(vectors)) if embedded else []


def _tested(engine: Engine, space: str, key: int, insight: Insight, run: Run | None) -> Verdict | None:
    with engine.database.read() as db:
        sources = [row.key for row in records.by_id(db, key, [each.id for each in insight.shown]).values()]
    if len(sources) < len({each.id for each in insight.shown}):
        return None  # some were forgotten meanwhile, so it will not be stored
    return admitting.gate(engine, space, Proposal(insight.text, kind="reflection", sources=sources), run)


def _store(
    engine: Engine,
    db: Connection,
    space: spaces.SpaceRow,
    insight: Insight,
    verdict: Verdict | None,
    now: int,
) -> drafts.Draft | None:
    if verdict and verdict.status == "rejected":
        return None
    current = records.by_id(db, space.key, [record.id for record in insight.shown])
    for record in insight.shown:
        if (
            (row := current.get(record.id)) is None
            or row.text != record.text
            or row.archived
            or row.successor
        ):
            return None  # its evidence changed while it was being written
    item = {
        "text": insight.text,
        "metadata": {"reflection": True},
        "verified": bool(verdict and verdict.admitted),
        "importance": max(record.importance for record in insight.evidence),
        "private": any(record.private for record in insight.shown),
    }
    draft = drafts.draft(item, now, engine.zone(space))
    draft["weight"] = (verdict and verdict.weight) or _UNVERIFIED
    draft["expires"] = min((row.expires for row in current.values() if row.expires is not None), default=None)
    keys = records.add(db, space, [draft])
    for kind, sources in ((records.EVIDENCE, insight.evidence), (records.SEEN, insight.shown)):
        records.link(db, kind, [current[record.id].key for record in sources], list(keys.values()))
    return draft


def _unchanged(db: Connection, rows: Sequence[Row]) -> bool:
    current = records.by_key(db, [row.key for row in rows])
    return all(
        (now := current.get(row.key))
        and (now.revision, now.archived, now.successor) == (row.revision, None, None)
        for row in rows
    )
