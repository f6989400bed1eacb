"""Distilling a space's episodes into skills: read, decide without a lock, and write what still holds."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np

from fieldmem_core.errors import InputError, ModelError
from fieldmem_core.lessons import propose
from fieldmem_core.memories import provenance
from fieldmem_core.memories.draft import make_draft, new_content, new_id
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.models.llm import Llm
from fieldmem_core.runtime import callbacks
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.skills import clusters, episodes, find, heading, refine, task_match, tools
from fieldmem_core.skills.cautions import cautions
from fieldmem_core.skills.find import SkillDetail
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import ParsedEpisode
from fieldmem_core.store.tables import records
from fieldmem_core.store.tables.records import HIDDEN, Archived, RecordRow
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.cases import Run
from fieldmem_core.values.records import Episode, Skill, Verdict

TrySkill = Callable[[Skill, Episode], bool | float]
"""The caller's `replay`: it tries a skill on an episode's task, and says how well that went."""

_REPLAYS = 4  # of each version, on each fold
_IMPORTANCE = 0.8


@dataclass
class _Plan:
    """A group of episodes that should have a skill."""

    rows: Mapping[str, RecordRow]
    """All the space's episodes, by id."""
    successes: list[ParsedEpisode]
    cue: task_match.Cue
    failures: list[ParsedEpisode] = field(default_factory=list)
    declined: list[ParsedEpisode] = field(default_factory=list)
    """Successes on like tasks that changed nothing, where this skill changes something."""
    old: RecordRow | None = None
    """The skill that they have so far."""
    id: str = field(default_factory=new_id)

    @property
    def sources(self) -> Sources:
        evidence = [self.rows[each.episode.id] for each in self.successes]
        warnings = [self.rows[each.episode.id] for each in self.failures + self.declined]
        return Sources(written_from=evidence + warnings, evidence=evidence)

    @property
    def digest(self) -> str:
        ids = [row.id for row in self.sources.written_from]
        return hashlib.sha256(json.dumps(ids).encode()).hexdigest()[:16]


class _Version(NamedTuple):
    """A skill that is written, but not stored yet."""

    plan: _Plan
    detail: SkillDetail
    verdict: Verdict | None


def distil(
    space: SpaceHandle, now: datetime, replay: TrySkill | None, run: Run | None, *, by_llm: bool = True
) -> tuple[list[Skill], list[str]]:
    """The skills that were made or changed, and what went wrong with a model."""
    with space.read(now) as start:
        rows = {
            row.id: row
            for row in records.procedures(start.db, start.key, "episodic")
            if _counts(row, start.now)
        }
        skills = records.procedures(start.db, start.key, "procedural")
    errors: list[str] = []
    versions = []
    try:
        plans = _plans(space, start.key, rows)
        absorbed = _inherit(plans, skills)
        for plan in plans:
            if _is_due(space, plan, replay):
                detail = _write(space, plan, replay, errors, space.store.llm if by_llm else None)
                verdict = _tested(space, plan, detail, run)
                if not (verdict and verdict.status == "rejected"):
                    versions.append(_Version(plan, detail, verdict))
            elif plan.old and plan.old.archived is None and not _was_set_aside(plan.old):
                versions += _completed(space, plan, find.detail_of(plan.old))
    except ModelError as error:  # the embedder's
        return [], [*errors, str(error)]
    if not versions and not absorbed:
        return [], errors

    with space.write(now, create=False) as tx:
        same_number = len(records.procedures(tx.db, tx.key, "procedural")) == len(skills)
        if not (same_number and tx.unchanged(skills)):
            return [], errors  # another call got there first
        sound = [version for version in versions if tx.unchanged(version.plan.sources.written_from)]
        made = [find.to_skill(_store(tx, version)) for version in sound]
        if absorbed and len(sound) == len(versions):
            provenance.remove(tx, [skill.key for skill in absorbed])
    return made, errors


