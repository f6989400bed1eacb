"""Import a file: check all of it, then store it in batches. Run again, it stores nothing twice."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import islice
from pathlib import Path

from fieldmem_core.errors import InputError
from fieldmem_core.formats import jsonl
from fieldmem_core.index.engine import Engine
from fieldmem_core.records import ImportReport
from fieldmem_core.store import records, spaces
from fieldmem_core.workflows import drafts, writing
from fieldmem_core.workflows.drafts import Draft

_BATCH = 256

Progress = Callable[[int, int], object]


def import_file(engine: Engine, space: str, path: Path, progress: Progress | None) -> ImportReport:
    total, added = _check(engine, space, path)
    engine.embedder.load()  # without a model, fail before anything is written
    done = 0
    with engine.importing(space):
        for batch in _batches(engine, space, path):
            writing.add_drafts(engine, space, [draft for _, draft in batch])
            engine.embedding.drain()
            done += len(batch)
            if progress:
                progress(done, total)
    return ImportReport(added=added, skipped=total - added)


def _check(engine: Engine, space: str, path: Path) -> tuple[int, int]:
    """How many memories the file has, and how many of them are new."""
    total = added = 0
    texts: dict[bytes, bytes] = {}  # digests, by the digest of the id
    for batch in _batches(engine, space, path):
        with engine.database.read() as db:
            row = spaces.find(db, space)
            stored = records.by_id(db, row.key, [draft["id"] for _, draft in batch]) if row else {}
        for line, draft in batch:
            id, text = draft["id"], _digest(draft["text"])
            added += id not in stored and _digest(id) not in texts
            if texts.setdefault(_digest(id), _digest(stored[id].text) if id in stored else text) != text:
                raise InputError(f"{path}: Line {line}: {writing.id_taken(id)}")
        total += len(batch)
    return total, added


def _batches(engine: Engine, space: str, path: Path) -> Iterator[list[tuple[int, Draft]]]:
    numbered = _drafts(engine, space, path)
    try:
        while batch := list(islice(numbered, _BATCH)):
            yield batch
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error} Nothing was added.") from None


def _drafts(engine: Engine, space: str, path: Path) -> Iterator[tuple[int, Draft]]:
    now, zone = engine.clock_of(space)
    repeats: Counter[bytes] = Counter()
    with path.open("rb") as file:
        for line, item in jsonl.read(file):
            try:
                draft = drafts.draft(engine.redact.item(item), now, zone)
            except InputError as error:
                raise InputError(f"Line {line}: {error}") from None
            if item.get("id") is None:
                # An id that the next run finds again; the count keeps a line that really stands twice.
                said = [draft[key] for key in ("text", "role", "speaker", "thread", "metadata")]
                mark = _digest(json.dumps([*said, None if item.get("at") is None else draft["at"]]))
                repeats[mark] += 1
                draft["id"] = _digest(f"{mark.hex()} {repeats[mark]}")[:8].hex()
            yield line, draft


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=12).digest()
