"""The thread that works off the outbox while the agent goes on."""

import atexit
import logging
import threading
import time
from collections.abc import Callable

from fieldmem_core.errors import FieldMemError
from fieldmem_core.runtime.embed_queue import EmbedQueue
from fieldmem_core.runtime.statement_queue import StatementQueue
from fieldmem_core.runtime.tidy_queue import TidyQueue
from fieldmem_core.store.chroma.base import Chroma
from fieldmem_core.store.tables.outbox import Step

log = logging.getLogger("fieldmem")

_GATHER_SECONDS = 0.25  # lets a burst of writes become one batch
_QUIET_SECONDS = 3.0  # Chroma is written in a pause between writes,
_LONGEST_WAIT = 300.0  # or after this long without one


class _Stopped(Exception):
    """Ends a long drain between two batches."""


class OutboxWorker:
    """Runs only while there is work, so an idle memory holds no thread."""

    def __init__(
        self, embed_queue: EmbedQueue, statement_queue: StatementQueue, tidy_queue: TidyQueue, chroma: Chroma
    ) -> None:
        self._statement_queue = statement_queue
        self._tidy_queue = tidy_queue
        self._embed_queue = embed_queue
        self._chroma = chroma
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._last_write = 0.0
        self._jobs: dict[str, Callable[[], object]] = {}

    def notify(self) -> None:
        with self._lock:
            self._last_write = time.monotonic()
            if not self._stopping.is_set() and (self._thread is None or not self._thread.is_alive()):
                self._thread = threading.Thread(target=self._run, name="fieldmem-outbox", daemon=True)
                self._thread.start()
                # Python would otherwise end the thread in the middle of a write to Chroma.
                atexit.register(self.stop)

    def later(self, name: str, job: Callable[[], object]) -> None:
        """Run a job in the next pause. It replaces one of the same name, and is dropped at the end."""
        self._jobs[name] = job
        self.notify()

    def stop(self) -> None:
        self._embed_queue.patience.shorten()
        self._tidy_queue.patience.shorten()
        with self._lock:
            self._stopping.set()
            thread = self._thread
        if thread:
            thread.join()

    def disown(self) -> None:
        """In a forked child, where its thread does not exist and its lock may be held for ever."""
        atexit.unregister(self.stop)

    def _run(self) -> None:
        try:
            self._work()
        except _Stopped:
            log.debug("The outbox was stopped; what is left in it stays for later.")
        except FieldMemError as error:
            log.warning("Indexing is put off until the next write or flush: %s", error)
        finally:
            with self._lock:
                if self._thread is threading.current_thread():
                    self._retire()

    def _work(self) -> None:
        embedded_until = 0.0
        sent = time.monotonic()
        while not self._stopping.wait(_GATHER_SECONDS):
            written = self._last_write
            if written > embedded_until:
                self._embed_queue.drain(progress=self._check)
                self._statement_queue.drain(Step.READ, progress=self._check)
                embedded_until = written
            has_backlog = self._statement_queue.read_some_backlog()
            now = time.monotonic()
            if now - self._last_write > _QUIET_SECONDS or now - sent > _LONGEST_WAIT:
                while self._chroma.send_batch():
                    self._check()
                while self._jobs:
                    self._jobs.popitem()[1]()
                    self._check()
                self._tidy_queue.drain(progress=self._check)
                sent = now
                with self._lock:
                    if self._last_write == embedded_until and not has_backlog:
                        return self._retire()
        return None

    def _retire(self) -> None:
        self._thread = None
        atexit.unregister(self.stop)

    def _check(self, _done: int = 0) -> None:
        if self._stopping.is_set():
            raise _Stopped
