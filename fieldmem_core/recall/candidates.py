"""Bring a space up to date, and compare a question with all of it, by keyword and by meaning."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fieldmem_core.errors import ModelError, StoreError
from fieldmem_core.index.postings import Keywords
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.models.intent import LOOKUP
from fieldmem_core.recall.dense import DenseScores
from fieldmem_core.recall.query import question
from fieldmem_core.recall.query.question import Question
from fieldmem_core.recall.request import Request, scope_of
from fieldmem_core.runtime import statement_queue
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables import identity
from fieldmem_core.store.tables.outbox import Step
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats, Ints, Mask

log = logging.getLogger("fieldmem")

_USUAL_SMALL_TALK = 0.3  # any question is about this near to some greeting
_FEW_PENDING = 32  # cheaper to embed than to leave to an import


@dataclass(frozen=True)
class Candidates:
    """What every ranker starts from. It is valid only while its view is open."""

    view: View
    index: SpaceIndex
    question: Question
    embedded_text: str
    """What of the question the embedder was given."""
    visible: Mask
    allowed: Mask
    keywords: Keywords
    dense: DenseScores | None
    """None when there are no vectors to compare."""
    understood: bool
    """The embedder knows the question's language."""
    now: int

    def small_talk(self) -> float:
        """How near the question is to a greeting or a thanks."""
        assert self.dense is not None
        likeness = self.view.store.embedder.anchors().likeness_to_small_talk(self.dense.query)
        return max(0, likeness - _USUAL_SMALL_TALK)

    def trust(self, slots: Ints | slice) -> Floats:
        return self.index.trust(self.now, slots)

    def doubt(self, slots: Ints | slice) -> Floats:
        """What distrust takes off a source's logarithm: 0.3 at a trust of 0.8, and 4.2 at 0.2."""
        lack = -np.log(self.trust(slots), dtype=np.float32)
        doubt: Floats = lack * (1 + lack)
        return doubt


class _Reading(NamedTuple):
    """A question as it reads against one state of a space, whose speakers and language matter."""

    question: Question
    embedded_text: str
    now: int
    state: object


@contextmanager
def find(
    space: SpaceHandle, request: Request, failures: list[ModelError], asker: str
) -> Iterator[Candidates | None]:
    """Hold the space's view, with its candidates; None if no memory could answer.

    If the embedder fails, its error is added to `failures` and keywords are used. `asker` is the space that
    the question was put to, which may have named this one as shared.
    """
    store = space.store
    if not (request.by_keyword or request.degrades):  # then `_embed` takes it for an outage
        store.embedder.load()
    # The embedder runs while the space is free for other threads. So the question is read against the space
    # as it was last seen, and a second round follows if it turns out to have changed in a way that matters.
    with store.cache.last_seen(space.name) as (row, index):
        reading = _read(space, request, row, index)
    behind: Sequence[int] = ()
    reads = request.ranking == "field" and not request.procedures and space.name == asker
    has_to_read = False
    for is_last_round in (False, True):
        embedded_text = reading.embedded_text
        vector = None if request.by_keyword else _embed(space, embedded_text, failures, asker)
        is_saved = vector is None or _catch_up(space, behind, failures)
        if has_to_read and not failures and is_saved:
            read_statements(space)
        with space.view() as view:
            if _state(view.row, view.index) != reading.state:
                reading = _read(space, request, view.row, view.index)
            behind = _spaces_to_embed(space, view.index)
            has_to_read = reads and (bool(behind) or _has_to_read(space, view.index))
            is_settled = not behind and not has_to_read and reading.embedded_text == embedded_text
            if is_settled or is_last_round or vector is None:
                yield _compare(view, request, reading, vector)
                return


