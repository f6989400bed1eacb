"""The parts of an open store."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from fieldmem_core.config import Settings
from fieldmem_core.errors import BusyError, FieldMemError
from fieldmem_core.index.cache import Cache
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.models.reranker import Reranker
from fieldmem_core.models.tokenizer import counter
from fieldmem_core.runtime import fork as forking
from fieldmem_core.runtime.embed_queue import Embedding, Progress
from fieldmem_core.runtime.jobs import JobQueue
from fieldmem_core.runtime.lru import BoundedMap
from fieldmem_core.runtime.outbox_worker import Worker
from fieldmem_core.runtime.redact import Redactor
from fieldmem_core.store import connect as opening
from fieldmem_core.store.tables import identity, spaces
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Outcome, Run
from fieldmem_core.values.records import Hit

log = logging.getLogger("fieldmem")

USED = 0.1  # the confidence from which a recalled memory counts as used


class LastPrompt(NamedTuple):
    """What the end of a turn needs to know of its start. It lives in this process only."""

    shown: list[int]
    used: list[int]
    """Those of the shown memories that were likely enough to have mattered."""
    turn_tokens: int
    summary_tokens: int


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.embedder = Embedder(settings.embedder)
        self.reranker = None if settings.reranker is None else Reranker(settings.reranker)
        self.count_tokens = counter(settings.tokenizer)
        self.folder = opening.folder(settings)
        self.database = opening.database(settings)
        self.forked = False
        self._start()
        try:
            self._check_embedder()
        except BaseException:
            self.database.close()
            raise
        forking.watch(self)

    def _start(self) -> None:
        """All that has threads or locks."""
        self.redact = Redactor(self.settings.redact)
        self.chroma = opening.chroma(self.settings, self.database, self.folder)
        self.cache = Cache(self.database, self.settings, self.embedder.identity)
        self.embedding = Embedding(self.database, self.embedder)
        self._worker = Worker(self.embedding, self.chroma)
        self.later = self._worker.later
        self._has_written = False
        self.prompts = BoundedMap[bytes, LastPrompt](10_000)  # by thread
        self._shown = BoundedMap[bytes, dict[int, float]](2_000)  # by question
        self.backlog = JobQueue()
        self.controls = BoundedMap[tuple[int, str], tuple[Run, Outcome]](10_000)
        self.lent: dict[str, Any] = {}
        """Parts that a workflow opens on first need, and that are closed with the engine."""

    def before_fork(self) -> None:
        self.database.before_fork()

    def after_fork(self, *, child: bool) -> None:
        self.database.after_fork(child=child)
        if child:
            self._worker.disown()
            self.forked = True
            self.embedder = Embedder(self.settings.embedder)
            self._start()

    def _check_embedder(self) -> None:
        if self.settings.reembed:
            # The old vectors go only once the new embedder has been seen to work.
            dimensions = len(self.embedder.query("probe"))
            with self.database.write() as db:
                identity.switch(db, self.embedder.identity, dimensions)
            self.written()
        with self.database.read() as db:
            identity.check(db, self.embedder.identity)

    def zone(self, space: SpaceRow | None) -> tzinfo:
        return ZoneInfo((space and space.timezone) or self.settings.timezone)

    def now(self, space: SpaceRow | None, given: checks.When | None = None) -> int:
        if given is None and self.settings.clock:
            given = self.settings.clock()
        return time.time_ns() // 1000 if given is None else checks.moment(given, "now", self.zone(space))

    def clock_of(self, space: str, given: checks.When | None = None) -> tuple[int, tzinfo]:
        """The time, and the space's zone."""
        with self.database.read() as db:
            row = spaces.find(db, space)
        return self.now(row, given), self.zone(row)

    def note_shown(self, space: str, question: str, hits: Sequence[Hit]) -> None:
        own = {hit._key: hit.confidence for hit in hits[: checks.MAX_SHOWN] if hit.space == space}
        self._shown.put(self.database.digest(space, question), own)

    def last_shown(self, space: str, question: str, confidence: float = 0) -> list[int]:
        """The keys of the records that this process last recalled for the question, best first."""
        shown = self._shown.get(self.database.digest(space, question)) or {}
        return [key for key, chance in shown.items() if chance >= confidence]

    def written(self) -> None:
        self._has_written = True
        self._worker.notify()

    def flush(self, progress: Progress | None = None) -> None:
        try:
            self.embedding.drain(progress=progress)
        finally:
            self.send_to_chroma(progress)

    def send_to_chroma(self, progress: Progress | None = None) -> None:
        while sent := self.chroma.send_batch():
            if progress:
                progress(sent)

    @contextmanager
    def importing(self, space: str) -> Iterator[None]:
        """Tell other processes that this one will embed what is pending."""
        with ExitStack() as held:
            try:
                held.enter_context(self.database.lock(self._import_lock(space), 1))
            except BusyError as error:
                raise BusyError(
                    f"Another import into {space!r} is running. Try again when it ends."
                ) from error
            yield

    def is_importing(self, space: str) -> bool:
        return self.database.is_locked(self._import_lock(space))

    def _import_lock(self, space: str) -> str:
        return f"import-{self.database.digest(space).hex()}"

    def close(self) -> None:
        if self.database.closed:
            return
        self.backlog.stop()
        while self.lent:
            self.lent.popitem()[1].close()
        self._worker.stop()
        try:
            if self._has_written:
                self.flush()
        except FieldMemError as error:
            # Every write is safe in SQL, and raising here could hide the caller's own exception.
            log.warning("Closed with indexing left to do: %s", error)
        finally:
            self.cache.clear()
            self.database.close()
            self.chroma.close()
