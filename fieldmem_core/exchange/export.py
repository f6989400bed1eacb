"""Writing a space, as it is at one moment."""

import io
import json
import os
import tempfile
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from sqlalchemy import Connection

from fieldmem_core.errors import InputError, NotFoundError
from fieldmem_core.exchange import export_schema as lines
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.sqlite import FILE
from fieldmem_core.store.tables import adjustments, blocks, cases, fields, ledger, records, repairs, spaces
from fieldmem_core.store.tables import export_rows as exporting
from fieldmem_core.values.checks import to_datetime


def to_file(engine: Engine, space: str, path: Path) -> int:
    """The file gets its name last, and is private to its user."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            with path.open("w", encoding="utf-8") as out:
                return to_stream(engine, space, out)
        path = path.resolve()
        own = (
            path.name.startswith(FILE)
            or path.suffix == ".lock"
            or path.is_relative_to(engine.folder / "chroma")
        )
        if own and path.is_relative_to(engine.folder):
            raise InputError(f"{path} is one of the store's own files. Choose another name.")
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            part = Path(scratch) / "part"
            with os.fdopen(os.open(part, os.O_CREAT | os.O_WRONLY, 0o600), "w", encoding="utf-8") as out:
                count = to_stream(engine, space, out)
            part.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return count


def to_stream(engine: Engine, space: str, out: TextIO) -> int:
    if isinstance(out, io.RawIOBase | io.BufferedIOBase):
        raise InputError("export writes text. Open the file in text mode, or pass its path.")
    count = 0
    with engine.database.read() as db:
        if (row := spaces.find(db, space)) is None:
            raise NotFoundError(f"There is no space named {space!r}.")
        default = None if engine.settings.timezone == "UTC" else engine.settings.timezone
        for line in _Export(db, row).all_lines(space, row.timezone or default):
            values = {"type": line.type, **line.model_dump(mode="json", exclude_defaults=True)}
            out.write(json.dumps(values, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
            count += line.type == "memory"
    return count


# Some readers end a line at these, and a terminal obeys the controls among them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


class _Export:
    def __init__(self, db: Connection, space: spaces.SpaceRow) -> None:
        self._db, self._space = db, space
        self._ids = records.ids_by_key(db, space.key)
        self._keys = sorted(self._ids)

    def all_lines(self, name: str, zone: str | None) -> Iterator[lines.Line]:
        db, key = self._db, self._space.key
        stored = fields.read(db, key)
        yield lines.Header(
            fieldmem_export=lines.VERSION,
            name=name,
            timezone=zone,
            capacity=self._space.capacity,
            usual_reward=spaces.usual_reward(db, key),
            field_at=_time(stored and stored.at),
            reflected_until=self._last_until(spaces.reflected(db, key)),
        )
        yield from self._memories(stored)
        for part in batches(self._keys):
            for kind, source, target in exporting.links_from(db, part):
                if target in self._ids:  # a transferred lesson is another space's
                    yield lines.Link(kind=kind, source=self._ids[source], target=self._ids[target])
        for used, at in zip(*(column.tolist() for column in fields.uses(db, key)), strict=True):
            if used in self._ids:
                yield lines.Use(memory=self._ids[used], at=to_datetime(at))
        yield from (lines.Block(name=name, text=text) for name, text in blocks.read(db, key).items())
        yield from self._repairs()
        yield from self._evidence()
        yield lines.End()

    def _memories(self, stored: fields.Stored | None) -> Iterator[lines.Memory]:
        state = {}
        if stored:
            state = dict(
                zip(
                    stored.keys.tolist(),
                    zip(stored.field.tolist(), stored.mask.tolist(), strict=True),
                    strict=True,
                )
            )
        for part in batches(self._keys, 500):
            for row, history, spoken in exporting.whole_records(self._db, self._space.key, part):
                past = [
                    lines.Past(
                        text=old.text, metadata=json.loads(old.metadata), replaced=to_datetime(old.replaced)
                    )
                    for old in history
                ]
                yield lines.Memory(
                    **_take(row, "id text role speaker thread layer verified private pinned archived"),
                    **_take(row, "importance weight use"),
                    at=to_datetime(row.at),
                    metadata=json.loads(row.metadata),
                    expires=_time(row.expires),
                    used_at=_time(row.used_at or None),
                    field=state.get(row.key),
                    turn=spoken,
                    detail=row.detail and json.loads(row.detail),
                    history=past,
                )

    def _repairs(self) -> Iterator[lines.Repair]:
        rows = repairs.latest(self._db, self._space.key, None)[::-1]
        linked = repairs.links_of(self._db, [row.key for row in rows])
        for row in rows:
            yield lines.Repair(
                **_take(row, "question topic note passed guess undone"),
                at=to_datetime(row.at),
                wording=json.loads(row.wording),
                origin=self._ids.get(row.origin),
                horizon=self._last_until(row.horizon),
                links=[
                    lines.RepairLink(memory=id, **_take(link, "revision action weight start stop"))
                    for link, id in linked[row.key]
                    if link.record in self._ids
                ],
            )

    def _evidence(self) -> Iterator[lines.Line]:
        db, key, ids = self._db, self._space.key, self._ids
        for row in cases.latest(db, key, None)[::-1]:
            yield lines.StoredCase(
                case=json.loads(row.data), asked=ids.get(row.asked), reply=ids.get(row.reply)
            )
        for row in ledger.select_rows(db, key)[::-1]:
            yield lines.Candidate(
                **_take(row, "id text kind status weight gain chance calls reason"),
                at=to_datetime(row.at),
                trials=json.loads(row.trials),
                plan=row.plan and json.loads(row.plan) | {"without": []},
                sources=[ids[source] for source in sorted(ledger.sources_of(db, row.key)) if source in ids],
            )
        for row in adjustments.select_rows(db, key)[::-1]:
            yield lines.Adjustment(
                **_take(row, "action factor undone"),
                at=to_datetime(row.at),
                memory=row.id,
                other=row.other_id,
            )

    def _last_until(self, key: int) -> str | None:
        place = bisect_right(self._keys, key)
        return self._ids[self._keys[place - 1]] if place else None


def _take(row: Any, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}


def _time(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else to_datetime(microseconds)
