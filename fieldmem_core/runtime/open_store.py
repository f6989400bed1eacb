"""The parts of an open store."""

import atexit
import logging
import time
from collections.abc import Callable
from datetime import tzinfo
from typing import NamedTuple, Protocol, TypeVar, cast
from zoneinfo import ZoneInfo

from fieldmem_core.config import Settings
from fieldmem_core.errors import FieldMemError, ModelError
from fieldmem_core.index.cache import Cache
from fieldmem_core.models import hosted
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.models.llm import as_function
from fieldmem_core.models.reranker import Reranker
from fieldmem_core.models.tokenizer import counter
from fieldmem_core.runtime import callbacks, daemon, fork
from fieldmem_core.runtime.embed_queue import EmbedQueue, Progress
from fieldmem_core.runtime.jobs import JobQueue
from fieldmem_core.runtime.late_writes import LateWrites
from fieldmem_core.runtime.lru import BoundedMap
from fieldmem_core.runtime.outbox_worker import OutboxWorker
from fieldmem_core.runtime.redact import Redactor
from fieldmem_core.runtime.statement_queue import StatementQueue
from fieldmem_core.runtime.tidy_queue import TidyQueue
from fieldmem_core.store import connect
from fieldmem_core.store.tables import changes, identity, outbox, spaces
from fieldmem_core.store.tables.outbox import Step
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Outcome, Replayer, Run
from fieldmem_core.values.receipt import Receipt, Room

log = logging.getLogger("fieldmem")

_PROBE_SECONDS = 2  # that opening waits for the embedder


class Closable(Protocol):
    def close(self) -> None: ...


Part = TypeVar("Part", bound=Closable)


class Issued(NamedTuple):
    receipt: Receipt
    space: SpaceRow
    """As it was before anything was recalled."""


class OpenStore:
    """What is cached here only saves work. No promise may rest on it, as other processes do not see it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._make_models()
        self.count_tokens = counter(settings.tokenizer)
        self.folder = connect.folder(settings)
        self.database = connect.database(settings)
        self.forked = False
        self._start()
        try:
            self._check_embedder()
        except BaseException:
            self.database.close()
            raise
        fork.watch(self)

    def _make_models(self) -> None:
        settings = self.settings
        embedder = hosted.embedder(settings.embedder, settings.embedder_base_url, settings.embed_timeout)
        self.embedder = Embedder(embedder, settings.embed_batch)
        reranker = hosted.reranker(settings.reranker, settings.reranker_base_url)
        self.reranker = None if reranker is None else Reranker(reranker)
        self.llm = as_function(hosted.llm(settings.llm, settings.llm_base_url))

    def _start(self) -> None:
        """Make all that has threads or locks, which a forked child must make again."""
        self.redact = Redactor(self.settings.redact)
        self.chroma = connect.chroma(self.settings, self.database, self.folder)
        self.cache = Cache(self.database, self.settings, self.embedder.identity)
        self.embed_queue = EmbedQueue(self.database, self.embedder, self.settings.embed_timeout)
        self.statement_queue = StatementQueue(
            self.database, self.embedder, self.embed_queue, tidies=bool(self.llm)
        )
        self.tidy_queue = TidyQueue(self.database, self.statement_queue, self.llm)
        self.worker = OutboxWorker(self.embed_queue, self.statement_queue, self.tidy_queue, self.chroma)
        self.jobs = JobQueue()
        self.late_writes = LateWrites()
        self.receipts = BoundedMap[bytes, Issued](10_000)
        """The latest for each question, for callers who pass none."""
        self.rooms = BoundedMap[bytes, Room](10_000)
        """The latest for each thread, likewise."""
        self.controls = BoundedMap[tuple[int, str], tuple[Run, Outcome]](10_000)
        """Replays without a candidate."""
        self.replayers = BoundedMap[str, Replayer](1000)
        """By space, its agent as it last ran here. Only with `learn="verified"`."""
        self._parts: dict[str, Closable] = {}
        self._has_written = False

    def before_fork(self) -> None:
        self.database.before_fork()

    def after_fork(self, *, child: bool) -> None:
        self.database.after_fork(child=child)
        if child:
            self.worker.disown()
            atexit.unregister(self.late_writes.close)  # they are the parent's to store
            self.forked = True
            self._make_models()
            self._start()

    def _check_embedder(self) -> None:
        if self.settings.reembed:
            # The old vectors go only once the new embedder has been seen to work.
            dimensions = len(self.embedder.query("probe"))
            probe = self.embed_queue.probe()
            is_another = not self.embed_queue.made_the_vectors()
            with self.database.write() as db:
                identity.switch(db, self.embedder.identity, dimensions, probe, is_another=is_another)
            self.wake_outbox()
        with self.database.read() as db:
            has_vectors = identity.check(db, self.embedder.identity) > 0
        if has_vectors and not self.embedder.is_named_for_sure:
            try:
                daemon.start(self.embed_queue.verify).result(_PROBE_SECONDS)
            except (ModelError, TimeoutError) as error:  # an outage must not keep the store from opening
                log.info("The embedder is compared with the store's when it is first used. %r", error)

    def zone(self, space: SpaceRow) -> tzinfo:
        return ZoneInfo(space.timezone or self.settings.timezone)

    def now(self, zone: tzinfo, given: checks.When | None = None) -> int:
        """The given time or the clock's, in microseconds. One without a zone is read in `zone`."""
        if given is None and self.settings.clock:
            given = callbacks.call(self.settings.clock, "clock")
        if given is None:
            return time.time_ns() // 1000
        return checks.moment(given, "now", zone)

    def part(self, name: str, make: Callable[[], Part]) -> Part:
        """Something that a feature opens on first need, and that is closed with the store."""
        if name not in self._parts:
            self._parts.setdefault(name, make())
        return cast(Part, self._parts[name])

    def wake_outbox(self) -> None:
        """Something is owed: a vector, or a change to Chroma."""
        self._has_written = True
        self.worker.notify()

    def requeue_unsound_vectors(self) -> int:
        """Owe a vector to each record that has none coming, or a torn one. Returns how many they are."""
        with self.database.write() as db:
            unsound = outbox.requeue_unsound(db, identity.check(db, self.embedder.identity))
            for space, keys in unsound.items():
                row = spaces.advance_key(db, space)
                changes.note_removed(db, row, keys)  # so that indexes drop the torn vectors
                changes.touch(db, row, keys)
        return sum(map(len, unsound.values()))

    def flush(self, progress: Progress | None = None, *, closing: bool = False) -> None:
        """Closing leaves for later what may take long and was not asked for: a backlog, and the LLM."""
        try:
            self.embed_queue.drain(progress=progress)
            self.statement_queue.drain(Step.READ)
            if not closing:
                self.statement_queue.drain(Step.READ_LATER)
                self.tidy_queue.drain()
        finally:
            self.send_to_chroma(progress)

    def send_to_chroma(self, progress: Progress | None = None) -> None:
        while sent := self.chroma.send_batch():
            if progress:
                progress(sent)

    def close(self) -> None:
        if self.database.closed:
            return
        self.late_writes.close()
        self.embed_queue.patience.shorten()
        self.jobs.stop()
        while self._parts:
            self._parts.popitem()[1].close()
        self.worker.stop()
        try:
            if self._has_written:
                self.flush(closing=True)
        except FieldMemError as error:
            # Every write is safe in SQL, and raising here could hide the caller's own exception.
            log.warning("Closed with indexing left to do: %s", error)
        finally:
            self.cache.clear()
            self.database.close()
            self.chroma.close()
