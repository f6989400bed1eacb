"""What the benchmarks share: cached embeddings, loaded stores, and tables."""

import hashlib
import os
import sqlite3
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import Question
from fieldmem_core import FieldMemory, Space
from fieldmem_core.models.embedder import DEFAULT_IDENTITY, Embedder


def cache_folder() -> Path:
    """Where embeddings and stores that are slow to make are kept between runs."""
    return Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "fieldmem-benchmarks"


class CachedEmbedder:
    """The default embedder, with its vectors kept on disk between runs."""

    identity = DEFAULT_IDENTITY

    def __init__(self) -> None:
        file = cache_folder() / "all-MiniLM-L6-v2.sqlite"
        file.parent.mkdir(parents=True, exist_ok=True)
        self._embedder = Embedder("default")
        self._lock = threading.Lock()
        self._db = sqlite3.connect(file, timeout=600, check_same_thread=False)
        self._db.execute("PRAGMA journal_mode=WAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS vectors(key BLOB PRIMARY KEY, vector BLOB)")

    def embed_query(self, text: str) -> Any:
        return self._embedder.query(text)

    def embed_documents(self, texts: Sequence[str]) -> Any:
        return self(texts)

    def __call__(self, texts: Sequence[str]) -> Any:
        keys = {text: hashlib.sha256(text.encode()).digest()[:16] for text in texts}
        with self._lock:
            rows = {
                t: self._db.execute("SELECT vector FROM vectors WHERE key=?", (k,)).fetchone()
                for t, k in keys.items()
            }
            if missing := [text for text, row in rows.items() if row is None]:
                for text, vector in zip(missing, self._embedder.documents(missing), strict=True):
                    rows[text] = (vector.astype("<f4").tobytes(),)
                with self._db:
                    self._db.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES(?, ?)", [(keys[t], *rows[t]) for t in missing]
                    )
        return np.array([np.frombuffer(rows[text][0], "<f4") for text in texts])


def by_words(texts: Sequence[str]) -> Any:
    """A quick embedder, for very many writes."""
    vectors = np.zeros((len(texts), 64))
    for vector, text in zip(vectors, texts, strict=True):
        for word in text.lower().split():
            vector[zlib.crc32(word.encode()) % 64] += 1
    return vectors


@contextmanager
def scratch_memory(**settings: Any) -> Iterator[FieldMemory]:
    with (
        tempfile.TemporaryDirectory() as folder,
        FieldMemory(folder, embedder=CachedEmbedder(), **settings) as memory,
    ):
        yield memory
        for name in memory.spaces():  # or closing would first write them all to Chroma
            memory.space(name).erase()


def share_found(evidence: Iterable[str], shown: Iterable[str]) -> float:
    wanted = set(evidence)
    return len(wanted.intersection(shown)) / len(wanted)


def percent(values: Sequence[float], *, interval: bool = False) -> str:
    """The mean; with `interval`, ± half the width of its 95% confidence interval over questions."""
    mean = f"{100 * np.mean(values):.1f}"
    return f"{mean} ± {196 * np.std(values, ddof=1) / np.sqrt(len(values)):.1f}" if interval else mean


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def recalled(space: Space, questions: Iterable[Question], k: int = 10, **options: Any) -> list[float]:
    """Each question's evidence recall."""
    return [
        share_found(q.evidence, (hit.id for hit in space.recall(q.text, k, now=q.now, **options)))
        for q in questions
    ]