def _counts(episode: RecordRow, now: int) -> bool:
    """An episode that has only faded still counts: a skill is what should outlast it."""
    expired = episode.ends is not None and episode.ends <= now
    return not expired and episode.archived not in HIDDEN and episode.successor is None


def _plans(space: SpaceHandle, key: int, rows: Mapping[str, RecordRow]) -> list[_Plan]:
    parsed = [ParsedEpisode(episodes.to_episode(row)) for row in rows.values()]
    groups = clusters.cluster([each for each in parsed if each.episode.success])
    groups = clusters.worth_a_skill(groups)
    if not groups:
        return []
    by_key = space.store.embed_queue.first_chunks(key, [row.key for row in rows.values()])
    if len(by_key) < len(rows):
        return []  # some were forgotten or changed meanwhile
    vectors = {id: by_key[row.key] for id, row in rows.items()}
    plans = [
        _Plan(rows, group, task_match.cue(group, np.array([vectors[each.episode.id] for each in group])))
        for group in groups
    ]
    _add_warnings(plans, parsed, vectors, space.store.embedder.anchors().floor)
    return plans


def _add_warnings(
    plans: Sequence[_Plan], runs: Sequence[ParsedEpisode], vectors: Mapping[str, Floats], unrelated: float
) -> None:
    """Give each failure, and each success that changed nothing, to the skill that its task would get."""
    chooser = task_match.Chooser([plan.cue for plan in plans], unrelated)
    # Chat messages to one agent all mean much the same, so they must also have the words of the heading.
    phrases = [heading.of_chat(plan.successes) for plan in plans]
    in_a_skill = {run for plan in plans for run in plan.successes}
    for run in runs:
        declined = run.episode.success and run not in in_a_skill and tools.changes_nothing(run.steps)
        if not (declined or run.episode.success is False):
            continue
        task = run.episode.task
        ranked = chooser.rank(task, vectors[run.episode.id])
        plan = next((plans[n] for n in ranked if not phrases[n] or heading.is_in(phrases[n], task)), None)
        if plan and not declined:
            plan.failures.append(run)
        elif plan and tools.changes(plan.successes[0].steps):
            plan.declined.append(run)


def _inherit(plans: Sequence[_Plan], skills: Sequence[RecordRow]) -> list[RecordRow]:
    """Give each plan the skill that it shares most episodes with. Returns the skills that others absorbed."""
    plan_of = {each.episode.id: number for number, plan in enumerate(plans) for each in plan.successes}
    shared = Counter(
        (plan_of[id], skill) for skill in skills for id in find.detail_of(skill)["episodes"] if id in plan_of
    )
    taken = set()
    for number, skill in sorted(shared, key=lambda pair: (not _was_set_aside(pair[1]), -shared[pair])):
        if plans[number].old is None and skill not in taken:
            plans[number].old = skill
            plans[number].id = skill.id
            taken.add(skill)
    left_over = {skill for _, skill in shared} - taken
    return [skill for skill in left_over if not _was_set_aside(skill) and not skill.pinned]


def _was_set_aside(skill: RecordRow) -> bool:
    """It was archived or replaced on purpose, and that stands."""
    return skill.archived in (Archived.BY_USER, Archived.HARMFUL) or skill.successor is not None


def _is_due(space: SpaceHandle, plan: _Plan, replay: TrySkill | None) -> bool:
    if plan.old is None:
        return True
    if _was_set_aside(plan.old):
        return False
    if plan.old.archived in HIDDEN:  # with an episode that no longer counts
        return True
    old = find.detail_of(plan.old)
    is_current = old["sources"] == plan.digest and old["embedder"] == space.store.embedder.identity
    return not is_current or (replay is not None and not old["replayed"])


