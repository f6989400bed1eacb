"""Which links a complaint, a pass or a bare failure should make."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.feedback import diagnosis, excerpts, next_attempt
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairLink
from fieldmem_core.text.chunks import CHUNK_BYTES
from fieldmem_core.values.statements import LINKED

log = logging.getLogger("fieldmem")

_FOUND = 3  # memories that a search for what was missing adds
_FOUND_SHARE = 0.6  # of a ranking, that those get together
_PASSED_SHARE = 0.5  # and that the memories of a recall that passed get
_RELEVANT = 0.1  # confidence
_LIKELY = 0.05  # of the best hit's score, for a further one to be added
_LEAST_SHARE = 1e-9


def from_text(space: SpaceHandle, request: Request, note: str, shown: list[RecordRow]) -> list[RepairLink]:
    """For a complaint in words."""
    found = _diagnose(space, request.query, note, [row.text for row in shown])
    links = [link(shown[place], Action.PRUNE) for place in found.prune]
    for topic in found.missing[:_FOUND]:
        links += _look_for(space, request, topic, {row.key for row in shown})
    for place in found.split[: request.k]:
        links += _split(space, shown[place], request.query)
    links += [
        link(shown[place], Action.JOIN) for place in found.join if not excerpts.is_coarse(shown[place].text)
    ]
    return links


def confirm(space: SpaceHandle, request: Request, shown: list[RecordRow]) -> list[RepairLink]:
    """A pass does not say which memories did it, so each keeps the share that it had."""
    hits = search(space, replace(request, k=next_attempt.depth(len(shown))))
    keys = {row.key for row in shown}
    found = {hit._key: max(hit._share, _LEAST_SHARE) for hit in hits if hit._key in keys}
    least = min(found.values(), default=1.0)
    shares = [found.get(row.key, least) for row in shown]
    total = sum(shares)
    return [
        link(row, Action.EXPAND, _PASSED_SHARE * share / total)
        for row, share in zip(shown, shares, strict=True)
    ]


def guess(
    space: SpaceHandle, request: Request, shown: list[RecordRow], failed: list[set[int]]
) -> list[RepairLink]:
    """For a bare failure: links that make the first k hits the set most likely to pass."""
    k = len(shown) or request.k
    hits = search(space, replace(request, k=next_attempt.depth(k), guesses=False))
    links = [link(row, Action.FAILED) for row in shown]
    if len(hits) <= k:
        return links
    place_of = {hit._key: place for place, hit in enumerate(hits)}
    failed_sets = [
        [place_of[key] for key in keys if key in place_of] for keys in (*failed, {row.key for row in shown})
    ]
    shares = np.maximum([hit._share for hit in hits], _LEAST_SHARE)
    moving = set(next_attempt.next_set(shares, failed_sets, k)) ^ set(range(k))
    last_share = float(shares[k - 1])
    changed = _in_a_change(space)
    for row in rows_of(space, [hits[place]._key for place in sorted(moving)]):
        if row.key in changed:
            continue
        place = place_of[row.key]
        if place >= k:
            links.append(link(row, Action.EXPAND, 2 * last_share))
        else:
            links.append(link(row, Action.PRUNE, last_share / 2 / float(shares[place])))
    return links


def rows_of(space: SpaceHandle, keys: Sequence[int]) -> list[RecordRow]:
    with space.read() as snapshot:
        return list(snapshot.by_key(keys).values())


def link(row: RecordRow, action: Action, weight: float = 0) -> RepairLink:
    return RepairLink(row.key, row.revision, action, weight)


def _in_a_change(space: SpaceHandle) -> set[int]:
    """The records of facts that may have been replaced, and of those that replace them.

    A bare failure does not say that the old one was right after all, so it moves neither.
    """
    with space.view() as view:
        index = view.index
        current = Current(index, index.visible(view.now, deep=False))
        edges = current.edges
        is_change = edges.replaces >= LINKED
        slots = current.slots[np.concatenate((edges.old[is_change], edges.new[is_change]))]
        is_replaced = index["live"] & (index["successor"] != 0) & ~index["merged"]
        keys = (index["key"][slots], index["key"][is_replaced], index["successor"][is_replaced])
        return set(np.concatenate(keys).tolist())


def _diagnose(space: SpaceHandle, question: str, note: str, shown: Sequence[str]) -> diagnosis.Diagnosis:
    if space.store.llm:
        try:
            return diagnosis.by_llm(space.store.llm, question, note, shown)
        except ModelError as error:
            log.warning("Reading the feedback without the LLM. %s", error)
    return diagnosis.by_cues(note, shown)


def _look_for(space: SpaceHandle, request: Request, topic: str, shown: set[int]) -> list[RepairLink]:
    """Search by the feedback's own words; the question only says which of their matches are meant."""
    alone = search(space, replace(request, query=topic, k=30))
    with_question = search(space, replace(request, query=f"{request.query} {topic}", k=100))
    fit = {hit._key: hit.confidence for hit in with_question}
    relevant = (hit for hit in alone if hit.confidence >= _RELEVANT)
    score = {hit._key: hit.confidence * (0.01 + fit.get(hit._key, 0)) ** 0.5 for hit in relevant}
    best = sorted(score, key=lambda key: -score[key])
    likely = [key for key in best if score[key] >= _LIKELY * score[best[0]]]
    total = sum(score[key] for key in likely)
    new = [key for key in likely if key not in shown][:_FOUND]
    links = []
    for row in rows_of(space, [*likely[:1], *new]):
        # If it was shown and still missed, what was wanted of it was cut off or buried.
        may_bury = row.key in shown or len(row.text) > CHUNK_BYTES
        splits = _split(space, row, topic) if may_bury else []
        if row.key in new or splits:
            links.append(link(row, Action.EXPAND, _FOUND_SHARE * score[row.key] / total))
        links += splits
    return links


def _split(space: SpaceHandle, row: RecordRow, topic: str) -> list[RepairLink]:
    if row.detail or not excerpts.is_coarse(row.text):
        return []
    vector = space.store.embed_queue.question(space.name, topic)
    start, stop = excerpts.passage(row.text, topic, vector, space.store.embedder.documents)
    return [link(row, Action.SPLIT)._replace(start=start, stop=stop)]
