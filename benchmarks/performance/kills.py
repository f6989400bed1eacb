"""Kill writers at seeded moments, and look for every write that they had acknowledged.

    python -m benchmarks.performance.kills [--kills 200] [--seed 0] [--phases index add ...]

Each store takes ten kills, and then its Chroma must become whole by `flush` alone.
Only forked children open a store: they are spared the imports, and would hang had this process used Chroma.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

import chromadb
import numpy as np

from benchmarks.harness import by_words
from benchmarks.performance import kills_migrating
from fieldmem_core import FieldMemory
from fieldmem_core.store.sql.sqlite import FILE

# The latest moment of a kill, in seconds after the phase begins or, for `index`, after an index file changes.
LATEST = {
    "add": 0.3,
    "flush": 0.6,
    "index": 0.002,
    "forget": 0.3,
    "consolidation": 0.4,
    "compaction": 1.2,
    "migration": 0.6,
}
ROUND = ["index", "add", "add", "flush", "forget", "forget", "consolidation", "compaction", "migration"]
COLUMNS = ["kills", "inside the call", "left the marker", "acknowledged", "lost", "not recalled"]

_AT_FIRST = 990  # memories; Chroma writes its index files at every thousandth
_OLD_RECALLED = 10  # after each kill, beside all the new
_PATIENCE = 120  # seconds
_FORK = multiprocessing.get_context("fork")


def sentence(chance):
    return " ".join("".join(chance.choices("bcdfghklmnprtvz", k=7)) for _ in range(8))


class Store:
    """A store, and beside it a journal of what its writers did, which outlives them."""

    def __init__(self, root):
        self.folder, self._journal = root / "store", root / "journal"

    def open(self):
        """Recalls go through Chroma whenever it is sound."""
        return FieldMemory(self.folder, embedder=by_words, hold_limit=0, exact_limit=0)

    def query(self, statement):
        with closing(sqlite3.connect(self.folder / FILE)) as db:
            return [row[0] for row in db.execute(statement)]

    def note(self, entry):
        with self._journal.open("a") as file:
            file.write("\n" + json.dumps(entry) + ";")

    def entries(self):
        """Without any that a kill cut short."""
        return [json.loads(line[:-1]) for line in self._journal.read_text().split("\n") if line.endswith(";")]

    def acknowledged(self):
        return {id: text for entry in self.entries() if isinstance(entry, dict) for id, text in entry.items()}

    def forgotten(self):
        return [text for entry in self.entries() if isinstance(entry, list) for text in entry]

    def marker(self):
        path = self.folder / "chroma.writing"
        return path.stat().st_mtime_ns if path.exists() else None


def add(store, memory, texts):
    records = memory.space("ada").add_many([{"text": text} for text in texts])
    store.note({record.id: record.text for record in records})


def fill(store, seed):
    chance = random.Random(seed)
    with store.open() as memory:
        add(store, memory, [sentence(chance) for _ in range(_AT_FIRST)])


def write(store, phase, seed, begun):
    """Until it is killed."""
    chance, memory, parent = random.Random(seed), store.open(), os.getppid()
    add(store, memory, [sentence(chance)])  # the first is slow, and would draw all the kills
    if phase == "flush" and chance.random() < 0.5:  # or nearly every flush would be a rebuild
        memory.flush()

    @contextmanager
    def inside():
        store.note("in")
        begun.send(None)
        yield
        store.note("out")

    while os.getppid() == parent:
        texts = [sentence(chance) for _ in range(12)]
        if phase == "add":
            with inside():
                record = memory.space("ada").add(texts[0])
            store.note({record.id: record.text})
            continue
        if phase == "forget":
            add(store, memory, texts[1:3])
            doomed = memory.space("ada").add(texts[0])
            memory.space("ada").set_block("notes", f"Stays\n{doomed.text}")
            with inside():
                memory.space("ada").forget(doomed.id)
            store.note([doomed.text])
            continue
        add(store, memory, texts + texts[:3] if phase == "consolidation" else texts)
        with inside():
            if phase == "consolidation":
                memory.space("ada").consolidate()
            elif phase == "compaction":
                memory.compact()
            else:
                memory.flush()
            if phase == "index":  # the next thousandth may be far off, but a rebuild passes one
                memory.compact()


def await_index_write(store, writer):
    """Return when an index file changes that had been at rest: making an empty index does not count."""
    seen, deadline = {}, time.monotonic() + _PATIENCE
    while writer.is_alive() and (now := time.monotonic()) < deadline:
        try:
            changed = {path: path.stat().st_mtime_ns for path in store.folder.glob("chroma/*/*/header.bin")}
        except FileNotFoundError:  # a rebuild is removing the folder
            continue
        for path, stamp in changed.items():
            last, since = seen.setdefault(path, (stamp, now))
            if stamp != last:
                if now - since > 0.05:
                    return
                seen[path] = stamp, now
        time.sleep(0.0002)
    raise RuntimeError("Chroma's index was not written.")


def kill_a_migration(chance):
    """In a store of its own, since only one of format 1 migrates."""
    with tempfile.TemporaryDirectory(prefix="fieldmem-kills-") as scratch:
        folder = Path(scratch, "store")
        texts = in_child(kills_migrating.make, folder)
        begun, begin = _FORK.Pipe()
        opener = _FORK.Process(target=kills_migrating.migrate, args=(folder, begin))
        opener.start()
        try:
            begun.poll(_PATIENCE)
            time.sleep(chance.uniform(0, LATEST["migration"]))
        finally:
            opener.kill()
            opener.join()
        if opener.exitcode != -signal.SIGKILL:
            raise RuntimeError("The migration failed by itself.")
        was_inside = not Path(scratch, "migrated").exists()
        lost = in_child(kills_migrating.count_lost, folder, texts)
    return {"kills": 1, "inside the call": was_inside, "acknowledged": len(texts), "lost": lost}


def kill(store, phase, chance):
    if phase == "migration":
        return kill_a_migration(chance)
    before, marker = store.acknowledged(), store.marker()
    begun, begin = _FORK.Pipe(duplex=False)
    writer = _FORK.Process(target=write, args=(store, phase, chance.random(), begin))
    writer.start()
    try:
        if not begun.poll(_PATIENCE):
            raise RuntimeError(f"The writer did not reach {phase}.")
        if phase == "index":
            await_index_write(store, writer)
        time.sleep(chance.uniform(0, LATEST[phase]))
    finally:
        writer.kill()
        writer.join()
    if writer.exitcode != -signal.SIGKILL:
        raise RuntimeError(f"The writer failed by itself in {phase}.")
    new = [id for id in store.acknowledged() if id not in before]
    counts = {
        "kills": 1,
        "inside the call": store.entries()[-1] == "in",
        "left the marker": store.marker() not in (None, marker),
        "acknowledged": len(new),
    }
    return counts | in_child(check, store, new + chance.sample(list(before), _OLD_RECALLED))


def check(store, to_recall):
    """It does not flush, so the next writer meets Chroma as the last one left it."""
    written = store.acknowledged()
    stored = b"".join(path.read_bytes() for path in store.folder.glob(f"{FILE}*"))  # as the kill left them
    if any(text.encode() in stored for text in store.forgotten()):
        raise RuntimeError("A text is on disk after its forget had returned.")
    with store.open() as memory:
        ada = memory.space("ada")
        held = {record.id: record.text for record in ada.records(None, deep=True)}
        # By text, since consolidation merges duplicates.
        missed = sum(written[id] not in [hit.text for hit in ada.recall(written[id], 5)] for id in to_recall)
    if store.query("PRAGMA integrity_check") != ["ok"]:
        raise RuntimeError("The database is damaged.")
    return {"lost": sum(held.get(id) != text for id, text in written.items()), "not recalled": missed}


def chroma_is_whole(store):
    """After a flush, Chroma itself holds exactly the vectors of SQL, and every memory has one."""
    with store.open() as memory:
        memory.flush()
    with closing(sqlite3.connect(store.folder / FILE)) as db:
        rows = db.execute("SELECT key, data FROM records LEFT JOIN vectors ON record = key").fetchall()
    expected = {
        f"{key}:{chunk}": vector
        for key, data in rows
        for chunk, vector in enumerate(np.frombuffer(data, "<f4").reshape(-1, 64))
    }
    (path,) = (store.folder / "chroma").iterdir()
    client = chromadb.PersistentClient(path, chromadb.config.Settings(anonymized_telemetry=False))
    found = client.get_collection("memories").get(include=["embeddings"])
    return sorted(found["ids"]) == sorted(expected) and np.allclose(
        found["embeddings"], [expected[id] for id in found["ids"]], atol=1e-5
    )


def in_child(function, *arguments):
    receiver, sender = _FORK.Pipe(duplex=False)
    child = _FORK.Process(target=lambda: sender.send(function(*arguments)))
    child.start()
    sender.close()
    try:
        if not receiver.poll(_PATIENCE):
            raise RuntimeError(f"{function.__name__} hangs.")
        return receiver.recv()
    finally:
        child.kill()
        child.join()


def run(kills, seed, phases=None):
    """The counts by phase, and for each store whether its Chroma ended up whole."""
    chance, counts, whole = random.Random(seed), defaultdict(Counter), []
    with tempfile.TemporaryDirectory(prefix="fieldmem-kills-") as scratch:
        first, used = Path(scratch, "first"), Path(scratch, "used")
        in_child(fill, Store(first), seed)
        while left := kills - sum(each["kills"] for each in counts.values()):
            store = Store(shutil.copytree(first, used))
            # The first kill meets a sound index, about to be written.
            for phase in itertools.islice(phases or ["index", *chance.sample(ROUND, len(ROUND))], left):
                counts[phase].update(kill(store, phase, chance))
            whole.append(in_child(chroma_is_whole, store))
            shutil.rmtree(used)
            print(f"Store {len(whole)}: {dict(sum(counts.values(), Counter()))}", file=sys.stderr)
    return counts, whole


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--phases", nargs="+", choices=LATEST, help="the kills that each store takes")
    options = parser.parse_args()
    counts, whole = run(options.kills, options.seed, options.phases)
    total = sum(counts.values(), Counter())
    print("| " + " | ".join(["phase", *COLUMNS]) + " |\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for phase, row in [*((phase, counts[phase]) for phase in LATEST if phase in counts), ("all", total)]:
        print("| " + " | ".join([phase, *(f"{row[name]:,}" for name in COLUMNS)]) + " |")
    print(f"\nChroma ended up whole in {sum(whole)} of {len(whole)} stores.")
    sys.exit(bool(total["lost"] or total["not recalled"] or not all(whole)))


if __name__ == "__main__":
    main()
