"""Storing an export. Every step passes over what is there already, so it can be run again."""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.conversation.log import TurnLog, text_mark
from fieldmem_core.exchange import export_reader as reading
from fieldmem_core.exchange import export_schema as lines
from fieldmem_core.lessons import casebook
from fieldmem_core.memories import draft as drafts
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import (
    adjustments,
    blocks,
    cases,
    fields,
    ledger,
    records,
    repairs,
    spaces,
    turns,
)
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case
from fieldmem_core.values.records import ImportReport

_BATCH = 256
_TEXTS = ("text", "metadata", "detail", "question", "topic", "note", "reason", "trials")


def restore(
    engine: Engine, space: str, path: Path, progress: Callable[[int, int], object] | None
) -> ImportReport:
    total, added, done = reading.check(path), 0, 0
    for batch in _memories(engine, path):
        with engine.database.read() as db:
            row = spaces.find(db, space)
            held = records.by_id(db, row.key, [line.id for _, line in batch]) if row else {}
        for number, line in batch:
            if line.id in held and held[line.id].text != line.text:
                raise reading.fault(path, number, f"the id {line.id!r} already has another text here")
    engine.embedder.load()  # without a model, fail before anything is written
    header = next(line for _, line in reading.read(path) if isinstance(line, lines.Header))
    with engine.importing(space):
        with engine.database.write(space) as db:
            row = spaces.advance(db, space)
            if not records.count(db, row.key):
                own = {name: getattr(row, name) or getattr(header, name) for name in ("timezone", "capacity")}
                spaces.change(db, row.key, usual_reward=header.usual_reward, **own)
        for batch in _memories(engine, path):
            with engine.database.write(space) as db:
                added += _add(engine, db, space, [line for _, line in batch])
            engine.embedding.drain()
            done += len(batch)
            if progress:
                progress(done, total)
        with engine.database.write(space) as db:
            _Rest(engine, db, spaces.advance(db, space), header).store(_redacted(engine, path))
        engine.written()
        engine.embedding.drain()
    return ImportReport(added=added, skipped=total - added)


def _redacted(engine: Engine, path: Path) -> Iterator[tuple[int, lines.Line]]:
    for number, line in reading.read(path):
        for part in (line, *getattr(line, "history", ())) if engine.redact else ():
            for name in filter(vars(part).get, _TEXTS):
                setattr(part, name, engine.redact(getattr(part, name)))
        yield number, line


def _memories(engine: Engine, path: Path) -> Iterator[list[tuple[int, lines.Memory]]]:
    found = ((number, line) for number, line in _redacted(engine, path) if isinstance(line, lines.Memory))
    while batch := list(islice(found, _BATCH)):
        yield batch


def _add(engine: Engine, db: Connection, name: str, batch: Sequence[lines.Memory]) -> int:
    space = spaces.advance(db, name)
    held = records.by_id(db, space.key, [line.id for line in batch])
    new = [line for line in batch if line.id not in held]
    keys = records.add(db, space, [_draft(engine, space, line) for line in new])
    for line in new:
        past = [
            (old.text, json.dumps(old.metadata, ensure_ascii=False), _time(old.replaced))
            for old in line.history
        ]
        records.give_history(db, space, keys[line.id], past)
        if line.turn and line.thread:  # so that a framework that resends the thread does not store it again
            said = [
                text_mark(engine, line.role, text)
                for text in (*(old.text for old in line.history), line.text)
            ]
            thread = TurnLog(engine, name, line.thread).key
            turns.log(
                db,
                {"thread": thread, "mark": said[0], "spoken": True, "tool": False, "record": keys[line.id]},
            )
            for mark in said[1:]:
                turns.note_revision(db, keys[line.id], mark)
    return len(new)


def _draft(engine: Engine, space: SpaceRow, line: lines.Memory) -> drafts.Draft:
    item = {key: value for key, value in vars(line).items() if key in drafts.KEYS}
    return drafts.draft(item, 0, engine.zone(space)) | {
        **line.model_dump(include={"pinned", "archived", "weight", "use"}),
        "expires": line.expires and _time(line.expires),
        "used_at": _time(line.used_at) if line.used_at else 0,
        "detail": line.detail and ledger.encoded(line.detail),
    }


