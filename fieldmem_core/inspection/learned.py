"""What a space has learned from use, each thing with its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from fieldmem_core.inspection import cards
from fieldmem_core.inspection.cards import Card, Related
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.skills import find
from fieldmem_core.store.tables import adjustments, ledger, links, records, repairs
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairRow
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Adjustment, Skill, Verdict

_MOST_EVIDENCE = 12  # memories that are shown with one thing
_MOST_ADJUSTMENTS = 5  # the latest

# What a repair's memories are to it, in the order in which they are shown.
_RELATIONS = {
    Action.REACTION: "the user said",
    Action.SUPERSEDE: "which replaced",
    Action.DISMISS: "which replaced a sentence of",
    Action.TEACH: "which taught",
    Action.EXPAND: "helpful",
    Action.PRUNE: "harmful",
    Action.SPLIT: "cut to a passage",
    Action.JOIN: "shown with the turn before",
    Action.FAILED: "was not enough",
}


@dataclass(frozen=True, kw_only=True)
class Change:
    """A repair."""

    id: str
    at: datetime
    question: str
    note: str | None
    is_correction: bool
    """It was read from what a user said in the chat."""
    undone: bool
    evidence: list[Related]


@dataclass(frozen=True, kw_only=True)
class Advice:
    """A skill or a lesson."""

    card: Card
    skill: Skill | None
    weight: float
    evidence: list[Related]
    adjustments: list[Adjustment]
    verdict: str | None
    """The id of its entry in the ledger."""


@dataclass(frozen=True, kw_only=True)
class Learned:
    """Each list has the newest first."""

    corrections: list[Change]
    repairs: list[Change]
    skills: list[Advice]
    lessons: list[Advice]
    ledger: list[Verdict]
    more: bool


def learned(space: SpaceHandle, limit: int) -> Learned:
    with space.read() as snapshot:
        db = snapshot.db
        logged = repairs.latest(db, snapshot.key)
        said = repairs.from_reactions(db, snapshot.key)
        corrections = [row for row in logged if row.key in said]
        others = [row for row in logged if row.key not in said]
        skills = records.procedures(db, snapshot.key, "procedural")[::-1]
        admitted = [entry.id for entry in ledger.latest(db, snapshot.key, limit + 1, status="admitted")]
        drafted_or_admitted = {*records.advice(db, snapshot.key), *snapshot.by_id(admitted).values()}
        lessons = sorted(drafted_or_admitted - set(skills), key=lambda row: -row.key)
        entries = ledger.latest(db, snapshot.key, limit + 1)
        return Learned(
            corrections=changes(snapshot, corrections[:limit]),
            repairs=changes(snapshot, others[:limit]),
            skills=[_advice(snapshot, row) for row in skills[:limit]],
            lessons=[_advice(snapshot, row) for row in lessons[:limit]],
            ledger=[entry.to_verdict() for entry in entries[:limit]],
            more=max(len(corrections), len(others), len(skills), len(lessons), len(entries)) > limit,
        )


def changes(snapshot: Snapshot, rows: Sequence[RepairRow]) -> list[Change]:
    linked = repairs.links_of(snapshot.db, [row.key for row in rows])
    described = []
    for row in rows:
        actions: dict[int, Action] = {}  # by record, the first that applies
        for action in _RELATIONS:
            for link, _ in linked[row.key]:
                if link.action is action:
                    actions.setdefault(link.record, action)
        is_correction = Action.REACTION in actions.values()
        evidence = []
        for key, action in list(actions.items())[:_MOST_EVIDENCE]:
            is_wrong_reply = is_correction and action is Action.PRUNE
            evidence += cards.related(
                snapshot, "the wrong reply" if is_wrong_reply else _RELATIONS[action], [key]
            )
        described.append(
            Change(
                id=f"repair-{row.key}",
                at=to_datetime(row.at),
                question=cards.opening(row.question),
                note=row.note,
                is_correction=is_correction,
                undone=row.undone,
                evidence=evidence,
            )
        )
    return described


def _advice(snapshot: Snapshot, row: RecordRow) -> Advice:
    db = snapshot.db
    sources = links.sources(db, [row.key], LinkKind.WRITTEN_FROM)[-_MOST_EVIDENCE:]
    adjusted = adjustments.latest(db, snapshot.key, _MOST_ADJUSTMENTS, record=row.key)
    entries = ledger.latest(db, snapshot.key, 1, id=row.id) or ledger.latest(
        db, snapshot.key, 1, text=row.text
    )
    return Advice(
        card=cards.of(snapshot, row),
        skill=find.to_skill(row) if row.detail else None,
        weight=row.weight or 1.0,
        evidence=cards.related(snapshot, "learned from", sources),
        adjustments=[each.to_adjustment() for each in adjusted],
        verdict=entries[0].id if entries else None,
    )
