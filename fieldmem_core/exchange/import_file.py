"""Import a file or a folder: check all of it, then store it in batches. Nothing is stored twice."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, get_args

from fieldmem_core.errors import NOTHING_ADDED, InputError
from fieldmem_core.exchange import import_drafts
from fieldmem_core.exchange.export_reader import is_export
from fieldmem_core.exchange.formats import dispatch, files, times
from fieldmem_core.exchange.import_drafts import Line, Source
from fieldmem_core.exchange.import_report import Tally
from fieldmem_core.exchange.restore import restore
from fieldmem_core.exchange.seen import Known, Seen, digest
from fieldmem_core.memories import write
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.sql.sqlite import is_own_file
from fieldmem_core.store.tables import imported
from fieldmem_core.store.tables.records import Draft
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import ITEM_KEYS
from fieldmem_core.values.records import ImportReport

Progress = Callable[[int, int], object]


class Options(TypedDict, total=False):
    format: dispatch.Format | None
    encoding: str | None
    date_order: times.DateOrder | None
    keys: Mapping[str, str] | None
    me: str | None
    account: str | None
    split: bool
    forgotten: bool
    dry_run: bool
    couplings: bool


def import_file(space: SpaceHandle, path: Path, progress: Progress | None, options: Options) -> ImportReport:
    """Store a file of another program, or an export of ours."""
    checks.keys(options, "option", list(Options.__annotations__))
    with_couplings = checks.flag(options.get("couplings", False), "couplings")
    is_dry = checks.flag(options.get("dry_run", False), "dry_run")
    with_forgotten = checks.flag(options.get("forgotten", False), "forgotten")
    if is_own_file(path, space.store.folder):
        raise InputError(f"{path} is one of the store's own files.")
    if not path.is_dir() and is_export(path):
        if given := [
            name for name, value in options.items() if value and name not in ("couplings", "dry_run")
        ]:
            raise InputError(f"{path} is an export of fieldmem, which takes no {given[0]}.")
        return restore(space, path, progress, with_couplings, is_dry=is_dry)
    if with_couplings:
        raise InputError(f"{path} is no export of fieldmem, so it has no couplings.")
    with ExitStack() as held:
        with _naming(path, NOTHING_ADDED):
            source, chosen = _source(path, options, held)
            tally = Tally(left_out=chosen.left_out)
            for _ in _sifted(space, source, tally, with_forgotten):
                pass
            tally.check(source.me, source.account, split=source.split)
        if not is_dry:
            space.store.embedder.load()  # without a model, fail before anything is written
            with space.importing():
                _store(
                    space, path, source, with_forgotten, lambda done: progress and progress(done, tally.total)
                )
    return tally.report(source.me, chosen.warnings, space.clock()[0])


def _source(path: Path, options: Options, held: ExitStack) -> tuple[Source, files.Chosen]:
    format = options.get("format")
    if format is not None:
        format = checks.choice(format, "format", get_args(dispatch.Format))
    order = None
    if (name := options.get("date_order")) is not None:
        order = times.Order(checks.choice(name, "date_order", get_args(times.DateOrder)), "the option")
    keys = options.get("keys") or {}
    if not isinstance(keys, Mapping):
        raise InputError('keys must be a mapping such as {"text": "note"}.')
    checks.keys(keys, "key", [*ITEM_KEYS, "messages"])
    keys = {key: checks.name(name, f"The name for {key}") for key, name in keys.items()}
    encoding, me, account = (
        checks.optional_name(options.get(name), name) for name in ("encoding", "me", "account")
    )
    split = checks.flag(options.get("split", False), "split")
    chosen = files.choose(path, format, encoding, keys, held)
    return Source(chosen.files, encoding, order, keys, me, account, split), chosen


@contextmanager
def _naming(path: Path, outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from error
    except sqlite3.Error as error:
        raise InputError(f"Cannot keep track of {path} in the temporary folder: {error}.") from error
    except InputError as error:
        raise error.within(path, outcome) from None


def _store(
    space: SpaceHandle, path: Path, source: Source, with_forgotten: bool, advance: Callable[[int], object]
) -> None:
    def again() -> Iterator[tuple[list[Line], list[Draft]]]:
        with _naming(path, "The import stopped part way; run it again."):
            yield from _sifted(space, source, Tally(), with_forgotten)

    done = 0
    for batch, new in again():
        target = space.sibling(batch[0].space)
        write.add_drafts(target, new)
        with target.write(
            create=False, durable=False
        ) as tx:  # afterwards, or a crash would look like a forget
            imported.add(tx.db, tx.key, [_mark(line.draft) for line in batch])
        target.embed_imported()
        done += len(batch)
        advance(done)


def _sifted(
    space: SpaceHandle, source: Source, tally: Tally, with_forgotten: bool
) -> Iterator[tuple[list[Line], list[Draft]]]:
    """Each batch, with those of its drafts that are to be stored."""
    with closing(Seen()) as seen:
        for batch in import_drafts.batches(space, source, seen, tally):
            yield batch, list(_new(space.sibling(batch[0].space), batch, seen, tally, with_forgotten))


def _new(
    space: SpaceHandle, batch: Sequence[Line], seen: Seen, tally: Tally, with_forgotten: bool
) -> Iterator[Draft]:
    with space.read() as snapshot:
        rows = snapshot.by_id(
            [id for line in batch for id in (line.draft.id, line.former_id, *line.draft.supersedes)]
        )
        before = imported.among(snapshot.db, snapshot.key, [_mark(line.draft) for line in batch])
    stored = {id: Known(digest(row.text), row.at) for id, row in rows.items()}
    for place, _, draft, is_derived, former_id in batch:
        was_imported = _mark(draft) in before
        if known := stored.get(draft.id) or stored.get(former_id) or seen.find(space.name, draft.id):
            # Otherwise another text is the user's correction, which stays.
            if known.digest != digest(draft.content.text) and not (is_derived or was_imported):
                raise write.id_taken(draft.id).within(place)
            tally.skipped += 1
            tally.with_another_role += draft.id in rows and rows[draft.id].role != draft.role
            continue
        if was_imported and not with_forgotten:
            tally.left_out["forgotten since an earlier import"] += 1
            seen.note(space.name, draft, is_forgotten=True)
            continue
        earlier = {
            id: stored.get(id) or seen.find(space.name, id, forgotten_too=True) for id in draft.supersedes
        }
        for id, old in earlier.items():
            if not old or old.at > draft.at:
                raise InputError(f"{place}: it supersedes {id!r}, which is no earlier memory.")
        seen.note(space.name, draft)
        tally.added += 1
        yield replace(draft, supersedes=tuple(id for id, old in earlier.items() if old and old.digest))


def _mark(draft: Draft) -> bytes:
    return digest(f"{draft.id}\0{draft.content.text}")
