"""Bring a space up to date, and compare a question with all of it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fieldmem_core import checks
from fieldmem_core.arrays import Floats
from fieldmem_core.errors import ModelError
from fieldmem_core.index.cache import View
from fieldmem_core.index.engine import Engine
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall import meaning, question
from fieldmem_core.recall.match import Match
from fieldmem_core.recall.question import Question
from fieldmem_core.recall.request import Request, allowed
from fieldmem_core.store import identity

log = logging.getLogger("fieldmem")

_FEW_PENDING = 32  # cheaper to embed than to leave to an import


@contextmanager
def matched(
    engine: Engine, space: str, request: Request, failures: list[ModelError], asker: str
) -> Iterator[tuple[View, Match] | None]:
    """None if no memory could answer. An embedder that fails is added to `failures`, and words are used."""
    engine.embedder.load()
    with engine.cache.view(space) as view:
        row, index = (view.space, view.arrays) if view else (None, SpaceIndex(0, 0))
        now, zone = engine.now(row, request.now), engine.zone(row)
        asked = question.read(request.query, index, checks.to_datetime(now).astimezone(zone))
        pending = int(np.count_nonzero(index.pending()))
    # The embedder runs while the space is free for other threads.
    vector = None
    try:
        engine.embedder.anchors()
        vector = engine.embed_question(asker, asked.topic if request.ranking == "field" else asked.text)
        if pending and (pending <= _FEW_PENDING or not engine.is_importing(space)):
            engine.embedding.drain(index.key)
    except ModelError as error:
        failures.append(error)
        log.warning("Recalling by keyword what could not be embedded. %s", error)
    with engine.cache.view(space) as view:
        if view is None:
            allowed(SpaceIndex(0, 0), request.filters, now, zone)  # wrong filters fail on an empty space too
            yield None
            return
        if view.arrays is not index:
            asked = question.read(request.query, view.arrays, checks.to_datetime(now).astimezone(zone))
        match = _compare(engine, view, request, asked, vector, now)
        yield (view, match) if match else None


def _compare(
    engine: Engine, view: View, request: Request, asked: Question, vector: Floats | None, now: int
) -> Match | None:
    index = view.arrays
    visible, mask = allowed(index, request.filters, now, engine.zone(view.space))
    if excluded := [index.slots[key] for key in request.exclude if key in index.slots]:
        mask = mask.copy()
        mask[excluded] = False
    if not mask.any():
        return None
    keywords = index.postings.keywords(list(asked.words), visible)
    near = None
    if vector is not None and (embedded := visible & index["embedded"]).any():
        identity.check_dimensions(engine.embedder.identity, index.dimensions, len(vector))
        query = meaning.Query(vector, engine.embedder.anchors().floor)
        if index.vectors is not None:
            near = meaning.exact(index.vectors, query, embedded)
        else:
            near = meaning.from_candidates(
                view, engine.chroma, query, visible, mask, keywords.bm25, request.k
            )
    if near is None and not (mask := mask & (keywords.bm25 > 0)).any():
        return None
    understood = not (asked.foreign and engine.embedder.english_only)
    return Match(index, asked, visible, mask, keywords, near, understood)
