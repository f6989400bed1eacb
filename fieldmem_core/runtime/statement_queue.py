"""The outbox's step after embedding: read what people wrote for its statements, and link those to others."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.errors import ModelError
from fieldmem_core.models.embedder import DEFAULT_IDENTITY, Embedder
from fieldmem_core.models.statements import finding, shipped
from fieldmem_core.models.statements.finding import Promising
from fieldmem_core.models.statements.head import Head
from fieldmem_core.models.statements.reader import reader
from fieldmem_core.runtime import daemon, statement_links
from fieldmem_core.runtime.embed_queue import EmbedQueue, Progress
from fieldmem_core.runtime.statement_links import Found
from fieldmem_core.store.sql import waiting
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import identity, outbox, records, spaces, statements
from fieldmem_core.store.tables.outbox import Step
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.store.tables.statements import VECTOR, StatementRow
from fieldmem_core.text.analysis import passages
from fieldmem_core.values import roles
from fieldmem_core.values.arrays import Floats

BATCH = 256
"""How many records are read at once."""

_LONGEST_NOTE = 400  # characters; a longer text without an author is no note on the user
_FITTING_SECONDS = 10  # that requests wait for a head, in all
_FOR_ALL_SPACES = ""  # a lock that no space has


class StillFitting(ModelError):
    """No fault: it happens once in a store's life, with another embedder than the default."""


class _Batch(NamedTuple):
    space: SpaceRow
    step: Step
    owed: list[int]
    """The keys in the outbox."""
    rows: list[RecordRow]
    """Those of the records that can hold statements."""
    before: dict[int, RecordRow]
    """By a record's key, the other side's turn before it."""
    vectors: dict[int, Floats]


