"""What earlier attempts say about a task: lessons, a skill, like episodes, and their facts."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldmem_core.errors import ModelError
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.skills import advice, episodes, find, steps
from fieldmem_core.store.tables import links
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values import checks
from fieldmem_core.values.records import Hit

log = logging.getLogger("fieldmem")

_CANDIDATES = 12  # episodes
_EPISODES = 2
_FACTS = 3
_LIKE_TASK = 0.45  # cosine
_RELATED_TASK = 0.3
_LESSONS = 3
_LESSON_HELPS = 0.2  # at least, so that it counts as used
_EPISODE_CHARACTERS = 700


class Experience(NamedTuple):
    procedures: list[Hit]
    """Lessons, skills and episodes, best first."""
    facts: list[Hit]
    """What the successful episodes were grounded in."""

    def shows_as_task(self, message: Hit) -> bool:
        """Shown again beside its episode, the message would read as an order."""
        opening = f"Task: {message.text}\n"
        return not message._later and any(hit.excerpt.startswith(opening) for hit in self.procedures)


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
        drafted = advice.keys(index)
        if not (drafted or (index["procedure"] & index["live"]).any()):
            return Experience([], [])
    request = replace(request, procedures=True, abstain_below=0, earlier=(), k=_CANDIDATES)
    skills = _among(space, request, [row.key for row in find.fitting(space, request.query, 1, request.now)])
    episodic = replace(request, ranking="vector", layer="episodic")
    related = search(space, replace(episodic, least_cosine=_RELATED_TASK if drafted else _LIKE_TASK))
    like = [hit for hit in related if hit._nearness >= _LIKE_TASK]
    lessons = _lessons(space, episodic, drafted, related) if drafted else []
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
            *lessons,
            *(replace(hit, excerpt=hit.text) for hit in skills),
            *(replace(hit, excerpt=shorten(hit.text, _EPISODE_CHARACTERS)) for hit in chosen),
        ],
        facts=[replace(hit, why=f"used in a like episode that succeeded; {hit.why}") for hit in facts],
    )


def _lessons(space: SpaceHandle, episodic: Request, keys: Sequence[int], related: Sequence[Hit]) -> list[Hit]:
    """Those on the tools that the request names, or that related tasks have called."""
    with space.read() as snapshot:
        rows = [row for row in snapshot.by_key(keys).values() if advice.kind_of(row) and not row.archived]
        tasks = snapshot.by_key([hit._key for hit in related]).values()
    called = [step.partition("(")[0] for row in tasks for step in episodes.detail_of(row)["steps"]]
    asked = set(steps.stems(episodic.query))

    def nearness(row: RecordRow) -> int:
        tools = advice.tools_of(row)
        if any(asked.issuperset(steps.stems(tool.replace("_", " ")) or ["-"]) for tool in tools):
            return 0
        return min((called.index(tool) for tool in tools if tool in called), default=len(called) + 1)

    fitting = [
        row for row in rows if nearness(row) <= len(called) and (row.weight or 0) >= advice.LEAST_WEIGHT
    ]
    fitting.sort(key=lambda row: (nearness(row), -(row.weight or 0), -row.key))
    chosen = [row.key for row in fitting[:_LESSONS]]
    hits = _among(space, replace(episodic, procedures=False, layer=None), chosen)
    return [
        replace(
            hit,
            excerpt=hit.text,
            confidence=max(hit.confidence, _LESSON_HELPS),
            why="a lesson on a tool of this task",
        )
        for hit in sorted(hits, key=lambda hit: chosen.index(hit._key))
    ]


def _among(space: SpaceHandle, request: Request, keys: Sequence[int]) -> list[Hit]:
    """Through a search, so that filters and repairs hold for these too."""
    return search(space, replace(request, among=keys[: checks.MAX_K])) if keys else []
