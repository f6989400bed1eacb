"""Distilling a space's episodes into skills: read, decide without a lock, and write what still holds."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.errors import InputError, ModelError
from fieldmem_core.lessons import propose as admitting
from fieldmem_core.memories import draft as drafts
from fieldmem_core.runtime import callbacks
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.skills import clusters
from fieldmem_core.skills import find as skill_finding
from fieldmem_core.skills import refine as maturing
from fieldmem_core.skills import task_match as fitting
from fieldmem_core.skills.cautions import cautions
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import ParsedEpisode
from fieldmem_core.store.tables import experience, records, spaces
from fieldmem_core.store.tables.records import Row
from fieldmem_core.values import cases, checks
from fieldmem_core.values.records import Episode, Skill, Verdict

Replay = Callable[[Skill, Episode], bool | float]

_LEAST = 2  # successes; one is only an episode
_REPLAYS = 4  # of each version, on each fold
_IMPORTANCE = 0.8


@dataclass
class _Plan:
    """A skill in the making."""

    successes: list[ParsedEpisode]
    cue: fitting.Cue
    failures: list[ParsedEpisode] = field(default_factory=list)
    old: Row | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    detail: dict[str, Any] = field(default_factory=dict)
    verdict: Verdict | None = None

    def sources(self, rows: Mapping[str, Row]) -> list[Row]:
        return [rows[run.episode.id] for run in (*self.successes, *self.failures)]


def distil(
    engine: Engine, space: str, now: int, replay: Replay | None, run: cases.Run | None
) -> tuple[list[Skill], list[str]]:
    """The skills that were made or changed, and what went wrong with a model."""
    with engine.database.read() as db:
        if (start := spaces.find(db, space)) is None:
            return [], []
        # An episode that has only faded still counts: a skill is what should outlast it.
        episodes = experience.standing(db, start.key, "episodic", now, deep=True)
        skills = experience.standing(db, start.key, "procedural", now, deep=True)
    rows = {row.id: row for row in episodes if _counts(row, now)}
    errors: list[str] = []
    try:
        plans = _plans(engine, start.key, rows)
        absorbed = _inherit(plans, skills)
        due = [plan for plan in plans if _is_due(engine, plan, rows, replay)]
        for plan in due:
            plan.detail = _detail(engine, plan, rows, replay, errors)
            plan.verdict = _tested(engine, space, plan, rows, run)
        due = [plan for plan in due if not (plan.verdict and plan.verdict.status == "rejected")]
    except ModelError as error:  # the embedder's
        return [], [*errors, str(error)]
    if not due and not absorbed:
        return [], errors
    with engine.database.write() as db:
        row = spaces.find(db, space)
        if row is None or row.key != start.key:
            return [], errors
        current = experience.standing(db, row.key, "procedural", now, deep=True)
        if list(map(_state, current)) != list(map(_state, skills)):
            return [], errors  # another call got there first
        row = spaces.advance(db, space)
        sound = [plan for plan in due if _unchanged(db, plan.sources(rows))]
        made = [_store(engine, db, row, plan, rows, now) for plan in sound]
        if len(sound) == len(due):
            records.remove(db, row, [skill.key for skill in absorbed])
    engine.written()
    return made, errors


def _tested(
    engine: Engine, space: str, plan: _Plan, rows: Mapping[str, Row], run: cases.Run | None
) -> Verdict | None:
    """A new version is set against no skill, and not against the old one, which it may only equal."""
    sources, without = [row.key for row in plan.sources(rows)], [plan.old.key] if plan.old else []
    proposal = admitting.Proposal(text_of(plan.detail), kind="skill", sources=sources, without=without)
    return admitting.gate(engine, space, proposal, run)


def _counts(row: Row, now: int) -> bool:
    expired = row.expires is not None and row.expires <= now
    return not expired and row.archived != records.ASKED and row.successor is None


def _plans(engine: Engine, space: int, rows: Mapping[str, Row]) -> list[_Plan]:
    runs = [ParsedEpisode(experience.to_episode(row)) for row in rows.values()]
    groups = [g for g in clusters.cluster([run for run in runs if run.episode.success]) if len(g) >= _LEAST]
    if not groups:
        return []
    ids = {row.key: id for id, row in rows.items()}
    vectors = {ids[key]: vector for key, vector in engine.embedding.first_chunks(space, list(ids)).items()}
    if len(vectors) < len(rows):
        return []  # some were forgotten or changed meanwhile
    plans = [_Plan(g, fitting.cue(g, np.array([vectors[run.episode.id] for run in g]))) for g in groups]
    # A failure's steps may be anything, so it goes to the skill that its task would have been given.
    chooser = fitting.Chooser([plan.cue for plan in plans], engine.embedder.anchors().floor)
    for run in runs:
        if run.episode.success is False and (fit := chooser.rank(run.episode.task, vectors[run.episode.id])):
            plans[fit[0]].failures.append(run)
    return plans


def _inherit(plans: Sequence[_Plan], skills: Sequence[Row]) -> list[Row]:
    """Give each plan the skill that it shares most episodes with. Returns those left over as twins."""
    place = {run.episode.id: n for n, plan in enumerate(plans) for run in plan.successes}
    shared = Counter(
        (place[id], m)
        for m, skill in enumerate(skills)
        for id in json.loads(skill.detail)["episodes"]
        if id in place
    )
    kept = [_is_users(skill) for skill in skills]
    taken = set()
    for n, m in sorted(shared, key=lambda pair: (not kept[pair[1]], -shared[pair])):
        if plans[n].old is None and m not in taken:
            plans[n].old, plans[n].id = skills[m], skills[m].id
            taken.add(m)
    return [skills[m] for m in {m for _, m in shared} - taken if not kept[m] and not skills[m].pinned]


def _is_users(skill: Row) -> bool:
    """It was archived or replaced on purpose, and that stands."""
    return skill.archived in (records.ASKED, records.HARMFUL) or skill.successor is not None


def _is_due(engine: Engine, plan: _Plan, rows: Mapping[str, Row], replay: Replay | None) -> bool:
    if plan.old is None:
        return True
    old = json.loads(plan.old.detail)
    same = (old["sources"], old["embedder"]) == (_mark(plan.sources(rows)), engine.embedder.identity)
    return not _is_users(plan.old) and (not same or (replay is not None and not old["replayed"]))


def _mark(sources: Sequence[Row]) -> str:
    return hashlib.sha256(json.dumps([row.id for row in sources]).encode()).hexdigest()[:16]


def _detail(
    engine: Engine, plan: _Plan, rows: Mapping[str, Row], replay: Replay | None, errors: list[str]
) -> dict[str, Any]:
    test = maturing.follows if replay is None else partial(_replayed, replay, plan.id)
    best = None
    if engine.settings.llm and not errors:  # one that has failed is not waited for again
        try:
            versions = maturing.written(plan.successes, test, engine.settings.llm)
            best = maturing.best(versions, engine.embedder.query)
        except ModelError as error:
            errors.append(f"{str(error).rstrip('.')}. Skills were made by alignment instead.")
    best = best or maturing.best(maturing.aligned(plan.successes, test), engine.embedder.query)
    old = json.loads(plan.old.detail) if plan.old else {}
    # What a replay showed of these steps outweighs what the episodes suggest.
    stands = replay is None and old.get("replayed") and old["steps"] == list(best.procedure.steps)
    return {
        **_parts(best.procedure, plan.successes),
        "cautions": cautions(best.procedure, plan.successes, plan.failures),
        "maturity": best.maturity,
        "success": best.success,
        "replayed": replay is not None,
        "sources": _mark(plan.sources(rows)),
        **skill_finding.cue_detail(engine, plan.cue),
        **{key: old[key] for key in ("maturity", "success", "replayed") if stands},
    }


def _parts(procedure: Procedure, runs: Sequence[ParsedEpisode]) -> dict[str, Any]:
    return {"task": procedure.task, "steps": list(procedure.steps), "episodes": [r.episode.id for r in runs]}


def text_of(detail: Mapping[str, Any]) -> str:
    return Procedure(detail["task"], detail["steps"]).text(detail["cautions"])


def _replayed(
    replay: Replay,
    id: str,
    procedure: Procedure,
    made_from: Sequence[ParsedEpisode],
    held_out: Sequence[ParsedEpisode],
) -> list[float]:
    untested: dict[str, Any] = {
        **_parts(procedure, made_from),
        "cautions": [],
        "maturity": 0.0,
        "success": None,
    }
    skill = skill_finding.to_skill(id, procedure.text(), untested, verified=False)
    scores = []
    for run in held_out[-_REPLAYS:]:
        score: object = callbacks.call(replay, "replay", skill, run.episode)
        if not isinstance(score, Real | np.bool_) or not 0 <= float(score) <= 1:
            raise InputError(f"replay must return True, False or a number from 0 to 1, not {score!r:.40}.")
        scores.append(float(score))
    return scores


def _state(row: Row) -> tuple[object, ...]:
    return row.key, row.id, row.revision, row.archived, row.successor, row.expires, row.private, row.detail


def _unchanged(db: Connection, rows: Sequence[Row]) -> bool:
    current = records.by_key(db, [row.key for row in rows])
    return all(row.key in current and _state(current[row.key]) == _state(row) for row in rows)


def _store(
    engine: Engine, db: Connection, space: spaces.SpaceRow, plan: _Plan, rows: Mapping[str, Row], now: int
) -> Skill:
    """The one place where a skill is written."""
    sources, old, text = plan.sources(rows), plan.old, checks.text(text_of(plan.detail))
    seen = {row.key for row in sources}
    columns = {
        "detail": json.dumps(plan.detail, ensure_ascii=False),
        "private": any(row.private for row in sources) or bool(old and old.private),
        "expires": min((row.expires for row in sources if row.expires is not None), default=None),
        # Whoever verified it has not seen a new text.
        "verified": bool(
            (plan.verdict and plan.verdict.admitted) or (old and old.verified and old.text == text)
        ),
        "weight": (old and old.weight) or (plan.verdict and plan.verdict.weight) or 1.0,
        "archived": None,
    }
    if old is None:
        item = {"id": plan.id, "text": text, "layer": "procedural", "importance": _IMPORTANCE}
        key = records.add(db, space, [drafts.draft(item, now, engine.zone(space)) | columns])[plan.id]
    else:
        key = old.key
        # Its history keeps words of episodes that have since left it.
        seen.update(records.linked_to(db, [key], records.SEEN))
        for kind in (records.EVIDENCE, records.SEEN):
            records.unlink(db, kind, key)
        if text == old.text:
            records.change(db, space, [key], **columns)
        else:
            content = drafts.content(
                records.as_mapping(old), text, json.loads(old.metadata), engine.zone(space)
            )
            records.revise(db, space, old, now, **content, **columns)
    records.link(db, records.EVIDENCE, [rows[run.episode.id].key for run in plan.successes], [key])
    records.link(db, records.SEEN, sorted(seen), [key])
    return skill_finding.to_skill(plan.id, text, plan.detail, bool(columns["verified"]))
