"""Zeroing the unused middle of SQLite's pages.

`secure_delete` overwrites a row where it lies, but not the copy that stays behind when SQLite has moved it
to balance a tree; about one deleted row in 500 has one. Such copies lie between a page's cell pointers and
its cells, which SQLite never reads (sqlite.org/fileformat.html, "B-tree Pages"). VACUUM would remove them
too, but takes fifty times as long.
"""

import os
import threading
from pathlib import Path

import numpy as np

_INTERIOR, _LEAF = (2, 5), (10, 13)  # a page's first byte
_MOST_PAGES = 1 << 25  # beyond this, other kinds of page may start with those bytes too

_lock = threading.Lock()
_files: dict[tuple[int, int], "SharedFile"] = {}


class SharedFile:
    """One descriptor for each file: closing any would drop all of this process's SQLite locks on it."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._users = descriptor, 0

    @staticmethod
    def of(path: Path) -> "SharedFile":
        """Makes the file if there is none, private to its user."""
        with _lock:
            if not (path.exists() and (file := _files.get(_identity(path.stat())))):
                flags = os.O_CREAT | os.O_RDWR | getattr(os, "O_BINARY", 0)
                file = SharedFile(os.open(path, flags, 0o600))
                _files[_identity(os.fstat(file._descriptor))] = file
            file._users += 1
            return file

    def release(self) -> None:
        with _lock:
            self._users -= 1
            if not self._users:
                del _files[_identity(os.fstat(self._descriptor))]
                os.close(self._descriptor)

    def clear_slack(self) -> int | None:
        """With writers kept out and the log empty. Returns the pages changed; None if it has too many."""
        size = int.from_bytes(self._read(16, 2))
        size = 65536 if size == 1 else size
        pages = os.fstat(self._descriptor).st_size // size
        if pages >= _MOST_PAGES:
            return None
        cleared, step = 0, (4 << 20) // size
        for first in range(1, pages, step):  # page 0 holds the schema, behind another header
            cleared += self._clear(
                first * size, self._read(first * size, min(step, pages - first) * size), size
            )
        if cleared:
            os.fsync(self._descriptor)
        return cleared

    def _clear(self, offset: int, data: bytes, size: int) -> int:
        heads = np.frombuffer(data, np.uint8).reshape(-1, size)[:, :8].astype(np.int64)
        starts = np.where(np.isin(heads[:, 0], _LEAF), 8, 12) + 2 * (heads[:, 3] << 8 | heads[:, 4])
        ends = heads[:, 5] << 8 | heads[:, 6]
        pages = np.flatnonzero(np.isin(heads[:, 0], _INTERIOR + _LEAF) & (starts < ends) & (ends <= size))
        zeros, cleared = memoryview(bytes(size)), 0
        for start, length in zip(
            (pages * size + starts[pages]).tolist(), (ends - starts)[pages].tolist(), strict=True
        ):
            if not data.startswith(zeros[:length], start):
                os.lseek(self._descriptor, offset + start, os.SEEK_SET)
                os.write(self._descriptor, zeros[:length])
                cleared += 1
        return cleared

    def _read(self, offset: int, length: int) -> bytes:
        os.lseek(self._descriptor, offset, os.SEEK_SET)
        return os.read(self._descriptor, length)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
