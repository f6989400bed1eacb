"""What a pass over an import has met."""

import json
import sqlite3
from hashlib import blake2b
from typing import NamedTuple

from fieldmem_core.store.tables.records import Draft


class Known(NamedTuple):
    """A memory that the space or the file already has."""

    digest: bytes
    """Of its text; empty if the user has forgotten it."""
    at: int


class Seen:
    """What a pass over the file has met, as digests. On disk, so that memory does not grow with the file."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a temporary file, which goes with the connection
        self._db.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE repeats (mark BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID;"
            "CREATE TABLE ids (id BLOB PRIMARY KEY, text BLOB, at INTEGER) WITHOUT ROWID;"
        )

    def start_file(self) -> None:
        """What stands in two files, such as an export and its unpacked copy, is one memory."""
        self._db.execute("DELETE FROM repeats")

    def next_id(self, space: str, said: object) -> str:
        """An id that the next run finds again; the count keeps what really stands twice."""
        mark = digest(json.dumps(said))
        counted = mark + digest(space)
        before = self._db.execute("SELECT times FROM repeats WHERE mark = ?", [counted]).fetchone()
        count = before[0] + 1 if before else 1
        self._db.execute("REPLACE INTO repeats VALUES (?, ?)", [counted, count])
        return digest(f"{mark.hex()} {count}")[:8].hex()

    def note(self, space: str, draft: Draft, *, is_forgotten: bool = False) -> None:
        row = [digest(f"{space}\0{draft.id}"), b"" if is_forgotten else digest(draft.content.text), draft.at]
        self._db.execute("REPLACE INTO ids VALUES (?, ?, ?)", row)

    def find(self, space: str, id: str, *, forgotten_too: bool = False) -> Known | None:
        row = self._db.execute("SELECT text, at FROM ids WHERE id = ?", [digest(f"{space}\0{id}")]).fetchone()
        return Known(*row) if row and (row[0] or forgotten_too) else None

    def close(self) -> None:
        self._db.close()


def digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=12).digest()
