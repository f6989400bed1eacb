"""One recall, from the question to its hits."""

import logging
from collections.abc import Sequence

import numpy as np

from fieldmem_core.arrays import Floats
from fieldmem_core.errors import ModelError
from fieldmem_core.index.cache import View
from fieldmem_core.index.engine import Engine
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall import controls, meaning, query_field
from fieldmem_core.recall.hits import make_hits
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.request import Request, allowed
from fieldmem_core.records import Hit
from fieldmem_core.store import identity
from fieldmem_core.text import terms

log = logging.getLogger("fieldmem")

_FEW_PENDING = 32  # cheaper to embed than to leave to an import
_QUERY_CHARACTERS = 4000  # of a longer question, its start and its end are read


def search(engine: Engine, spaces: Sequence[str], request: Request) -> list[Hit]:
    """Hits from the first space, then those of further spaces merged in by confidence."""
    query = _shortened(request.query)
    engine.embedder.load()
    vector, failure = None, None
    try:
        vector = engine.embed_question(spaces[0], query)
    except ModelError as error:
        failure = error
    words = {terms.word_term(word): word for word in terms.keywords(query)}
    found = [_search_space(engine, space, request, words, vector) for space in spaces]
    if failure:
        if not any(found):  # an empty answer would pass for "nothing known"
            raise failure
        log.warning("Recalled by keyword only. %s", failure)
    return _merged(found)[: request.k]


def _search_space(
    engine: Engine, space: str, request: Request, words: dict[int, str], vector: Floats | None
) -> list[Hit]:
    with engine.cache.view(space) as view:
        if vector is None or view is None or not _must_embed(engine, space, view.arrays):
            return _hits(engine, space, view, request, words, vector)
        key = view.space.key
    try:
        engine.embedding.drain(key)
    except ModelError as error:
        log.warning("Some memories are recalled by keyword only. %s", error)
    with engine.cache.view(space) as view:
        return _hits(engine, space, view, request, words, vector)


def _must_embed(engine: Engine, space: str, index: SpaceIndex) -> bool:
    pending = int(np.count_nonzero(index.pending()))
    return pending > 0 and (pending <= _FEW_PENDING or not engine.is_importing(space))


def _hits(
    engine: Engine,
    space: str,
    view: View | None,
    request: Request,
    words: dict[int, str],
    vector: Floats | None,
) -> list[Hit]:
    row = view.space if view else None
    index = view.arrays if view else SpaceIndex(0, 0)  # an empty space still checks its arguments
    visible, mask = allowed(index, request.filters, engine.now(row, request.now), engine.zone(row))
    if excluded := [index.slots[key] for key in request.exclude if key in index.slots]:
        mask = mask.copy()
        mask[excluded] = False
    if view is None or not mask.any():
        return []
    keywords = index.postings.bm25(list(words), visible)
    near = None
    if vector is not None and (embedded := visible & index["embedded"]).any():
        identity.check_dimensions(engine.embedder.identity, index.dimensions, len(vector))
        if index.vectors is not None:
            near = meaning.exact(index.vectors, vector, embedded)
        else:
            near = meaning.from_candidates(view, engine.chroma, vector, visible, mask, keywords, request.k)
    if near is None:
        mask = mask & (keywords > 0)
    match = Match(index, visible, mask, list(words), keywords, near)
    return make_hits(view, space, match, _rank(engine, match, request), words) if mask.any() else []


def _rank(engine: Engine, match: Match, request: Request) -> list[Ranked]:
    if request.ranking == "vector":
        return controls.vector(match, request.k)
    if request.ranking == "hybrid":
        return controls.hybrid(match, request.k)
    return query_field.rank(match, request.k, engine.settings.field_backend)


def _merged(found: list[list[Hit]]) -> list[Hit]:
    """Scores of different spaces do not compare, but confidences do. Each space keeps its own order."""
    if len(found) == 1:
        return found[0]
    keyed = [
        (best_after, hit)
        for hits in found
        for best_after, hit in zip(
            np.maximum.accumulate([h.confidence for h in hits[::-1]])[::-1], hits, strict=True
        )
    ]
    return [hit for _, hit in sorted(keyed, key=lambda pair: -pair[0])]


def _shortened(query: str) -> str:
    half = _QUERY_CHARACTERS // 2
    return query if len(query) <= _QUERY_CHARACTERS else f"{query[:half]} {query[-half:]}"
