"""Writing a space, as it is at one moment."""

import io
import json
import os
import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, TextIO, cast

from fieldmem_core.conversation.log import DEFAULT_THREAD
from fieldmem_core.errors import InputError, NotFoundError
from fieldmem_core.exchange import export_schema as schema
from fieldmem_core.exchange import export_threads
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.sqlite import is_own_file
from fieldmem_core.store.tables import (
    adjustments,
    blocks,
    cases,
    couplings,
    export_rows,
    fields,
    imported,
    ledger,
    records,
    repairs,
    revisions,
    statements,
)
from fieldmem_core.values.checks import to_datetime


def to_file(space: SpaceHandle, path: Path) -> int:
    """The file gets its name last, and is private to its user."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            with path.open("w", encoding="utf-8") as out:
                return to_stream(space, out)
        path = path.resolve()
        if is_own_file(path, space.store.folder):
            raise InputError(f"{path} is one of the store's own files. Choose another name.")
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            part = Path(scratch) / "part"
            with os.fdopen(os.open(part, os.O_CREAT | os.O_WRONLY, 0o600), "w", encoding="utf-8") as out:
                count = to_stream(space, out)
            part.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return count


def to_stream(space: SpaceHandle, out: TextIO) -> int:
    if isinstance(out, io.RawIOBase | io.BufferedIOBase):
        raise InputError("export writes text. Open the file in text mode, or pass its path.")
    count = 0
    with space.read() as snapshot:
        if not snapshot.row.exists:
            raise NotFoundError(f"There is no space named {space.name!r}.")
        for line in _Export(snapshot).all_lines():
            values = {"type": line.type, **line.model_dump(mode="json", exclude_defaults=True)}
            out.write(json.dumps(values, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
            count += line.type == "memory"
    return count


_DIGESTS_A_LINE = 1000
# Some readers end a line at these, and a terminal obeys the controls among them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


class _Export:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._db = snapshot.db
        self._space = snapshot.row
        self._ids: dict[Any, str] = records.ids_by_key(snapshot.db, snapshot.key)
        self._keys = sorted(self._ids)
        self._thread_names = {DEFAULT_THREAD}

    def all_lines(self) -> Iterator[schema.Line]:
        db = self._db
        key = self._space.key
        stored = fields.read(db, key)
        default_zone = self._snapshot.store.settings.timezone
        yield schema.Header(
            fieldmem_export=schema.VERSION,
            name=self._space.name,
            timezone=self._space.timezone or (None if default_zone == "UTC" else default_zone),
            capacity=self._space.capacity,
            usual_reward=self._space.usual_reward,
            field_at=_time(self._space.evolved),
            reflected_until=self._last_until(self._space.reflected),
            digest_key=export_threads.key_of(self._snapshot),
        )
        yield from self._memories(stored)
        for part in batches(self._keys):
            for kind, source, target in export_rows.links_from(db, part):
                if target in self._ids:  # a transferred lesson is another space's
                    yield schema.LinkLine(
                        kind=cast(Any, kind), source=self._ids[source], target=self._ids[target]
                    )
        for used, at in zip(*(column.tolist() for column in fields.uses(db, key)), strict=True):
            if used in self._ids:
                yield schema.Use(memory=self._ids[used], at=to_datetime(at))
        for mark in statements.marks(db, key):
            yield schema.StatementMark(
                memory=self._ids[mark.record],
                kept_until=_time(mark.kept_until),
                **_take(mark, "place pinned dismissed"),
            )
        yield from (schema.Block(name=name, text=text) for name, text in blocks.read(db, key).items())
        marks = imported.of_space(db, key)
        while digests := [mark.hex() for mark in islice(marks, _DIGESTS_A_LINE)]:
            yield schema.Imported(digests=digests)
        yield from self._repairs()
        yield from self._cases()
        yield from self._candidates()
        yield from self._adjustments()
        yield from export_threads.lines(self._snapshot, self._ids, self._thread_names)
        yield from self._couplings()
        yield schema.End()

    def _memories(self, stored: fields.StoredField | None) -> Iterator[schema.Memory]:
        state = {}
        if stored:
            values = zip(stored.field.tolist(), stored.mask.tolist(), strict=True)
            state = dict(zip(stored.keys.tolist(), values, strict=True))
        for part in batches(self._keys, 500):
            history = revisions.of_records(self._db, part)
            seen_by_threads = export_rows.seen_by_threads(self._db, part)
            for row in self._snapshot.by_key(part).values():
                if row.thread:
                    self._thread_names.add(row.thread)
                past = [
                    schema.Past(
                        text=old.text, metadata=json.loads(old.metadata), replaced=to_datetime(old.replaced)
                    )
                    for old in history[row.key]
                ]
                yield schema.Memory(
                    **_take(row, "id text role speaker thread layer verified private pinned"),
                    archived=row.archived.value if row.archived else None,
                    **_take(row, "importance weight use"),
                    at=to_datetime(row.at),
                    metadata=json.loads(row.metadata),
                    expires=_time(row.expires),
                    used_at=_time(row.used_at or None),
                    field=state.get(row.key),
                    turn=row.key in seen_by_threads,
                    detail=json.loads(row.detail) if row.detail else None,
                    history=past,
                    revision=None if row.revision == len(past) else row.revision,
                )

    def _repairs(self) -> Iterator[schema.Repair]:
        rows = repairs.latest(self._db, self._space.key)[::-1]
        linked = repairs.links_of(self._db, [row.key for row in rows])
        for row in rows:
            yield schema.Repair(
                **_take(row, "question topic note passed guess undone"),
                at=to_datetime(row.at),
                wording=json.loads(row.wording),
                origin=self._ids.get(row.origin),
                horizon=self._last_until(row.horizon),
                links=[
                    schema.RepairLinkLine(
                        memory=id, action=link.action.value, **_take(link, "revision weight start stop")
                    )
                    for link, id in linked[row.key]
                    if link.record in self._ids
                ],
            )

    def _cases(self) -> Iterator[schema.StoredCase]:
        ids = self._ids
        for row in cases.latest(self._db, self._space.key)[::-1]:
            yield schema.StoredCase(
                case=json.loads(row.data), asked=ids.get(row.asked), reply=ids.get(row.reply)
            )

    def _candidates(self) -> Iterator[schema.Candidate]:
        ids = self._ids
        for row in ledger.latest(self._db, self._space.key)[::-1]:
            yield schema.Candidate(
                **_take(row, "id text kind status weight gain chance calls reason"),
                at=to_datetime(row.at),
                trials=json.loads(row.trials),
                plan=json.loads(row.plan) | {"without": []} if row.plan else None,
                sources=[
                    ids[source] for source in sorted(ledger.sources_of(self._db, row.key)) if source in ids
                ],
            )

    def _adjustments(self) -> Iterator[schema.Adjustment]:
        for row in adjustments.latest(self._db, self._space.key)[::-1]:
            yield schema.Adjustment(
                action=row.action.value,
                factor=row.factor,
                undone=row.undone,
                at=to_datetime(row.at),
                memory=row.record_id,
                other=row.other_id,
            )

    def _couplings(self) -> Iterator[schema.Coupling]:
        name = self._space.name
        for target in (name, *couplings.targets(self._db, self._space.key)):
            sources = couplings.sources(self._db, self._snapshot.of_space(target).key)
            for source in sorted(sources, key=lambda source: source.name):
                if name in (source.name, target):
                    yield schema.Coupling(
                        source=source.name,
                        target=target,
                        trust=source.trust,
                        delay=source.delay / 1e6,
                        since=to_datetime(source.since),
                    )

    def _last_until(self, key: int) -> str | None:
        """The id of the space's last memory up to this key, which may itself be gone or another space's."""
        place = bisect_right(self._keys, key)
        return self._ids[self._keys[place - 1]] if place else None


def _take(row: Any, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}


def _time(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else to_datetime(microseconds)