class StatementQueue:
    def __init__(
        self, database: Database, embedder: Embedder, embed_queue: EmbedQueue, *, tidies: bool
    ) -> None:
        """With `tidies`, new statements then wait for the LLM."""
        self._database = database
        self._embedder = embedder
        self._embed_queue = embed_queue
        self._tidies = tidies
        self._locks: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()
        self._finding_lock = threading.Lock()
        self._fitting: Future[Head] | None = None
        self._impatient_from = 0.0
        self._head: Head | None = None

    @property
    def loaded_head(self) -> Head | None:
        """What `head` gives, if that needs no waiting."""
        if self._head is None and self._embedder.identity == DEFAULT_IDENTITY:
            self._head = reader().default_head
        return self._head

    def head(self, *, patient: bool = False) -> Head:
        """The head for the store's embedder. The first call in a store may fit it, so hold no lock.

        Raises:
            ModelError: The embedder failed or, unless the caller is `patient`, is taking long over it.
        """
        if self.loaded_head is not None:
            return self.loaded_head
        with self._finding_lock:
            if self._fitting is None or (self._fitting.done() and self._fitting.exception()):
                self._fitting = daemon.start(self._stored_or_fitted_head)
                self._impatient_from = time.monotonic() + _FITTING_SECONDS
            fitting = self._fitting
        if not wait([fitting], None if patient else max(self._impatient_from - time.monotonic(), 0)).done:
            raise StillFitting("The embedder is still reading the sample sentences.", code="timeout")
        self._head = fitting.result()
        return self._head

    def drain(self, step: Step, space: int | None = None, *, progress: Progress | None = None) -> None:
        """Read all that is owed this step, in one space for a request, or else in all.

        A space that fails holds up no other.
        """
        errors = []
        for key in self._spaces(step) if space is None else [space]:
            try:
                while self._read_batch(step, key, patient=space is None):
                    if progress:
                        progress(0)
            except ModelError as error:
                errors.append(error)
                if error.code == "timeout":
                    break
        if errors:
            raise errors[0]

    def read_some_backlog(self) -> bool:
        """One batch of what was put off. False if there was none."""
        return any(self._read_batch(Step.READ_LATER, key) for key in self._spaces(Step.READ_LATER, limit=1))

    def _spaces(self, step: Step, limit: int | None = None) -> list[int]:
        with self._database.read() as db:
            return outbox.spaces_owed(db, step, limit)

    def _read_batch(self, step: Step, space: int, *, patient: bool = True) -> bool:
        """The newest first, so that an old fact is never known without its correction.

        False if none is left.
        """
        with self._finding_lock:
            lock = self._locks.setdefault(space, threading.Lock())
        with waiting.holding(lock, "Another thread is reading this space's statements."):
            with self._database.read() as db:
                batch = self._load(db, step, space)
            if batch is None:
                return False
            turns_before = {key: turn.text for key, turn in batch.before.items()}
            promising = [
                finding.promising(
                    row.text,
                    turns_before.get(row.key, ""),
                    reader(),
                    any_language=not self._embedder.english_only,
                )
                for row in batch.rows
            ]
            if not any(promising):
                self._save(batch, [])
                return True
            if head := self.loaded_head:
                found = self._find(batch, promising, head)
                with self._database.read() as db:
                    found = statement_links.linked(db, space, found, head) if found else []
                self._save(batch, found)
                return True
        self.head(patient=patient)
        return True

    def _load(self, db: Connection, step: Step, space: int) -> _Batch | None:
        owed = outbox.newest_owed(db, step, space, BATCH)
        if not owed:
            return None
        rows = [
            row for row in records.by_key(db, sorted(owed.values())).values() if _may_hold_statements(row)
        ]
        before = {row.key: turn for row in rows if (turn := _other_sides_turn_before(db, row))}
        dimensions = identity.check(db, self._embedder.identity)
        vectors = outbox.first_vectors(db, [row.key for row in rows], dimensions)
        return _Batch(spaces.find(db, spaces.name_of(db, space)), step, list(owed), rows, before, vectors)

    def _find(self, batch: _Batch, promising: Sequence[Sequence[Promising]], head: Head) -> list[Found]:
        sentences = [each.sentence for of_row in promising for each in of_row]
        vectors = self._vectors([sentence.whole for sentence in sentences], batch)
        readings = reader().read(sentences, vectors, head)
        found = []
        first = 0
        for row, of_row in zip(batch.rows, promising, strict=True):
            for place in finding.statements_among(readings[first : first + len(of_row)]):
                reading = readings[first + place]
                question = batch.before[row.key].key if reading.sentence.question else None
                span = of_row[place].span
                start, stop = finding.lasting_part(row.text, span, reader())
                stored = StatementRow(
                    key=0,
                    record=row.key,
                    question=question,
                    place=span.start,
                    start=start,
                    stop=stop,
                    kind=reading.kind,
                    attribute=reading.attribute,
                    attributes=np.round(255 * reading.attributes).astype(np.uint8).tobytes(),
                    lasting=finding.chance_to_last(row.text, span, reading),
                    change=reading.change,
                    vector=vectors[first + place].astype(VECTOR).tobytes(),
                    links=b"",
                )
                found.append(Found(stored, row, reading))
            first += len(of_row)
        return found

    def _vectors(self, texts: Sequence[str], batch: _Batch) -> Floats:
        """A message of one sentence has been embedded already."""
        known = {
            passages(row.text, row.speaker)[0]: batch.vectors[row.key]
            for row in batch.rows
            if row.key in batch.vectors
        }
        if missing := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= dict(zip(missing, self._embed_queue.embed(missing), strict=True))
        return np.array([known[text] for text in texts])

    def _save(self, batch: _Batch, found: Sequence[Found]) -> None:
        """Nothing, if anything that it was worked out from has changed. The batch is then read again."""
        with self._database.write([batch.space.name], durable=False) as db:
            space = spaces.advance_key(db, batch.space.key)
            questions = [batch.before[each.row.record] for each in found if each.row.question]
            revisions = {
                key: row.revision for key, row in records.by_key(db, [row.key for row in questions]).items()
            }
            is_unchanged = all(revisions.get(row.key) == row.revision for row in questions)
            if not (is_unchanged and space.stated == batch.space.stated and outbox.claim_all(db, batch.owed)):
                return
            keys: list[int] = []
            for each in found:
                row = each.row._replace(links=statement_links.with_keys(each.row.links, keys))
                keys.append(statements.add(db, space, row, to_tidy=self._tidies and batch.step is Step.READ))
            if found:
                statements.announce(db, space)

    def _stored_or_fitted_head(self) -> Head:
        with self._database.read() as db:
            stored = statements.read_head(db, shipped.digest())
        if stored:
            return Head.from_bytes(stored)
        head = reader().head_for(self._embed_queue.embed)
        with self._database.write([_FOR_ALL_SPACES], durable=False) as db:
            statements.write_head(db, shipped.digest(), head.to_bytes())
        return head


def _may_hold_statements(row: RecordRow) -> bool:
    """A person's words do, and so does a short note. Replies, tool results and lessons do not."""
    if row.detail is not None or row.weight is not None or row.layer == "procedural":
        return False
    if roles.is_person(row.role, row.speaker):
        return True
    is_note = not row.verified if row.is_assistant else not (row.role or row.speaker)
    return is_note and len(row.text) <= _LONGEST_NOTE


def _other_sides_turn_before(db: Connection, row: RecordRow) -> RecordRow | None:
    turn = records.turn_before(db, row) if roles.is_person(row.role, row.speaker) else None
    is_other_side = turn and (turn.role, turn.speaker) != (row.role, row.speaker)
    return (
        turn
        if turn and is_other_side and (turn.is_assistant or roles.is_person(turn.role, turn.speaker))
        else None
    )
