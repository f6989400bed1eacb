"""The outbox's first step: embed what has been written."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.runtime.lru import BoundedMap
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import changes, identity, outbox, repairs, spaces
from fieldmem_core.store.tables.outbox import Unembedded
from fieldmem_core.text.analysis import passages
from fieldmem_core.values.arrays import Floats, to_bytes

_BATCH = 256
_A_TURN = 8  # messages
_FAILURES_IN_A_ROW = 3  # then it is the embedder that fails, not a text

Progress = Callable[[int], object]
_Embedded = dict[int, Floats]
"""By outbox key, a row for each chunk."""


class EmbedQueue:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        # By space, so that a recall waits for its own space's batch and not for another's import.
        self._locks = [threading.Lock() for _ in range(32)]
        self._claimed = False
        self._failures = Counter[int]()  # by outbox key
        self._questions = BoundedMap[bytes, Floats](256)

    def question(self, space: str, text: str) -> Floats:
        """Recent questions are kept: an agent asks again after each tool round, and then stores it."""
        digest = self._database.digest(space, text)
        vector = self._questions.get(digest)
        if vector is None:
            vector = self._embedder.query(text)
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

    def first_chunks(self, space: int, keys: Sequence[int]) -> dict[int, Floats]:
        """The first vector of each of these records that is still there. What is pending is embedded."""
        self.drain(space)
        dimensions = len(self._embedder.anchors().small_talk[0])
        with self._database.read() as db:
            return outbox.first_vectors(db, keys, dimensions)

    def _spaces(self) -> list[int]:
        with self._database.read() as db:
            return outbox.spaces_to_embed(db)

    def _drain_space(self, space: int, errors: list[ModelError], progress: Progress | None) -> None:
        after = 0
        while True:
            with self._locks[space % len(self._locks)]:
                with self._database.read() as db:
                    rows = outbox.unembedded(db, space, after, _BATCH)
                if not rows:
                    return
                if vectors := self._embed(rows, errors):
                    self._save(space, rows[0].space_name, vectors)
            if progress:
                progress(len(rows))
            if len(rows) < _BATCH:
                return
            after = rows[-1].key

    def _embed_repairs(self) -> bool:
        """Their questions lose their vectors when the embedder changes. False if none is left."""
        with self._database.read() as db:
            rows = repairs.unembedded(db, _BATCH)
        for row in rows:
            vector = to_bytes(self._embedder.query(row.topic))
            with self._database.write(durable=False) as db:
                repairs.save_vector(db, row.key, vector)
        return bool(rows)

    def _embed(self, rows: Sequence[Unembedded], errors: list[ModelError]) -> _Embedded:
        self._embedder.load()
        try:
            return self._vectors(rows)
        except ModelError:
            return self._one_by_one(rows, errors)

    def _one_by_one(self, rows: Sequence[Unembedded], errors: list[ModelError]) -> _Embedded:
        found: _Embedded = {}
        failures_in_a_row = 0
        # Texts that failed before go last, so that a few bad ones cannot starve the rest.
        for row in sorted(rows, key=lambda row: self._failures[row.key]):
            try:
                found |= self._vectors([row])
                failures_in_a_row = 0
            except ModelError as error:
                self._failures[row.key] += 1
                errors.append(error)
                failures_in_a_row += 1
                if failures_in_a_row >= _FAILURES_IN_A_ROW:
                    if not found:
                        raise _stored_anyway(error) from error
                    break
        return found

    def _vectors(self, rows: Sequence[Unembedded]) -> _Embedded:
        texts = {row.key: _passages(row) for row in rows}
        found = {}
        if self._embedder.symmetric and len(rows) <= _A_TURN:
            for row in rows:  # a turn's question was embedded when it was asked
                vector = self._questions.get(self._database.digest(row.space_name, *texts[row.key]))
                if vector is not None:
                    found[row.key] = vector[None]
                    del texts[row.key]
        if texts:
            matrix = self._embedder.documents([text for each in texts.values() for text in each])
            ends = np.cumsum([len(each) for each in texts.values()])
            found |= dict(zip(texts, np.split(matrix, ends[:-1]), strict=True))
        return found

    def _save(self, space: int, name: str, vectors: _Embedded) -> None:
        dimensions = next(iter(vectors.values())).shape[1]
        # The first vectors name the embedder, for all spaces.
        with self._database.write(name if self._claimed else None, durable=False) as db:
            identity.claim(db, self._embedder.identity, dimensions)
            if saved := outbox.save_vectors(db, {key: to_bytes(part) for key, part in vectors.items()}):
                changes.touch(db, spaces.advance_key(db, space), saved)
        self._claimed = True


def _passages(row: Unembedded) -> list[str]:
    """An episode or a skill is looked for by its task, which its steps would drown."""
    if row.detail:
        return passages(json.loads(row.detail)["task"], None)[:1]
    return passages(row.text, row.speaker)


def _stored_anyway(error: ModelError) -> ModelError:
    return ModelError(f"{str(error).rstrip('.')}. The memories are stored, and are embedded once it works.")
