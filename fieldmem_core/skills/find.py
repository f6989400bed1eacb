"""Reading skills, and finding those that fit a task. Nothing is stored."""

import json
from base64 import b64decode, b64encode
from functools import partial
from typing import TypedDict

import numpy as np

from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.skills import tools
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import parse
from fieldmem_core.skills.task_match import Chooser, Cue
from fieldmem_core.store.tables import records
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.records import Skill

_STORED = np.dtype("<f2")


class _OptionalDetail(TypedDict, total=False):
    pattern: str
    """The vector from `task_match.pattern`. Older skills lack it, as do those that a `forget` has cut."""
    declined: int
    """How many successes on like tasks changed nothing, where this skill does."""


class SkillDetail(_OptionalDetail):
    """What a skill's record holds beside its text.

    Its cue is here too, so that finding one reads no episode.
    """

    task: str
    steps: list[str]
    episodes: list[str]
    """The ids of the successes that it was made from."""
    cautions: list[str]
    maturity: float
    success: float | None
    replayed: bool
    """`success` comes from the caller's replay, and not from comparing episodes."""
    sources: str
    """A digest of the ids of all its episodes, failures too."""
    wordings: list[list[str]]
    values: list[str]
    centre: str
    """The mean vector of its tasks, as `encode_vector` writes it."""
    embedder: str
    """Which made the vectors."""


def fitting(space: SpaceHandle, task: str | None, k: int, now: checks.When | None = None) -> list[RecordRow]:
    """The best first. Without a task, all of them, by their number of episodes."""
    with space.read(now) as snapshot:
        standing = records.procedures(snapshot.db, snapshot.key, "procedural", snapshot.now)
    rows = [row for row in standing if row.successor is None]
    details = [detail_of(row) for row in rows]
    if task is None or not rows:
        order = sorted(range(len(rows)), key=lambda n: -len(details[n]["episodes"]))
    else:
        chooser = Chooser([_cue(space, detail) for detail in details], space.store.embedder.anchors().floor)
        embed = partial(space.store.embed_queue.question, space.name)
        order = chooser.rank(task, embed(task), embed)
        if order and _is_mostly_declined(details[order[0]]):
            return []  # the next best is for another task
        order = [n for n in order if not (_never_worked(details[n]) or _is_mostly_declined(details[n]))]
    return [rows[n] for n in order[:k]]


def detail_of(row: RecordRow) -> SkillDetail:
    assert row.detail is not None
    detail: SkillDetail = json.loads(row.detail)
    return detail


def to_skill(row: RecordRow) -> Skill:
    detail = detail_of(row)
    return Skill(
        id=row.id,
        text=row.text,
        task=detail["task"],
        steps=detail["steps"],
        cautions=detail["cautions"],
        episodes=detail["episodes"],
        maturity=detail["maturity"],
        success_rate=detail["success"],
        verified=row.verified,
    )


def text_of(detail: SkillDetail) -> str:
    return Procedure(detail["task"], tuple(detail["steps"])).text(detail["cautions"])


def encode_vector(vector: Floats) -> str:
    return b64encode(vector.astype(_STORED).tobytes()).decode()


def _decode_vector(encoded: str) -> Floats:
    return np.frombuffer(b64decode(encoded), _STORED).astype(np.float32)


def _is_mostly_declined(detail: SkillDetail) -> bool:
    return detail.get("declined", 0) > len(detail["episodes"])


def _never_worked(detail: SkillDetail) -> bool:
    """It failed every replay; or no held-out episode followed it, and following it would change things."""
    if detail["success"] != 0:
        return False
    return detail["replayed"] or bool(tools.changes(parse(step) for step in detail["steps"]))


def _cue(space: SpaceHandle, detail: SkillDetail) -> Cue:
    pattern = None
    if detail["embedder"] == space.store.embedder.identity:
        centre = _decode_vector(detail["centre"])
        if "pattern" in detail:
            pattern = _decode_vector(detail["pattern"])
    else:  # until the next consolidation
        centre = space.store.embed_queue.question(space.name, detail["task"])
    return Cue(detail["wordings"], detail["values"], centre, pattern)
