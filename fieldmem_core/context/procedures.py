"""What earlier attempts have to say about a task: a skill, like episodes, and the facts that they used."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace

from fieldmem_core.errors import ModelError
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.skills import find as skill_finding
from fieldmem_core.store.tables import records, spaces
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values import checks
from fieldmem_core.values.records import Hit

log = logging.getLogger("fieldmem")

_EPISODES, _GROUNDS = 2, 3
_CANDIDATES = 12
_LIKE_TASK = 0.45  # cosine
_EPISODE_CHARACTERS = 700


def recalled(engine: Engine, names: Sequence[str], request: Request, now: int) -> tuple[list[Hit], list[Hit]]:
    """Skills and episodes, best first; and the facts that the successful ones were grounded in."""
    procedures, facts = [], []
    for space in names:
        try:
            found = _of_space(engine, space, replace(request, own_only=space != names[0]), now)
        except ModelError as error:
            log.warning("Recalling without skills and episodes. %s", error)
            break
        procedures += found[0]
        facts += found[1]
    return procedures, facts


def _of_space(engine: Engine, space: str, request: Request, now: int) -> tuple[list[Hit], list[Hit]]:
    with engine.cache.last_seen(space) as (_, index):  # the search for facts has just caught up
        if not (index["procedure"] & index["live"]).any():
            return [], []
    wide = replace(request, procedures=True, abstain_below=0, earlier=(), k=_CANDIDATES)
    skills = _skills(engine, space, wide, now)
    like = search(engine, [space], replace(wide, ranking="vector", layer="episodic", least_cosine=_LIKE_TASK))
    with engine.database.read() as db:
        rows = records.by_key(db, [hit._key for hit in like])
        success = {key: json.loads(row.detail)["success"] for key, row in rows.items()}
        # What worked goes first. A failure is shown only as the nearest of all, and as a warning.
        standing = [
            hit for hit in like if hit._key in rows and (success[hit._key] is not False or hit is like[0])
        ]
        episodes = sorted(standing, key=lambda hit: success[hit._key] is not True)[:_EPISODES]
        worked = [hit._key for hit in episodes if success[hit._key] and hit.space == space]
        grounds = records.linked_to(db, worked, records.FED)
    facts = _among(engine, space, replace(wide, procedures=False, k=_GROUNDS), grounds)
    return (
        skills + [replace(hit, excerpt=shorten(hit.text, _EPISODE_CHARACTERS)) for hit in episodes],
        [replace(hit, why=f"used in a like episode that succeeded; {hit.why}") for hit in facts],
    )


def _skills(engine: Engine, space: str, request: Request, now: int) -> list[Hit]:
    ids = [skill.id for skill in skill_finding.find(engine, space, request.query, 1, now)]
    with engine.database.read() as db:
        row = spaces.find(db, space)
        keys = [each.key for each in records.by_id(db, row.key, ids).values()] if row else []
    return [replace(hit, excerpt=hit.text) for hit in _among(engine, space, request, keys)]


def _among(engine: Engine, space: str, request: Request, keys: Sequence[int]) -> list[Hit]:
    """Through a search, so that filters and repairs hold for these too."""
    return search(engine, [space], replace(request, among=keys[: checks.MAX_K])) if keys else []
