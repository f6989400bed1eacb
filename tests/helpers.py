import os
import subprocess
import sys
import textwrap
from collections import Counter
from pathlib import Path

from sqlalchemy import select

from benchmarks.harness import by_words as by_words
from fieldmem_core.models.embedder import DEFAULT_IDENTITY, Embedder
from fieldmem_core.store import schema
from tests.servers import rows_as_bytes

ROOT = Path(__file__).parent.parent

FACTS = {
    "parrot": "I adopted a parrot called Biscuit",
    "train": "The night train to Vienna leaves at ten",
    "tax": "My tax return is due in April",
    "soup": "Lentil soup needs a squeeze of lemon",
    "bike": "The rear brake of my bicycle squeaks",
}


def fill(space):
    space.add_many([{"id": id, "text": text} for id, text in FACTS.items()])
    return space


def ids(records):
    return [record.id for record in records]


def run_python(code, *arguments, check=True, env=None, cwd=None):
    """Run code in a new process."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=240, cwd=cwd, env={**os.environ, **(env or {})}
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def stored_bytes(folder):
    if url := os.environ.get("FIELDMEM_DATABASE"):
        return rows_as_bytes(url)
    # Read by another process: closing a descriptor here would drop this one's SQLite locks.
    files = [str(path) for path in Path(folder).rglob("*") if path.is_file()]
    return subprocess.run(["cat", *files], capture_output=True, check=False).stdout


def stray_texts(memory):
    """The keys of texts that no row refers to and that are not erased, or that are shared or missing."""
    with memory._store.database.read() as db:
        held = Counter(key for key, body in db.execute(select(schema.texts)) if any(body))
        wanted = Counter(key for column in schema.word_columns() for key in db.scalars(select(column)) if key)
    return sorted((held - wanted) + (wanted - held))


class Flaky:
    """The default embedder, with a switch for faults."""

    identity = DEFAULT_IDENTITY

    def __init__(self):
        self.fault = None
        self.seen = []
        self._real = Embedder("default")

    def __call__(self, texts):
        self.seen += texts
        vectors = self._real.documents(texts)
        return self.fault(texts, vectors) if self.fault else vectors


def outage(texts, vectors):
    raise ConnectionError("the service is down")
