"""What earlier attempts have to say about a task: a skill, like episodes, and the facts that they used."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldmem_core.errors import ModelError
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.skills import episodes, find
from fieldmem_core.store.tables import links
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values import checks
from fieldmem_core.values.records import Hit

log = logging.getLogger("fieldmem")

_CANDIDATES = 12  # episodes
_EPISODES = 2
_FACTS = 3
_LIKE_TASK = 0.45  # cosine
_EPISODE_CHARACTERS = 700


class Experience(NamedTuple):
    procedures: list[Hit]
    """Skills and episodes, best first."""
    facts: list[Hit]
    """What the successful episodes were grounded in."""


def recalled(space: SpaceHandle, request: Request, shared: Sequence[str]) -> Experience:
    found = Experience([], [])
    if request.by_keyword:  # they are found by meaning alone
        return found
    for name in (space.name, *shared):
        try:
            more = _of_space(space.sibling(name), replace(request, own_only=name != space.name))
        except ModelError as error:
            log.warning("Recalling without skills and episodes. %s", error)
            break
        found.procedures.extend(more.procedures)
        found.facts.extend(more.facts)
    return found


def _of_space(space: SpaceHandle, request: Request) -> Experience:
    with space.store.cache.last_seen(space.name) as (_, index):  # the search for facts has just caught up
        if not (index["procedure"] & index["live"]).any():
            return Experience([], [])
    request = replace(request, procedures=True, abstain_below=0, earlier=(), k=_CANDIDATES)
    skills = _among(space, request, [row.key for row in find.fitting(space, request.query, 1, request.now)])
    like = search(space, replace(request, ranking="vector", layer="episodic", least_cosine=_LIKE_TASK))
    with space.read() as snapshot:
        rows = snapshot.by_key([hit._key for hit in like])
        success = {key: episodes.detail_of(row)["success"] for key, row in rows.items()}
        # What worked goes first. A failure is shown only as the nearest of all, and as a warning.
        standing = [
            hit for hit in like if hit._key in rows and (success[hit._key] is not False or hit is like[0])
        ]
        chosen = sorted(standing, key=lambda hit: success[hit._key] is not True)[:_EPISODES]
        worked = [hit._key for hit in chosen if success[hit._key] and hit.space == space.name]
        grounds = links.sources(snapshot.db, worked, LinkKind.FED)
    facts = _among(space, replace(request, procedures=False, k=_FACTS), grounds)
    return Experience(
        procedures=[
            *(replace(hit, excerpt=hit.text) for hit in skills),
            *(replace(hit, excerpt=shorten(hit.text, _EPISODE_CHARACTERS)) for hit in chosen),
        ],
        facts=[replace(hit, why=f"used in a like episode that succeeded; {hit.why}") for hit in facts],
    )


def _among(space: SpaceHandle, request: Request, keys: Sequence[int]) -> list[Hit]:
    """Through a search, so that filters and repairs hold for these too."""
    return search(space, replace(request, among=keys[: checks.MAX_K])) if keys else []
