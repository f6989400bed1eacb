"""Locks between the processes of one machine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store.database import WAIT_SECONDS


@contextmanager
def file_lock(path: Path, seconds: float) -> Iterator[None]:
    lock = FileLock(path, mode=0o600)
    _acquire(lock, seconds, 0.01)
    try:
        yield
    finally:
        lock.release()


class Turnstile:
    """For short, frequent turns. Threads queue among themselves, and one at a time polls the file."""

    def __init__(self, path: Path) -> None:
        self._threads = threading.Lock()
        self._file = FileLock(path, mode=0o600, thread_local=False)

    def __enter__(self) -> None:
        if not self._threads.acquire(timeout=4 * WAIT_SECONDS):
            raise BusyError("Another thread keeps the store busy. Try again.")
        try:
            _acquire(self._file, WAIT_SECONDS, 0.0005)
        except BaseException:
            self._threads.release()
            raise

    def __exit__(self, *_: object) -> None:
        try:
            self._file.release()
        finally:
            self._threads.release()


def _acquire(lock: FileLock, seconds: float, pause: float) -> None:
    try:
        lock.acquire(timeout=seconds, poll_interval=pause)
    except Timeout as error:
        raise BusyError(f"Another process holds {lock.lock_file}. Try again.") from error
    except OSError as error:
        raise StoreError(f"Cannot lock {lock.lock_file}: {error.strerror}.") from error
