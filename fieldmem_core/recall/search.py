"""One recall, from the question to its hits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.index.engine import Engine
from fieldmem_core.recall import confidence, controls, follow_up, query_field, reranking
from fieldmem_core.recall.hits import make_hits
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.matching import matched
from fieldmem_core.recall.request import Request
from fieldmem_core.records import Hit
from fieldmem_core.text import terms

_SMALL_TALK = 0.55


def search(engine: Engine, spaces: Sequence[str], request: Request) -> list[Hit]:
    if not (request.earlier and _is_follow_up(engine, spaces[0], request.query)):
        return _search_all(engine, spaces, request)
    joined = replace(request, query=f"{request.query} {follow_up.lead_in(request.earlier)}")
    # It may only look like a follow-up, so what its own words find is mixed in.
    alone = _search_all(engine, spaces, request) if terms.keywords(request.query) else []
    mixed = (hit for pair in zip_longest(_search_all(engine, spaces, joined), alone) for hit in pair if hit)
    distinct: dict[int, Hit] = {}
    for hit in mixed:
        distinct.setdefault(hit._key, hit)
    return list(distinct.values())[: request.k]


def _is_follow_up(engine: Engine, space: str, query: str) -> bool:
    if not follow_up.leans_back(query):
        return False
    return (
        engine.embedder.anchors().likeness_to_small_talk(engine.embedding.question(space, query))
        < _SMALL_TALK
    )


def _search_all(engine: Engine, spaces: Sequence[str], request: Request) -> list[Hit]:
    failures: list[ModelError] = []
    found = [_search_space(engine, space, request, failures, spaces[0]) for space in spaces]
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
        if chance < request.abstain_below:
            return []
        if engine.reranker:
            ranked = _rank(engine, match, request.ranking, max(request.k, reranking.DEPTH))
            ranked = reranking.rerank(view, match, ranked, engine.reranker)[: request.k]
        else:
            ranked = _rank(engine, match, request.ranking, request.k)
        return make_hits(
            view, space, match, ranked, confidence.of_hits(np.array([r.share for r in ranked]), chance)
        )


def _rank(engine: Engine, match: Match, ranking: str, k: int) -> list[Ranked]:
    if ranking == "vector":
        return controls.vector(match, k)
    if ranking == "hybrid":
        return controls.hybrid(match, k)
    return query_field.rank(match, k, engine.settings.field_backend)


def _merged(found: list[list[Hit]]) -> list[Hit]:
    """Scores of different spaces do not compare, but confidences do."""
    return (
        found[0]
        if len(found) == 1
        else sorted((h for hits in found for h in hits), key=lambda h: -h.confidence)
    )
