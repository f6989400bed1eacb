"""Locks between the processes of one machine."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from fieldmem_core.errors import BusyError, StoreError
from fieldmem_core.store.sql import waiting


@contextmanager
def file_lock(path: Path, seconds: float) -> Iterator[None]:
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=seconds, poll_interval=0.002)
    except OSError as error:
        raise _failure(path, error) from error
    try:
        yield
    finally:
        lock.release()


class WriterLock:
    """For short, frequent turns. Threads queue among themselves, and one at a time queues for the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._threads = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with (
            waiting.holding(self._threads, "Another thread keeps the store busy.", 4 * waiting.WAIT_SECONDS),
            (file_lock if sys.platform == "win32" else _queued)(self._path, waiting.seconds()),
        ):
            yield


@contextmanager
def _queued(path: Path, seconds: float) -> Iterator[None]:
    """The kernel wakes a waiter at once. One that polls is slow to notice, and loses to newcomers."""
    import fcntl

    with ExitStack() as held:
        try:
            descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
            held.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                _wait_for(descriptor, seconds)
        except OSError as error:
            raise _failure(path, error) from error
        held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
        yield


def _wait_for(descriptor: int, seconds: float) -> None:
    """flock has no timeout, so a thread waits, on a duplicate. If we give up, closing that frees the lock."""
    import fcntl

    duplicate = os.dup(descriptor)
    got = threading.Event()

    def wait() -> None:
        try:
            fcntl.flock(duplicate, fcntl.LOCK_EX)
            got.set()
        finally:
            os.close(duplicate)

    threading.Thread(target=wait, name="fieldmem-lock", daemon=True).start()
    if not got.wait(seconds):
        raise TimeoutError


def _failure(path: Path, error: OSError) -> StoreError:
    if isinstance(error, TimeoutError):
        return BusyError(f"Another process holds {path}. Try again.")
    return StoreError(f"Cannot lock {path}: {error.strerror}.")
