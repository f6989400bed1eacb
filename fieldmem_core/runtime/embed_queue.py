"""The outbox's first step: embed what has been written."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from weakref import WeakValueDictionary

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.runtime import probe
from fieldmem_core.runtime.lru import BoundedMap
from fieldmem_core.runtime.patience import Patience
from fieldmem_core.store.sql import waiting
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import changes, identity, outbox, repairs, spaces
from fieldmem_core.store.tables.outbox import Unembedded
from fieldmem_core.text.analysis import passages
from fieldmem_core.values.arrays import Floats, to_bytes

_BATCH = 256
_CLAIMING = ""  # a lock that no space has
_A_TURN = 8  # messages
_FAILURES_IN_A_ROW = 3  # then it is the embedder that fails, not a text

Progress = Callable[[int], object]
_Embedded = dict[int, Floats]
"""By outbox key, a row for each chunk."""


class EmbedQueue:
    def __init__(self, database: Database, embedder: Embedder, timeout: float) -> None:
        self._database = database
        self._embedder = embedder
        self.patience = Patience(timeout)
        # By space, so that a recall waits for its own space's batch and never for another's.
        self._locks: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()
        self._finding_lock = threading.Lock()
        self._is_verified = embedder.is_named_for_sure
        self._probe: bytes | None = None
        self._claimed = False
        self._failures = Counter[int]()  # by outbox key
        self._questions = BoundedMap[bytes, Floats](256)

    def verify(self) -> None:
        """Refuse an embedder that has the name of the store's, but is another."""
        if not self._is_verified and not self.made_the_vectors():
            name = self._embedder.identity
            raise identity.mismatch(name, f"another {name}, which gives other vectors")
        self._is_verified = True

    def made_the_vectors(self) -> bool:
        its_probe = self.probe()
        return its_probe is None or probe.made_the_vectors(
            self._database, its_probe, self._documents, _passages
        )

    def probe(self) -> bytes | None:
        """None for an embedder whose name says all."""
        if self._probe is None and not self._embedder.is_named_for_sure:
            self._probe = probe.take(self._documents)
        return self._probe

    def question(self, space: str, text: str) -> Floats:
        """Recent questions are kept: an agent asks again after each tool round, and then stores it."""
        digest = self._database.digest(space, text)
        vector = self._questions.get(digest)
        if vector is None:
            vector = self._embedder.query(text)
            self.verify()
            self._questions.put(digest, vector)
        return vector

    def drain(self, space: int | None = None, *, progress: Progress | None = None) -> None:
        """Embed all that is pending. A text that fails holds up no other; its error is raised at the end."""
        errors: list[ModelError] = []
        for key in self._spaces() if space is None else [space]:
            self._drain_space(key, errors, progress)
        if errors:
            raise _stored_anyway(errors[0])
        while space is None and self._embed_repairs():
            if progress:
                progress(0)

    def embed(self, texts: Sequence[str]) -> Floats:
        """Other texts than records, for storing."""
        self.verify()
        return self._documents(texts)

    def first_chunks(self, space: int, keys: Sequence[int]) -> dict[int, Floats]:
        """The first vector of each of these records that is still there. What is pending is embedded."""
        self.drain(space)
        dimensions = len(self._embedder.anchors().small_talk[0])
        with self._database.read() as db:
            return outbox.first_vectors(db, keys, dimensions)

    def _spaces(self) -> list[int]:
        with self._database.read() as db:
            return outbox.spaces_owed(db, outbox.Step.EMBED)

    def _drain_space(self, space: int, errors: list[ModelError], progress: Progress | None) -> None:
        with self._finding_lock:
            lock = self._locks.setdefault(space, threading.Lock())
        after = 0
        while True:
            with waiting.holding(lock, "Another thread is embedding this space."):
                with self._database.read() as db:
                    rows = outbox.unembedded(db, space, after, _BATCH)
                    name = spaces.name_of(db, space) if rows else ""
                if not rows:
                    return
                if vectors := self._embed(name, rows, errors):
                    self._save(space, name, vectors)
            if progress:
                progress(len(rows))
            if len(rows) < _BATCH or (errors and errors[-1].code == "timeout"):
                return
            after = rows[-1].key

    def _embed_repairs(self) -> bool:
        """Their questions lose their vectors when the embedder changes. False if none is left."""
        with self._database.read() as db:
            rows = [(spaces.name_of(db, space), row) for space, row in repairs.unembedded(db, _BATCH)]
        for name, row in rows:
            self.verify()
            vector = to_bytes(self._wait_for(partial(self._embedder.query, row.topic)))
            with self._database.write([name], durable=False) as db:
                repairs.save_vector(db, spaces.advance(db, name, create=False), row.key, vector)
        return bool(rows)

    def _embed(self, name: str, rows: Sequence[Unembedded], errors: list[ModelError]) -> _Embedded:
        self._embedder.load()
        try:
            self.verify()
        except ModelError as error:
            raise _stored_anyway(error) from error
        try:
            return self._vectors(name, rows)
        except ModelError as error:
            if error.code != "timeout":
                return self._one_by_one(name, rows, errors)
            errors.append(error)  # each text by itself could take as long again
            return {}

    def _one_by_one(self, name: str, rows: Sequence[Unembedded], errors: list[ModelError]) -> _Embedded:
        found: _Embedded = {}
        failures_in_a_row = 0
        # Texts that failed before go last, so that a few bad ones cannot starve the rest.
        for row in sorted(rows, key=lambda row: self._failures[row.key]):
            try:
                found |= self._vectors(name, [row])
                failures_in_a_row = 0
            except ModelError as error:
                self._failures[row.key] += 1
                errors.append(error)
                failures_in_a_row += 1
                if error.code == "timeout":
                    break
                if failures_in_a_row >= _FAILURES_IN_A_ROW:
                    if not found:
                        raise _stored_anyway(error) from error
                    break
        return found

    def _vectors(self, name: str, rows: Sequence[Unembedded]) -> _Embedded:
        texts = {row.key: _passages(row) for row in rows}
        found = {}
        if self._embedder.symmetric and len(rows) <= _A_TURN:
            for row in rows:  # a turn's question was embedded when it was asked
                vector = self._questions.get(self._database.digest(name, *texts[row.key]))
                if vector is not None:
                    found[row.key] = vector[None]
                    del texts[row.key]
        if texts:
            matrix = self._documents([text for each in texts.values() for text in each])
            ends = np.cumsum([len(each) for each in texts.values()])
            found |= dict(zip(texts, np.split(matrix, ends[:-1]), strict=True))
        return found

    def _documents(self, texts: Sequence[str]) -> Floats:
        return self._embedder.documents(texts, self._wait_for)

    def _wait_for(self, call: Callable[[], Floats]) -> Floats:
        return self.patience.wait_for(call) if self._embedder.is_callers else call()

    def _save(self, space: int, name: str, vectors: _Embedded) -> None:
        dimensions = next(iter(vectors.values())).shape[1]
        if not self._claimed:  # the first vectors name the embedder, for all spaces
            with self._database.write([_CLAIMING], durable=False) as db:
                identity.claim(db, self._embedder.identity, dimensions, self._probe)
            self._is_verified = self._embedder.is_named_for_sure  # another process may have been first
            self.verify()
            self._claimed = True
        with self._database.write([name], durable=False) as db:
            identity.check_dimensions(
                self._embedder.identity, identity.check(db, self._embedder.identity), dimensions
            )
            # The space's row comes first, as in every write, so that no two wait for each other.
            row = spaces.advance_key(db, space)
            changes.touch(
                db, row, outbox.save_vectors(db, {key: to_bytes(part) for key, part in vectors.items()})
            )


def _passages(row: Unembedded) -> list[str]:
    """An episode or a skill is looked for by its task, which its steps would drown."""
    if row.detail:
        return passages(json.loads(row.detail)["task"], None)[:1]
    return passages(row.text, row.speaker)


def _stored_anyway(error: ModelError) -> ModelError:
    cause = str(error).rstrip(".")
    return ModelError(f"{cause}. The memories are stored, and are embedded once it works.", code=error.code)
