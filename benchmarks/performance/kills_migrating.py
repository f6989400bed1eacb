"""For `kills`: a store of format 1, a process that dies while it migrates, and what must hold afterwards."""

import sqlite3
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path

from fieldmem_core import FieldMemory
from fieldmem_core.store.sql.sqlite import FILE

_RELEASED = Path(__file__).parents[2] / "tests" / "format1" / "store.sql"
_COPIES = 3000  # of one of its memories, so that the migration takes a while
_DELETED = "This was deleted under format 1, and lay in a free page"
_FORGOTTEN = "copy-7"


def make(folder: Path) -> dict[str, str]:
    """Returns the texts of its copies, by id."""
    folder.mkdir()
    texts = {f"copy-{number}": f"Written under format 1, as number {number}." for number in range(_COPIES)}
    with closing(sqlite3.connect(folder / FILE, isolation_level=None)) as db:
        db.executescript(_RELEASED.read_text(encoding="utf-8"))
        columns = [row[1] for row in db.execute("PRAGMA table_info(records)") if row[1] != "key"]
        values = ", ".join(f":{name}" if name in ("id", "text") else f'"{name}"' for name in columns)
        copy = f"INSERT INTO records SELECT NULL, {values} FROM records WHERE id = 'parrot'"
        db.executescript("PRAGMA secure_delete=OFF; BEGIN")
        db.executemany(copy, ({"id": id, "text": text} for id, text in texts.items()))
        db.execute(copy, {"id": "deleted", "text": _DELETED * 500})
        db.commit()
        db.executescript("DELETE FROM records WHERE id = 'deleted'; PRAGMA journal_mode=WAL")
    return texts


def migrate(folder: Path, begun: Connection) -> None:
    begun.send(None)
    FieldMemory(folder)
    (folder.parent / "migrated").touch()
    begun.poll(60)  # until it is killed


def count_lost(folder: Path, texts: dict[str, str]) -> int:
    with FieldMemory(folder) as memory:
        memory._store.wake_outbox = lambda: None  # or closing would fill Chroma
        ada = memory.space("ada")
        held = {record.id: record.text for record in ada.records(None, deep=True)}
        ada.forget(_FORGOTTEN)
        faults = memory._store.database.faults()
    stored = b"".join(path.read_bytes() for path in folder.iterdir() if path.is_file())
    if faults or _DELETED.encode() in stored or texts[_FORGOTTEN].encode() in stored:
        raise RuntimeError(f"The migrated database is damaged, or keeps an old copy. {faults}")
    return sum(held.get(id) != text for id, text in texts.items())
