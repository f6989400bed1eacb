"""Which links a complaint, a pass or a bare failure should make."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.feedback import diagnosis
from fieldmem_core.feedback import excerpts as reshaping
from fieldmem_core.feedback import next_attempt as guessing
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import records
from fieldmem_core.store.tables.records import Row
from fieldmem_core.store.tables.repairs import EXPAND, FAILED, JOIN, PRUNE, SPLIT, Link
from fieldmem_core.text.chunks import CHUNK_BYTES
from fieldmem_core.values.records import Hit

log = logging.getLogger("fieldmem")

_FOUND = 3  # memories that a search for what was missing adds
_FOUND_SHARE, _PASSED_SHARE = 0.6, 0.5
_RELEVANT = 0.1  # confidence
_LIKELY = 0.05  # of the best hit's score, for a further one to be added


def from_text(engine: Engine, space: str, request: Request, note: str, shown: list[Row]) -> list[Link]:
    texts, found = [row.text for row in shown], None
    if engine.settings.llm:
        try:
            found = diagnosis.by_llm(engine.settings.llm, request.query, note, texts)
        except ModelError as error:
            log.warning("Reading the feedback without the LLM. %s", error)
    found = found or diagnosis.by_cues(note, texts)
    links = [link(shown[i], PRUNE) for i in found.prune]
    for topic in found.missing[:_FOUND]:
        links += _look_for(engine, space, request, topic, {row.key for row in shown})
    for row in (shown[i] for i in found.split[: request.k]):
        links += _split(engine, space, row, request.query)
    return links + [link(shown[i], JOIN) for i in found.join if not reshaping.is_coarse(shown[i].text)]


def _look_for(engine: Engine, space: str, request: Request, topic: str, shown: set[int]) -> list[Link]:
    """Search by the feedback's own words; the question only says which of their matches are meant."""
    alone = search(engine, [space], replace(request, query=topic, k=30))
    with_question = search(engine, [space], replace(request, query=f"{request.query} {topic}", k=100))
    fit = {hit._key: hit.confidence for hit in with_question}
    score = {
        hit._key: hit.confidence * (0.01 + fit.get(hit._key, 0)) ** 0.5
        for hit in alone
        if hit.confidence >= _RELEVANT
    }
    best = sorted(score, key=lambda key: -score[key])
    likely = [key for key in best if score[key] >= _LIKELY * score[best[0]]]
    new = [key for key in likely if key not in shown][:_FOUND]
    links = []
    for row in rows_of(engine, list(dict.fromkeys((*likely[:1], *new)))):
        # It was shown and still missed, so what was wanted of it was cut off or buried.
        reshaped = (
            _split(engine, space, row, topic) if row.key in shown or len(row.text) > CHUNK_BYTES else []
        )
        if row.key in new or reshaped:
            links += [link(row, EXPAND, _FOUND_SHARE * score[row.key] / sum(map(score.__getitem__, likely)))]
        links += reshaped
    return links


def _split(engine: Engine, space: str, row: Row, topic: str) -> list[Link]:
    if row.detail or not reshaping.is_coarse(row.text):
        return []
    vector = engine.embedding.question(space, topic)
    start, stop = reshaping.passage(row.text, topic, vector, engine.embedder.documents)
    return [link(row, SPLIT)._replace(start=start, stop=stop)]


def confirm(engine: Engine, space: str, request: Request, shown: list[Row]) -> list[Link]:
    """A pass does not say which memories did it, so each keeps the share that it had."""
    hits = search(engine, [space], replace(request, k=guessing.depth(len(shown))))
    shares = _shares(hits, shown)
    least = min(shares.values(), default=1.0)
    total = sum(shares.get(row.key, least) for row in shown)
    return [link(row, EXPAND, _PASSED_SHARE * shares.get(row.key, least) / total) for row in shown]


def guess(
    engine: Engine, space: str, request: Request, shown: list[Row], failed: list[set[int]]
) -> list[Link]:
    """Links that make the first k hits the set most likely to pass."""
    k = len(shown) or request.k
    hits = search(engine, [space], replace(request, k=guessing.depth(k), guesses=False))
    links = [link(row, FAILED) for row in shown]
    if len(hits) <= k:
        return links
    place = {hit._key: i for i, hit in enumerate(hits)}
    sets = [[place[key] for key in keys if key in place] for keys in (*failed, {row.key for row in shown})]
    shares = np.maximum([hit._share for hit in hits], 1e-9)
    chosen = set(guessing.next_set(shares, sets, k))
    for row in rows_of(engine, [hits[i]._key for i in sorted(chosen ^ set(range(k)))]):
        i, last = place[row.key], float(shares[k - 1])
        links.append(link(row, EXPAND, 2 * last) if i >= k else link(row, PRUNE, last / 2 / float(shares[i])))
    return links


def _shares(hits: Sequence[Hit], shown: Sequence[Row]) -> dict[int, float]:
    keys = {row.key for row in shown}
    return {hit._key: max(hit._share, 1e-9) for hit in hits if hit._key in keys}


def rows_of(engine: Engine, keys: Sequence[int]) -> list[Row]:
    with engine.database.read() as db:
        rows = records.by_key(db, keys)
    return [rows[key] for key in keys if key in rows]


def link(row: Row, action: str, weight: float = 0) -> Link:
    return Link(row.key, row.revision, action, weight)
