"""One recall, from the question to its hits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.recall import candidates, confidence, explain, shortlist
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.query import follow_up
from fieldmem_core.recall.rankers import baselines, field, paper
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.shortlist import FeedbackLinks, Ranked, Shortlist, Stage
from fieldmem_core.recall.stages import feedback
from fieldmem_core.recall.stages.corrections import newest_correction_first, successor_first
from fieldmem_core.recall.stages.cross_encoder import rerank
from fieldmem_core.recall.stages.feedback import apply_feedback
from fieldmem_core.recall.statements import hits as statement_hits
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables.repairs import Action
from fieldmem_core.text import terms
from fieldmem_core.values.records import Hit, Ranking

_SMALL_TALK = 0.55  # from this likeness to a greeting on, a short question points back at nothing


class Recipe(NamedTuple):
    rank: Callable[[Candidates, int], list[Ranked]]
    stages: Sequence[Stage]


RECIPES: dict[Ranking, Recipe] = {
    "field": Recipe(field.rank, [rerank, newest_correction_first, apply_feedback, successor_first]),
    "hybrid": Recipe(baselines.hybrid, [rerank, apply_feedback]),
    "vector": Recipe(baselines.vector, [rerank, apply_feedback]),
    "paper": Recipe(paper.rank, [rerank, apply_feedback]),
}


def search(space: SpaceHandle, request: Request, shared: Sequence[str] = ()) -> list[Hit]:
    """The best hits of a space, of what flows into it, and of the `shared` spaces."""
    if not (request.earlier and _is_follow_up(space, request.query)):
        return _search_all(space, request, shared)
    with_lead_in = replace(request, query=f"{request.query} {follow_up.lead_in(request.earlier)}")
    # It may only look like a follow-up, so what its own words find is mixed in.
    attempts = [with_lead_in, request] if terms.keywords(request.query) else [with_lead_in]
    failures: list[ModelError] = []
    found = [_search_spaces(space, attempt, shared, failures) for attempt in attempts]
    alternating = (hit for pair in zip_longest(*found) for hit in pair if hit)
    return _unless_failed(distinct(alternating)[: request.k + request.statements], failures)


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """The first hit on each memory."""
    first: dict[int, Hit] = {}
    for hit in hits:
        first.setdefault(hit._key, hit)
    return list(first.values())


def _is_follow_up(space: SpaceHandle, query: str) -> bool:
    if not follow_up.leans_back(query):
        return False
    store = space.store
    try:
        vector = store.embed_queue.question(space.name, query)
        return store.embedder.anchors().likeness_to_small_talk(vector) < _SMALL_TALK
    except ModelError:
        return True  # its words say so. The search meets the same failure, and reports it


def _search_all(space: SpaceHandle, request: Request, shared: Sequence[str]) -> list[Hit]:
    failures: list[ModelError] = []
    return _unless_failed(_search_spaces(space, request, shared, failures), failures)


def _unless_failed(hits: list[Hit], failures: Sequence[ModelError]) -> list[Hit]:
    """After a failure, an empty answer would pass for "nothing known"."""
    if failures and not hits:
        raise failures[0]
    return hits


def _search_spaces(
    space: SpaceHandle, request: Request, shared: Sequence[str], failures: list[ModelError]
) -> list[Hit]:
    hits = _search_space(space, request, failures, space.name)
    if not shared:
        return hits
    for name in shared:
        # What was coupled to a shared space was meant for that space alone.
        hits += _search_space(space.sibling(name), replace(request, own_only=True), failures, space.name)
    # Scores of different spaces do not compare, but confidences do.
    return distinct(sorted(hits, key=lambda hit: -hit.confidence))[: request.k + request.statements]


def _search_space(space: SpaceHandle, request: Request, failures: list[ModelError], asker: str) -> list[Hit]:
    recipe = RECIPES[request.ranking]
    reranker = space.store.reranker if request.rerank and not request.procedures else None
    with candidates.find(space, request, failures, asker) as found:
        if found is None:
            return []
        links = feedback.links_for(found) if _takes_feedback(space, request) else FeedbackLinks()
        answerable = max(confidence.answerable(found), feedback.answerable(links))
        ranked = []
        if answerable >= request.abstain_below:
            depth = max(request.k, shortlist.LEADERS if reranker else shortlist.DEPTH)
            ranked = recipe.rank(found, depth + len(links.with_action(Action.PRUNE)))
        current = _current(found, request)
        listed = shortlist.copy(found, current, request, ranked, links, reranker) if ranked else None
        statements = None
        if current and request.statements and space.name == asker:
            slots = list(listed.memories) if listed else []
            statements = statement_hits.recall(
                found, current, request, slots, links.with_action(Action.PRUNE)
            )
    hits = _staged(listed, recipe, ranked, answerable, space.name) if listed else []
    if not (listed and statements):
        return statements.needed if statements else hits
    wanted = {
        listed.memories[slot].row.key for slot in links.with_action(Action.EXPAND) if slot in listed.memories
    }
    fixed = max((place for place, hit in enumerate(hits, 1) if hit._key in wanted), default=0)
    return statement_hits.merged(hits, statements, len(hits) if request.ranking_first else fixed)


def _current(found: Candidates, request: Request) -> Current | None:
    """The other rankings are baselines, which know nothing of statements."""
    uses_statements = request.ranking == "field" and not request.procedures and len(found.index.statements)
    return Current(found.index, found.visible) if uses_statements else None


def _staged(
    listed: Shortlist, recipe: Recipe, ranked: list[Ranked], answerable: float, space: str
) -> list[Hit]:
    for stage in recipe.stages:  # no lock is held, so a stage may call a model
        ranked = stage(listed, ranked)
    ranked = ranked[: listed.request.k]
    confidences = confidence.of_hits(np.array([place.share for place in ranked]), answerable)
    return explain.make_hits(listed, space, ranked, confidences)


def _takes_feedback(space: SpaceHandle, request: Request) -> bool:
    """The other rankings are baselines to compare with, unless the store is set to one of them."""
    return request.ranking in ("field", space.settings.ranking) or bool(request.procedures)