class _Rest:
    """All that refers to memories. What refers to one that has been taken out of the file is left out."""

    def __init__(self, engine: Engine, db: Connection, space: SpaceRow, header: lines.Header) -> None:
        self._engine, self._db, self._space, self._header = engine, db, space, header
        self._keys: dict[str | None, int] = {id: key for key, id in records.ids_by_key(db, space.key).items()}
        self._repairs = {(row.at, row.question) for row in repairs.latest(db, space.key, None)}
        self._adjustments = {(row.at, row.record) for row in adjustments.select_rows(db, space.key)}
        self._uses = set(zip(*(column.tolist() for column in fields.uses(db, space.key)), strict=True))
        self._field: list[tuple[int, float, float]] = []

    def store(self, given: Iterator[tuple[int, Any]]) -> None:
        for _, line in given:
            if line.type not in ("space", "end"):
                getattr(self, f"_{line.type}")(line)
        db, key, header = self._db, self._space.key, self._header
        if header.field_at and self._space.evolved is None:
            keys, field, mask = np.array(self._field).reshape(-1, 3).T
            fields.write(db, key, fields.Stored(_time(header.field_at), keys.astype(np.int64), field, mask))
        if not spaces.reflected(db, key):
            spaces.change(db, key, reflected=self._keys.get(header.reflected_until, 0))

    def _memory(self, line: lines.Memory) -> None:
        if line.field and line.id in self._keys:
            self._field.append((self._keys[line.id], *line.field))

    def _link(self, line: lines.Link) -> None:
        db, source, target = self._db, self._keys.get(line.source), self._keys.get(line.target)
        if not (source and target):
            return
        if line.kind not in ("superseded_by", "merged_into"):
            if source not in records.linked_to(db, [target], line.kind):
                records.link(db, line.kind, [source], [target])
        elif not records.leads_to(db, target, source):  # a circle of successors would never end
            named = line.target if line.kind == "superseded_by" else None
            records.change(db, self._space, [source], successor=target, superseded_by=named)

    def _use(self, line: lines.Use) -> None:
        key, at = self._keys.get(line.memory), _time(line.at)
        if key and (key, at) not in self._uses and at > (self._space.evolved or -1):
            fields.log_uses(self._db, self._space.key, [key], at)

    def _block(self, line: lines.Block) -> None:
        if line.name not in blocks.read(self._db, self._space.key):
            blocks.write(self._db, self._space.key, line.name, line.text)

    def _repair(self, line: lines.Repair) -> None:
        if (_time(line.at), line.question) not in self._repairs:
            values = line.model_dump(include={"question", "topic", "note", "passed", "guess", "undone"})
            values |= {"at": _time(line.at), "wording": json.dumps(line.wording)}
            values |= {"origin": self._keys.get(line.origin), "horizon": self._keys.get(line.horizon, 0)}
            known = (each for each in line.links if each.memory in self._keys)
            links = [
                repairs.Link(self._keys[each.memory], **each.model_dump(exclude={"memory"})) for each in known
            ]
            repairs.add(self._db, self._space, values, links)

    def _case(self, line: lines.StoredCase) -> None:
        case = casebook.checked(self._engine, Case.from_json(json.dumps(line.case)), refusing=False)
        turn = {"asked": self._keys.get(line.asked), "reply": self._keys.get(line.reply)}
        cases.add(self._db, self._space.key, {"id": case.id, "data": case.to_json(), **turn})

    def _candidate(self, line: lines.Candidate) -> None:
        if not ledger.select_rows(self._db, self._space.key, id=line.id):
            values = line.model_dump(exclude={"type", "sources"}) | {"at": _time(line.at)}
            if line.plan:
                given = (
                    casebook.checked(self._engine, Case.from_json(text), refusing=False)
                    for text in line.plan.cases
                )
                plan = line.plan.model_dump() | {"cases": [case.to_json() for case in given], "without": []}
                values["plan"] = ledger.encoded(plan)
            values["trials"] = ledger.encoded(line.trials)
            ledger.add(
                self._db, self._space.key, values, [self._keys[id] for id in line.sources if id in self._keys]
            )

    def _adjustment(self, line: lines.Adjustment) -> None:
        key, at = self._keys.get(line.memory), _time(line.at)
        if key and (at, key) not in self._adjustments:
            values = line.model_dump(include={"action", "factor", "undone"})
            adjustments.add(
                self._db, self._space.key, record=key, other=self._keys.get(line.other), at=at, **values
            )


def _time(moment: datetime) -> int:
    return checks.moment(moment, "a time", UTC)