def _write(
    space: SpaceHandle, plan: _Plan, replay: TrySkill | None, errors: list[str], llm: Llm | None
) -> SkillDetail:
    test = refine.follows if replay is None else partial(_replayed, replay, plan.id)
    embed = space.store.embedder.query
    best = None
    if llm and not errors:  # one that has failed is not waited for again
        try:
            best = refine.best(refine.written(plan.successes, test, llm), embed)
        except ModelError as error:
            errors.append(f"{str(error).rstrip('.')}. Skills were made by alignment instead.")
    best = best or refine.best(refine.aligned(plan.successes, test), embed)
    detail = SkillDetail(
        task=best.procedure.task,
        steps=list(best.procedure.steps),
        episodes=[each.episode.id for each in plan.successes],
        cautions=cautions(best.procedure, plan.successes, plan.failures, plan.declined),
        declined=len(plan.declined),
        maturity=best.maturity,
        success=best.success,
        replayed=replay is not None,
        sources=plan.digest,
        wordings=plan.cue.wordings,
        values=plan.cue.values,
        centre=find.encode_vector(plan.cue.centre),
        pattern=_pattern(space, plan, best.procedure),
        embedder=space.store.embedder.identity,
    )
    old = find.detail_of(plan.old) if plan.old else None
    # What a replay showed of these steps outweighs what the episodes suggest.
    if replay is None and old and old["replayed"] and old["steps"] == detail["steps"]:
        detail.update({"maturity": old["maturity"], "success": old["success"], "replayed": True})
    return detail


def _completed(space: SpaceHandle, plan: _Plan, detail: SkillDetail) -> list[_Version]:
    """A current skill that lacks a pattern gets one. Its text stays, and so does its being verified."""
    if "pattern" in detail:
        return []
    detail["pattern"] = _pattern(space, plan, Procedure(detail["task"], tuple(detail["steps"])))
    return [_Version(plan, detail, verdict=None)]


def _pattern(space: SpaceHandle, plan: _Plan, procedure: Procedure) -> str:
    return find.encode_vector(task_match.pattern(plan.successes, procedure, space.store.embedder.query))


def _replayed(
    replay: TrySkill,
    id: str,
    procedure: Procedure,
    made_from: Sequence[ParsedEpisode],
    held_out: Sequence[ParsedEpisode],
) -> list[float]:
    untested = Skill(
        id=id,
        text=procedure.text(),
        task=procedure.task,
        steps=list(procedure.steps),
        cautions=[],
        episodes=[each.episode.id for each in made_from],
        maturity=0.0,
        success_rate=None,
        verified=False,
    )
    scores = []
    for each in held_out[-_REPLAYS:]:
        score: object = callbacks.call(replay, "replay", untested, each.episode)
        if not isinstance(score, Real | np.bool_) or not 0 <= float(score) <= 1:
            raise InputError(f"replay must return True, False or a number from 0 to 1, not {score!r:.40}.")
        scores.append(float(score))
    return scores


def _tested(space: SpaceHandle, plan: _Plan, detail: SkillDetail, run: Run | None) -> Verdict | None:
    """A new version is set against no skill, and not against the old one, which it may only equal."""
    proposal = propose.Proposal(
        text=find.text_of(detail),
        kind="skill",
        sources=[row.key for row in plan.sources.written_from],
        without=[plan.old.key] if plan.old else [],
    )
    return propose.judge_derived(space, proposal, run)


def _store(tx: Transaction, version: _Version) -> RecordRow:
    """The one place where a skill is written."""
    plan, detail, verdict = version
    text = find.text_of(detail)
    admitted = verdict if verdict and verdict.admitted else None
    weight = admitted.weight if admitted else 1.0
    old = plan.old
    if old is None:
        item = Item(
            id=plan.id, text=text, layer="procedural", importance=_IMPORTANCE, verified=bool(admitted)
        )
        draft = replace(make_draft(item, tx.now, tx.zone, detail=detail), weight=weight)
        return provenance.derive(tx, draft, plan.sources)
    provenance.derive_anew(tx, old, new_content(old, tx.zone, text=text, detail=detail), plan.sources)
    still_verified = old.verified and old.text == text  # whoever verified it has not seen a new text
    tx.change([old], verified=bool(admitted) or still_verified, weight=old.weight or weight, archived=None)
    return tx.require(old.id)
