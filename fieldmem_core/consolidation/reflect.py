"""Reflecting on new memories once they matter enough, and storing the insights."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from fieldmem_core.consolidation import reflection
from fieldmem_core.consolidation.reflection import Insight
from fieldmem_core.lessons import propose
from fieldmem_core.memories import provenance
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import records, spaces
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.cases import Run
from fieldmem_core.values.records import Record, Verdict

_UNVERIFIED = 0.3  # the weight of a reflection that no replay has shown to help
_RECENT = 100  # memories that one reflection looks back on
_EVIDENCE = 12  # memories that are recalled for each of the LLM's questions


def reflect(space: SpaceHandle, now: datetime, run: Run | None) -> list[Record] | None:
    """Reflect on the oldest memories not yet reflected on. None if they do not matter enough yet."""
    with space.read(now) as start:
        new = records.in_force(start.db, start.key, start.now, after=start.row.reflected)
    new = [row for row in new if row.role != "assistant"]
    enough_at = int(np.cumsum([row.importance for row in new]).searchsorted(space.settings.reflect_after))
    if enough_at >= len(new):
        return None
    covered = new[: max(_RECENT, enough_at + 1)]
    most_important = sorted(covered, key=lambda row: -row.importance)[:_RECENT]
    insights = _insights(space, sorted(most_important, key=lambda row: row.key), now)
    verdicts = [_tested(space, insight, run) for insight in insights]
    with space.write(now, create=False) as tx:
        if (tx.key, tx.row.reflected) != (start.key, start.row.reflected):
            return None  # erased meanwhile, or another call has reflected on the same
        spaces.change(tx.db, tx.key, reflected=covered[-1].key)
        stored = [_store(tx, insight, verdict) for insight, verdict in zip(insights, verdicts, strict=True)]
    return [row.to_record(space.name) for row in stored if row]


def _insights(space: SpaceHandle, rows: Sequence[RecordRow], now: datetime) -> list[Insight]:
    def recall(question: str) -> list[Record]:
        hits = search(space, Request(question, _EVIDENCE, "field", now, own_only=True))
        return [hit for hit in hits if hit.verified and hit.role != "assistant" and not hit.superseded_by]

    if space.store.llm:
        return reflection.by_llm(space.store.llm, [row.to_record(space.name) for row in rows], recall)
    vectors = space.store.embed_queue.first_chunks(rows[0].space, [row.key for row in rows])
    embedded = [row for row in rows if row.key in vectors]
    if not embedded:
        return []
    recent = [row.to_record(space.name) for row in embedded]
    return reflection.extractive(recent, np.array([vectors[row.key] for row in embedded]))


def _tested(space: SpaceHandle, insight: Insight, run: Run | None) -> Verdict | None:
    ids = {record.id for record in insight.shown}
    with space.read() as snapshot:
        sources = [row.key for row in snapshot.by_id(ids).values()]
    if len(sources) < len(ids):
        return None  # some were forgotten meanwhile, so it will not be stored
    return propose.judge_derived(
        space, propose.Proposal(text=insight.text, kind="reflection", sources=sources), run
    )


def _store(tx: Transaction, insight: Insight, verdict: Verdict | None) -> RecordRow | None:
    if verdict and verdict.status == "rejected":
        return None
    current = tx.by_id([record.id for record in insight.shown])
    for record in insight.shown:
        row = current.get(record.id)
        if row is None or row.text != record.text or row.archived or row.successor:
            return None  # its evidence changed while it was being written
    admitted = verdict if verdict and verdict.admitted else None
    item = Item(
        text=insight.text,
        metadata={"reflection": True},
        verified=admitted is not None,
        importance=max(record.importance for record in insight.evidence),
    )
    draft = replace(make_draft(item, tx.now, tx.zone), weight=admitted.weight if admitted else _UNVERIFIED)
    evidence = [current[record.id] for record in insight.evidence]
    return provenance.derive(tx, draft, Sources(written_from=list(current.values()), evidence=evidence))
