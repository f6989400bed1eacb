"""Bring a space up to date, and compare a question with all of it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fieldmem_core.errors import ModelError, StoreError
from fieldmem_core.index.cache import View
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall.dense import DenseScores
from fieldmem_core.recall.match import Match
from fieldmem_core.recall.query import question
from fieldmem_core.recall.query.question import Question
from fieldmem_core.recall.request import Request, allowed, narrowed
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import identity
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats

log = logging.getLogger("fieldmem")

_FEW_PENDING = 32  # cheaper to embed than to leave to an import


@contextmanager
def matched(
    engine: Engine, space: str, request: Request, failures: list[ModelError], asker: str
) -> Iterator[tuple[View, Match] | None]:
    """None if no memory could answer. An embedder that fails is added to `failures`, and words are used."""
    engine.embedder.load()
    # The embedder runs while the space is free for other threads. So the question is read against the space
    # as it was last seen, and a second round follows if it turns out to have changed in a way that matters.
    with engine.cache.last_seen(space) as (row, index):
        (now, asked), seen = _read(engine, request, row, index), _stamp(row, index)
    owed = False
    for last_round in (False, True):
        vector, embedded_text = None, _text(request, asked)
        try:
            engine.embedder.anchors()
            vector = engine.embedding.question(asker, embedded_text)
            for key in index.space_keys() if owed else ():
                engine.embedding.drain(key)
        except ModelError as error:
            failures.append(error)
            log.warning("Recalling by keyword what could not be embedded. %s", error)
        except StoreError as error:  # such as a full disk, which must not end reading too
            log.warning("Recalling by keyword what could not be saved with its vector. %s", error)
        with engine.cache.view(space) as view:
            if view is None:
                allowed(
                    SpaceIndex(0, 0), request.filters, now, engine.zone(None), own_only=True
                )  # still checked
                yield None
                return
            if _stamp(view.space, view.arrays) != seen:
                row, index, seen = view.space, view.arrays, _stamp(view.space, view.arrays)
                now, asked = _read(engine, request, row, index)
            pending = int(np.count_nonzero(index.pending()))
            owed = pending > 0 and (pending <= _FEW_PENDING or not engine.is_importing(space))
            if last_round or vector is None or not (owed or _text(request, asked) != embedded_text):
                match = _compare(engine, view, request, asked, vector, now)
                yield (view, match) if match else None
                return


def _read(engine: Engine, request: Request, row: SpaceRow | None, index: SpaceIndex) -> tuple[int, Question]:
    now = engine.now(row, request.now)
    return now, question.read(request.query, index, checks.to_datetime(now).astimezone(engine.zone(row)))


def _stamp(row: SpaceRow | None, index: SpaceIndex) -> object:
    """What the reading of a question depends on."""
    return index, len(index), len(index.slots), row and row.timezone


def _text(request: Request, asked: Question) -> str:
    return asked.topic if request.ranking == "field" else asked.text


def _compare(
    engine: Engine, view: View, request: Request, asked: Question, vector: Floats | None, now: int
) -> Match | None:
    index = view.arrays
    masks = allowed(index, request.filters, now, engine.zone(view.space), own_only=request.own_only)
    visible, mask = narrowed(index, request, *masks)
    if not mask.any():
        return None
    keywords = index.postings.keywords(list(asked.words), visible)
    near = None
    if vector is not None and (embedded := visible & index["embedded"]).any():
        identity.check_dimensions(engine.embedder.identity, index.dimensions, len(vector))
        near = DenseScores(
            view, vector, engine.embedder.anchors().floor, embedded, engine.settings.exact_limit
        )
        near.find_candidates(engine.chroma, mask, keywords.bm25, request.k)
    if near is None and not (mask := mask & (keywords.bm25 > 0)).any():
        return None
    understood = not (asked.foreign and engine.embedder.english_only)
    if request.least_cosine is not None:
        close = near is not None and near.cosine >= near.floor + request.least_cosine * (1 - near.floor)
        if not (mask := mask & close & (understood | (keywords.bm25 > 0))).any():
            return None
    return Match(index, asked, visible, mask, keywords, near, understood, now)
