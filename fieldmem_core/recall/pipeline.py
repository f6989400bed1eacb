"""One recall, from the question to its hits."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from fieldmem_core.errors import ModelError
from fieldmem_core.recall import candidates, confidence, exchanges, explain, for_prompt, shortlist, worth
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.for_prompt import Extras
from fieldmem_core.recall.query import reading
from fieldmem_core.recall.rankers import baselines, field, paper, sittings
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.shortlist import FeedbackLinks, Ranked, Shortlist, Stage
from fieldmem_core.recall.stages import feedback
from fieldmem_core.recall.stages.corrections import newest_correction_first, successor_first
from fieldmem_core.recall.stages.cross_encoder import rerank
from fieldmem_core.recall.stages.feedback import apply_feedback
from fieldmem_core.recall.statements import hits as statement_hits
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.recall.statements.hits import Recalled
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables.repairs import Action
from fieldmem_core.values.records import Hit, Ranking

log = logging.getLogger("fieldmem")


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
    failures: list[ModelError] = []
    attempts = [request] if request.intent else reading.searches(request)
    found = [_search_spaces(space, attempt, shared, failures) for attempt in attempts]
    alternating = (hit for pair in zip_longest(*found) for hit in pair if hit)
    hits = distinct(alternating)[: request.k + request.statements]
    if failures and not hits and not request.degrades:  # an empty answer would pass for "nothing known"
        raise failures[0]
    return hits


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """The first hit on each memory."""
    first: dict[int, Hit] = {}
    for hit in hits:
        first.setdefault(hit._key, hit)
    return list(first.values())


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
        stretch = sittings.asked_for(found, request) if request.ranking == "field" else None
        picks = stretch.picks if stretch else []
        if stretch:  # what helped with "yesterday" or "last time" was another day's answer
            links = feedback.without_expansions(links)
        depth = max(request.k, shortlist.LEADERS if reranker else shortlist.DEPTH)
        narrowed = replace(found, allowed=stretch.allowed) if stretch else found
        pruned = links.with_action(Action.PRUNE)
        ranked = judged = confidence.judged(
            narrowed, recipe.rank(narrowed, depth + len(pruned)), by_place=request.ranking != "field"
        )
        if request.statements and not reranker:
            ranked = _within_reach(ranked, request, links)
        current = _current(found, request)
        listed = shortlist.copy(found, current, request, [*ranked, *picks], links, reranker)
        extras = None
        if request.statements:
            own = current if space.name == asker else None
            extras = _extras(found, own, listed, None if stretch else judged)
    ranked = _with_picks(_staged(listed, recipe, ranked), picks, links)
    hits = explain.make_hits(listed, space.name, ranked[: request.k])
    return for_prompt.chosen(request, hits, extras) if extras else hits


def _extras(
    found: Candidates, current: Current | None, listed: Shortlist, ranked: list[Ranked] | None
) -> Extras:
    """`ranked` is None for a request for a stretch of time, which has no topic to search statements by."""
    pruned = listed.feedback.with_action(Action.PRUNE)
    statements = Recalled([], {})
    if current:
        statements = statement_hits.recall(
            found, current, listed.request, list(listed.memories), pruned, ranked
        )
    partners = exchanges.partners(found, [place.slot for place in ranked or ()], pruned)
    rarities = dict(zip(found.question.words, found.keywords.idf.tolist(), strict=True))
    return Extras(found.question, rarities, statements, partners)


def _within_reach(ranked: list[Ranked], request: Request, links: FeedbackLinks) -> list[Ranked]:
    """It spares reading the memories that are too unlikely to be shown, unless a stage might move them up."""
    least = 0 if links.told or links.guessed else worth.least_chance(request.abstain_below)
    return [
        *ranked[: shortlist.DEPTH],
        *(place for place in ranked[shortlist.DEPTH :] if place.chance >= least),
    ]


def _current(found: Candidates, request: Request) -> Current | None:
    """The other rankings are baselines, which know nothing of statements."""
    uses_statements = request.ranking == "field" and not request.procedures and len(found.index.statements)
    return Current.of(found.index, found.visible) if uses_statements else None


def _staged(listed: Shortlist, recipe: Recipe, ranked: list[Ranked]) -> list[Ranked]:
    moved = ranked
    for stage in recipe.stages:  # no lock is held, so a stage may call a model
        try:
            moved = stage(listed, moved)
        except ModelError as error:
            if not listed.request.degrades:
                raise
            log.warning("Recalling without the reranker. %s", error)
    return confidence.after_stages(ranked, moved, listed.feedback)


def _with_picks(ranked: list[Ranked], picks: list[Ranked], links: FeedbackLinks) -> list[Ranked]:
    """The turns of a period or of the last sitting, merged with the ranking by their chances."""
    if not picks:
        return ranked
    dropped = feedback.dropped(links)
    best: dict[int, Ranked] = {}
    for place in sorted((*picks, *ranked), key=lambda place: -place.chance):
        if place.slot not in dropped:
            best.setdefault(place.slot, place._replace(score=place.chance))
    return list(best.values())


def _takes_feedback(space: SpaceHandle, request: Request) -> bool:
    """The other rankings are baselines to compare with, unless the store is set to one of them."""
    return request.ranking in ("field", space.settings.ranking) or bool(request.procedures)