def read_statements(space: SpaceHandle) -> None:
    """Find the statements of what has been written, but of no long backlog.

    A failure leaves them for later.
    """
    store = space.store
    with space.view() as view:
        behind = view.key in _spaces_to_embed(space, view.index)
        backlog = view.index.statements.unread.get(Step.READ_LATER, 0)
        if not behind and not _has_to_read(space, view.index):
            return
    try:
        if behind:
            store.embed_queue.drain(view.key)
        store.statement_queue.drain(Step.READ, view.key)
        if 0 < backlog <= statement_queue.BATCH:
            store.statement_queue.drain(Step.READ_LATER, view.key)
        if len(view.index.statements):
            store.statement_queue.head()
    except statement_queue.StillFitting as error:
        log.info("Going on without the newest statements. %s", error)
    except (ModelError, StoreError) as error:
        log.warning("Going on without the newest statements. %s", error)


def _has_to_read(space: SpaceHandle, index: SpaceIndex) -> bool:
    unread = index.statements.unread
    if unread.get(Step.READ_LATER, 0) > statement_queue.BATCH:
        space.store.worker.notify()
    lacks_head = len(index.statements) > 0 and space.store.statement_queue.loaded_head is None
    return lacks_head or Step.READ in unread or 0 < unread.get(Step.READ_LATER, 0) <= statement_queue.BATCH


def _read(space: SpaceHandle, request: Request, row: SpaceRow, index: SpaceIndex) -> _Reading:
    zone = space.store.zone(row)
    now = space.store.now(zone, request.now)
    asked = question.read(
        request.query, request.intent or LOOKUP, index, checks.to_datetime(now).astimezone(zone)
    )
    embedded_text = asked.topic if request.ranking == "field" else asked.text
    return _Reading(asked, embedded_text, now, _state(row, index))


def _state(row: SpaceRow, index: SpaceIndex) -> object:
    """What the reading of a question depends on."""
    return index, len(index), len(index.slots), row.timezone


def _embed(space: SpaceHandle, text: str, failures: list[ModelError], asker: str) -> Floats | None:
    try:
        space.store.embedder.anchors()
        return space.store.embed_queue.question(asker, text)
    except (ModelError, StoreError) as error:
        _warn(error, failures)
        return None


def _catch_up(space: SpaceHandle, behind: Sequence[int], failures: list[ModelError]) -> bool:
    """Embed what is pending in these spaces. False if that failed."""
    try:
        for key in behind:
            space.store.embed_queue.drain(key)
    except (ModelError, StoreError) as error:
        _warn(error, failures)
        return False
    return True


def _warn(error: ModelError | StoreError, failures: list[ModelError]) -> None:
    if isinstance(error, ModelError):
        failures.append(error)
        log.warning("Recalling by keyword what could not be embedded. %s", error)
    else:  # such as a full disk, which must not end reading too
        log.warning("Recalling by keyword what could not be saved with its vector. %s", error)


def _spaces_to_embed(space: SpaceHandle, index: SpaceIndex) -> Sequence[int]:
    pending = int(np.count_nonzero(index.pending()))
    if pending == 0 or (pending > _FEW_PENDING and space.is_importing()):
        return ()
    return index.space_keys()


def _compare(view: View, request: Request, reading: _Reading, vector: Floats | None) -> Candidates | None:
    index = view.index
    embedder = view.store.embedder
    visible, allowed = scope_of(index, request, reading.now, view.zone)
    if not allowed.any():
        return None
    keywords = index.postings.keywords(list(reading.question.words), visible)
    understood = not (reading.question.foreign and embedder.english_only)
    if not understood and question.is_foreign_space(index):
        embedder.warn_of_language(view.name)
    embedded = visible & index["embedded"]
    dense = None
    if vector is not None and embedded.any():
        identity.check_dimensions(embedder.identity, index.dimensions, len(vector))
        dense = DenseScores(view, vector, embedded)
        dense.find_nearest(allowed, keywords.bm25, request.k)
    if dense is None or (request.least_cosine is not None and not understood):
        allowed = allowed & (keywords.bm25 > 0)
    if request.least_cosine is not None:
        if dense is None:
            return None
        allowed = allowed & (dense.cosine >= dense.floor + request.least_cosine * (1 - dense.floor))
    if not allowed.any():
        return None
    return Candidates(
        view,
        index,
        reading.question,
        reading.embedded_text,
        visible,
        allowed,
        keywords,
        dense,
        understood,
        reading.now,
    )
