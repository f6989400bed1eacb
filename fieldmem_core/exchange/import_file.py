"""Import a file: check all of it, then store it in batches. Run again, it stores nothing twice."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, TypedDict, get_args

from fieldmem_core.errors import NOTHING_ADDED, InputError
from fieldmem_core.exchange.export_reader import is_export
from fieldmem_core.exchange.formats import dispatch, times
from fieldmem_core.exchange.restore import restore
from fieldmem_core.memories import write
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.sql.sqlite import is_own_file
from fieldmem_core.store.tables.records import Draft
from fieldmem_core.values import checks
from fieldmem_core.values.records import ImportReport

_BATCH = 256
_BATCH_CHARACTERS = 1_000_000

Progress = Callable[[int, int], object]


class Options(TypedDict, total=False):
    format: dispatch.Format | None
    encoding: str | None
    date_order: times.DateOrder | None
    couplings: bool


@dataclass(frozen=True)
class _File:
    path: Path
    format: dispatch.Format
    encoding: str | None
    order: times.Order | None

    def entries(self) -> Iterator[dispatch.Entry]:
        with self.path.open("rb") as stream:
            if not stream.seekable():
                raise InputError("A pipe cannot be checked first and stored then. Save it as a file.")
            yield from dispatch.entries(stream, self.format, self.encoding)


class _Known(NamedTuple):
    """A memory that the space or the file already has."""

    digest: bytes
    """Of its text."""
    at: int


class _Seen:
    """What a pass over the file has met, as digests. On disk, so that memory does not grow with the file."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a temporary file, which goes with the connection
        self._db.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE repeats (mark BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID;"
            "CREATE TABLE ids (id BLOB PRIMARY KEY, text BLOB, at INTEGER) WITHOUT ROWID;"
        )

    def next_id(self, said: object) -> str:
        """An id that the next run finds again; the count keeps what really stands twice."""
        mark = _digest(json.dumps(said))
        before = self._db.execute("SELECT times FROM repeats WHERE mark = ?", [mark]).fetchone()
        count = before[0] + 1 if before else 1
        self._db.execute("REPLACE INTO repeats VALUES (?, ?)", [mark, count])
        return _digest(f"{mark.hex()} {count}")[:8].hex()

    def note(self, draft: Draft) -> None:
        row = [_digest(draft.id), _digest(draft.content.text), draft.at]
        self._db.execute("INSERT INTO ids VALUES (?, ?, ?)", row)

    def find(self, id: str) -> _Known | None:
        row = self._db.execute("SELECT text, at FROM ids WHERE id = ?", [_digest(id)]).fetchone()
        return _Known(*row) if row else None

    def close(self) -> None:
        self._db.close()


def import_file(space: SpaceHandle, path: Path, progress: Progress | None, options: Options) -> ImportReport:
    """Store a file of another program, or an export of ours."""
    checks.keys(options, "option", list(Options.__annotations__))
    with_couplings = checks.flag(options.get("couplings", False), "couplings")
    if is_own_file(path, space.store.folder):
        raise InputError(f"{path} is one of the store's own files.")
    if is_export(path):
        if given := [name for name, value in options.items() if value is not None and name != "couplings"]:
            raise InputError(f"{path} is an export of fieldmem, which takes no {given[0]}.")
        return restore(space, path, progress, with_couplings)
    if with_couplings:
        raise InputError(f"{path} is no export of fieldmem, so it has no couplings.")
    file = _described(path, options)
    with _naming(path, NOTHING_ADDED):
        if file.order is None:
            dates = ((entry.line, item.get("at")) for entry in file.entries() for item in entry.items)
            file = replace(file, order=times.settle(dates))
        total, added = _check(space, file)
    space.store.embedder.load()  # without a model, fail before anything is written
    done = 0
    with space.importing():
        for batch in _again(space, file):
            write.add_drafts(space, [draft for _, draft in batch])
            space.embed_imported()
            done += len(batch)
            if progress:
                progress(done, total)
    return ImportReport(added=added, skipped=total - added)


def _described(path: Path, options: Options) -> _File:
    format = options.get("format")
    order = None
    if format is None:
        format = dispatch.SUFFIXES.get(path.suffix.lower(), "jsonl")
    if (name := options.get("date_order")) is not None:
        order = times.Order(checks.choice(name, "date_order", get_args(times.DateOrder)), "the option")
    encoding = checks.optional_name(options.get("encoding"), "encoding")
    return _File(path, checks.choice(format, "format", get_args(dispatch.Format)), encoding, order)


@contextmanager
def _naming(path: Path, outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except sqlite3.Error as error:
        raise InputError(f"Cannot keep track of {path} in the temporary folder: {error}.") from error
    except InputError as error:
        raise error.within(path, outcome) from None


def _check(space: SpaceHandle, file: _File) -> tuple[int, int]:
    """How many memories the file has, and how many of them are new."""
    total = added = 0
    with closing(_Seen()) as seen:
        for batch in _batches(space, file, seen):
            ids = [id for _, draft in batch for id in (draft.id, *draft.supersedes)]
            with space.read() as snapshot:
                found = snapshot.by_id(ids)
            stored = {id: _Known(_digest(each.text), each.at) for id, each in found.items()}
            for line, draft in batch:
                if known := stored.get(draft.id) or seen.find(draft.id):
                    if known.digest != _digest(draft.content.text):
                        raise write.id_taken(draft.id).within(f"Line {line}")
                    continue
                for id in draft.supersedes:
                    old = stored.get(id) or seen.find(id)
                    if not old or old.at > draft.at:
                        raise InputError(f"Line {line}: it supersedes {id!r}, which is no earlier memory.")
                seen.note(draft)
                added += 1
            total += len(batch)
    return total, added


def _again(space: SpaceHandle, file: _File) -> Iterator[list[tuple[int, Draft]]]:
    with _naming(file.path, "The import stopped part way; run it again."), closing(_Seen()) as seen:
        yield from _batches(space, file, seen)


def _batches(space: SpaceHandle, file: _File, seen: _Seen) -> Iterator[list[tuple[int, Draft]]]:
    batch = []
    size = 0
    for line, draft in _drafts(space, file, seen):
        batch.append((line, draft))
        size += len(draft.content.text) + len(draft.content.metadata)
        if len(batch) == _BATCH or size > _BATCH_CHARACTERS:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _drafts(space: SpaceHandle, file: _File, seen: _Seen) -> Iterator[tuple[int, Draft]]:
    now, zone = space.clock()
    for line, items, is_conversation in file.entries():
        try:
            if is_conversation and not all("thread" in item for item in items):
                texts = [space.store.redact(item["text"]) for item in items]
                thread = f"chat-{seen.next_id({'conversation': texts})}"
                items = [{"thread": thread, **item} for item in items]
            for item in items:
                dated = {**item, "at": times.read(item.get("at"), file.order)}
                draft = make_draft(space.store.redact.item(dated), now, zone)
                if "id" not in item:
                    # A conversation that was renamed between two exports is still the same.
                    metadata = "{}" if is_conversation else draft.content.metadata
                    said = [draft.content.text, draft.role, draft.speaker, draft.thread]
                    draft = replace(
                        draft, id=seen.next_id([*said, metadata, draft.at if "at" in item else None])
                    )
                yield line, draft
        except InputError as error:
            raise error.within(f"Line {line}") from None


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=12).digest()
