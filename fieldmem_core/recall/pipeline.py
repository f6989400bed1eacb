"""One recall, from the question to its hits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from fieldmem_core.config import Paper
from fieldmem_core.errors import ModelError
from fieldmem_core.recall import confidence
from fieldmem_core.recall.candidates import matched
from fieldmem_core.recall.explain import make_hits
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.query import follow_up
from fieldmem_core.recall.rankers import baselines as controls
from fieldmem_core.recall.rankers import field as query_field
from fieldmem_core.recall.rankers import paper
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages import corrections as rivals
from fieldmem_core.recall.stages import cross_encoder as reranking
from fieldmem_core.recall.stages import same_question as likeness
from fieldmem_core.recall.stages.feedback import FeedbackStage
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.text import terms
from fieldmem_core.values.records import Hit

_SMALL_TALK = 0.55


def search(engine: Engine, spaces: Sequence[str], request: Request) -> list[Hit]:
    if not (request.earlier and _is_follow_up(engine, spaces[0], request.query)):
        return _search_all(engine, spaces, request)
    joined = replace(request, query=f"{request.query} {follow_up.lead_in(request.earlier)}")
    # It may only look like a follow-up, so what its own words find is mixed in.
    alone = _search_all(engine, spaces, request) if terms.keywords(request.query) else []
    mixed = (hit for pair in zip_longest(_search_all(engine, spaces, joined), alone) for hit in pair if hit)
    return distinct(mixed)[: request.k]


def _is_follow_up(engine: Engine, space: str, query: str) -> bool:
    if not follow_up.leans_back(query):
        return False
    return (
        engine.embedder.anchors().likeness_to_small_talk(engine.embedding.question(space, query))
        < _SMALL_TALK
    )


def _search_all(engine: Engine, spaces: Sequence[str], request: Request) -> list[Hit]:
    failures: list[ModelError] = []
    # What was coupled to a shared space was meant for that space alone.
    requests = [request] + [replace(request, own_only=True)] * (len(spaces) - 1)
    found = [_search_space(engine, *pair, failures, spaces[0]) for pair in zip(spaces, requests, strict=True)]
    if failures and not any(found):  # an empty answer would pass for "nothing known"
        raise failures[0]
    return _merged(found)[: request.k]


def _search_space(
    engine: Engine, space: str, request: Request, failures: list[ModelError], asker: str
) -> list[Hit]:
    with matched(engine, space, request, failures, asker) as result:
        if result is None:
            return []
        view, match = result
        chance = confidence.answerable(match, engine.embedder.anchors() if match.meaning else None)
        # The other rankings are controls, unless the store is set to one of them.
        learns = request.ranking in ("field", engine.settings.ranking) or request.procedures
        learned = FeedbackStage(match, likeness.like_repairs(match) if learns else [])
        if (chance := max(chance, learned.answerable)) < request.abstain_below:
            return []
        depth = max(request.k, reranking.DEPTH if engine.reranker else rivals.DEPTH) + learned.pruned
        ranked = _rank(engine, match, request.ranking, depth)
        if engine.reranker and not request.procedures:
            ranked = reranking.rerank(view, match, ranked, engine.reranker)
        if request.ranking == "field":
            ranked = rivals.corrections_first(match, ranked)
        ranked = learned.applied(ranked, guesses=request.guesses)
        if request.ranking == "field":
            ranked = rivals.successors_first(match, ranked, but=learned.dropped)
        shares = np.array([each.share for each in ranked[: request.k]])
        return make_hits(view, space, match, ranked[: request.k], confidence.of_hits(shares, chance))


def _rank(engine: Engine, match: Match, ranking: str, k: int) -> list[Ranked]:
    if ranking == "vector":
        return controls.vector(match, k)
    if ranking == "hybrid":
        return controls.hybrid(match, k)
    if ranking == "paper":
        return paper.rank(match, k, engine.settings.paper or Paper())
    return query_field.rank(match, k, engine.settings.field_backend, engine.settings.utility)


def _merged(found: list[list[Hit]]) -> list[Hit]:
    """Scores of different spaces do not compare, but confidences do."""
    if len(found) == 1:
        return found[0]
    return distinct(sorted((hit for hits in found for hit in hits), key=lambda hit: -hit.confidence))


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    first: dict[int, Hit] = {}
    for hit in hits:
        first.setdefault(hit._key, hit)
    return list(first.values())
