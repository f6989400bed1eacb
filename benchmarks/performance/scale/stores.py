"""The large stores: a seed written through the public API, then multiplied in SQL. Only one has Chroma."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import cache_folder
from benchmarks.performance.scale import synthetic
from benchmarks.performance.scale.processes import apart
from benchmarks.performance.timing import keep
from fieldmem_core import FieldMemory
from fieldmem_core.store.sql.sqlite import FILE
from fieldmem_core.store.tables import record_body, texts

SMALL_SPACE = 100
ORDINARY_SPACE = 1000
SEED = 10_000  # memories

_MINUTE = 60_000_000


def kept_folder() -> Path:
    return cache_folder() / "scale"


def many(memories: int) -> Path:
    """Spaces of 100 memories."""
    return keep(kept_folder() / f"many-{memories}", lambda folder: _build(folder, memories, SMALL_SPACE))


def huge(memories: int) -> Path:
    """One space."""
    return keep(kept_folder() / f"huge-{memories}", lambda folder: _build(folder, memories, SEED))


def huge_in_chroma(memories: int) -> Path:
    """The same with embedded Chroma, which takes about 2 ms a vector to fill."""

    def build(folder: Path) -> None:
        _build(folder, memories, SEED)
        with opened(folder) as memory:
            memory.flush()

    return keep(kept_folder() / f"chroma-{memories}", build)


def ordinary() -> Path:
    """Spaces of 1,000 memories."""
    return keep(kept_folder() / "ordinary", lambda folder: _build(folder, SEED, ORDINARY_SPACE))


def name(number: int) -> str:
    return f"space-{number + 1}"


def opened(folder: Path, **settings: Any) -> FieldMemory:
    return FieldMemory(folder, embedder=synthetic.embed, **settings)


def _build(folder: Path, memories: int, space_size: int) -> None:
    apart(_seed, folder, SEED // space_size, space_size)
    with closing(sqlite3.connect(folder / FILE, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000; BEGIN")
        (seed_texts,) = db.execute("SELECT max(key) FROM texts").fetchone()
        for copy in range(1, memories // SEED):
            _copy_records(db, copy, SEED // space_size, seed_texts)
            _copy_vectors(db, copy)
        db.execute("DELETE FROM outbox")
        db.execute("DELETE FROM meta WHERE name LIKE 'chroma%'")
        db.commit()
        db.execute("PRAGMA journal_mode=WAL")
    shutil.rmtree(folder / "chroma", ignore_errors=True)


def _seed(folder: Path, spaces: int, space_size: int) -> None:
    memory = opened(folder)
    for number in range(spaces):
        space = memory.space(name(number))
        space.add_many(synthetic.messages(space_size, number))
        while memory.stats().unembedded:
            space.recall("anything")  # embeds what is pending


def _copy_records(db: sqlite3.Connection, copy: int, spaces: int, seed_texts: int) -> None:
    """Into further spaces or, if the seed has only one, as its later conversations."""
    changes = {"key": f"key + {copy * SEED}", "body": f"body + {copy * seed_texts}"}
    bodies = dict(db.execute("SELECT key, body FROM texts WHERE key <= ?", (seed_texts,)))
    if spaces > 1:
        shift = copy * spaces
        for key, body in db.execute("SELECT key, body FROM spaces WHERE key <= ?", (spaces,)):
            bodies[body] = texts.pack(name(key - 1 + shift))
        db.create_function("digest", 1, lambda key: texts.digest(name(key - 1 + shift)))
        _copy(db, "spaces", spaces, key=f"key + {shift}", body=changes["body"], name_digest="digest(key)")
        changes["space"] = f"space + {shift}"
    else:
        suffix = f"/{copy}".encode()
        for (body,) in db.execute("SELECT body FROM records WHERE key <= ?", (SEED,)):
            id, role, speaker, thread, rest = bodies[body].split(b"\0", 4)
            bodies[body] = b"\0".join((id + suffix, role, speaker, thread + suffix, rest))
        db.create_function("digest", 1, lambda body: texts.digest(record_body.names(bodies[body]).id))
        changes |= {"id_digest": "digest(body)", "head": f"head + {2 * len(suffix)}"}
        changes["at"] = f"at + {copy * SEED * _MINUTE}"
    db.executemany(
        "INSERT INTO texts VALUES (?, ?)", ((key + copy * seed_texts, body) for key, body in bodies.items())
    )
    _copy(db, "records", SEED, **changes)


def _copy(db: sqlite3.Connection, table: str, rows: int, **changes: str) -> None:
    columns = [changes.get(row[1], f'"{row[1]}"') for row in db.execute(f"PRAGMA table_info({table})")]
    db.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE key <= ?", (rows,))


def _copy_vectors(db: sqlite3.Connection, copy: int) -> None:
    """With noise, so that no two are the same."""
    rows = db.execute("SELECT data FROM vectors WHERE record <= ? ORDER BY record", (SEED,))
    vectors = np.frombuffer(b"".join(data for (data,) in rows), "<f4").reshape(SEED, synthetic.DIMENSIONS)
    vectors = vectors + (np.random.default_rng(copy).random(vectors.shape, np.float32) - 0.5) / 10
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    db.executemany("INSERT INTO vectors VALUES (?, ?)", enumerate(map(bytes, vectors), copy * SEED + 1))
