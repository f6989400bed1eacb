"""Long jobs, one after another, on a thread that lives only while there are some."""

import logging
import threading
from collections import deque
from collections.abc import Callable

from fieldmem_core.errors import FieldMemError

log = logging.getLogger("fieldmem")


class JobQueue:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        """Jobs look at this, and end early."""
        self._lock = threading.Lock()
        self._jobs: deque[Callable[[], object]] = deque()
        self._thread: threading.Thread | None = None

    def put(self, job: Callable[[], object]) -> None:
        with self._lock:
            self._jobs.append(job)
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._work, name="fieldmem-admission", daemon=True)
                self._thread.start()

    def wait(self) -> None:
        if thread := self._thread:
            thread.join()

    def stop(self) -> None:
        self.stopping.set()
        self.wait()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._jobs or self.stopping.is_set():
                    self._thread = None
                    return
                job = self._jobs.popleft()
            try:
                job()
            except FieldMemError as error:
                log.warning("A candidate stays pending until `resume_proposals`. %s", error)
