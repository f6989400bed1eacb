"""Reading skills, and finding those that fit a task. Nothing is stored."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np

from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.skills.task_match import Chooser, Cue
from fieldmem_core.store.tables import experience, spaces
from fieldmem_core.values.records import Skill


def find(engine: Engine, space: str, task: str | None, k: int, now: int) -> list[Skill]:
    with engine.database.read() as db:
        found = spaces.find(db, space)
        standing = experience.standing(db, found.key, "procedural", now) if found else []
    rows = [row for row in standing if row.successor is None]
    details = [json.loads(row.detail) for row in rows]
    if task is None or not rows:
        order = sorted(range(len(rows)), key=lambda n: -len(details[n]["episodes"]))
    else:
        chooser = Chooser([_cue(engine, space, each) for each in details], engine.embedder.anchors().floor)
        order = chooser.rank(task, engine.embedding.question(space, task))
        order = [n for n in order if not (details[n]["replayed"] and details[n]["success"] == 0)]
    return [to_skill(rows[n].id, rows[n].text, details[n], bool(rows[n].verified)) for n in order[:k]]


def to_skill(id: str, text: str, detail: Mapping[str, Any], verified: bool) -> Skill:
    parts = {key: detail[key] for key in ("task", "steps", "cautions", "episodes", "maturity")}
    return Skill(id=id, text=text, verified=verified, success_rate=detail["success"], **parts)


def cue_detail(engine: Engine, cue: Cue) -> dict[str, Any]:
    """The cue travels in the skill, so that finding one reads no episode."""
    centre = b64encode(cue.centre.astype("<f2").tobytes()).decode()
    return {**cue._asdict(), "centre": centre, "embedder": engine.embedder.identity}


def _cue(engine: Engine, space: str, detail: Mapping[str, Any]) -> Cue:
    if detail["embedder"] == engine.embedder.identity:
        centre = np.frombuffer(b64decode(detail["centre"]), "<f2").astype(np.float32)
    else:  # until the next consolidation
        centre = engine.embedding.question(space, detail["task"])
    return Cue(detail["wordings"], detail["values"], centre)
