"""Storing an export. Every step passes over what is there already, so it can be run again."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np

from fieldmem_core.exchange import export_reader
from fieldmem_core.exchange import export_schema as schema
from fieldmem_core.exchange.import_report import Tally
from fieldmem_core.exchange.restore_threads import Threads
from fieldmem_core.lessons import casebook
from fieldmem_core.memories import coupling
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import (
    adjustments,
    blocks,
    cases,
    fields,
    imported,
    ledger,
    links,
    records,
    repairs,
    revisions,
    spaces,
    statements,
)
from fieldmem_core.store.tables.links import LinkKind, LinkRow
from fieldmem_core.store.tables.records import Archived, Draft
from fieldmem_core.store.tables.repairs import RepairLink, RepairRow
from fieldmem_core.store.tables.revisions import RevisionRow
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import ITEM_KEYS
from fieldmem_core.values.cases import Case
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.records import ImportReport

log = logging.getLogger("fieldmem")

_BATCH = 256
_TEXTS = ("text", "metadata", "detail", "question", "topic", "note", "reason", "trials")
"""The keys of any line that `redact` must see."""


def restore(
    space: SpaceHandle,
    path: Path,
    progress: Callable[[int, int], object] | None,
    with_couplings: bool,
    *,
    is_dry: bool,
) -> ImportReport:
    store = space.store
    total = export_reader.check(path)
    report = _survey(space, path)
    if is_dry:
        return report
    store.embedder.load()  # without a model, fail before anything is written
    header = next(line for _, line in export_reader.read(path) if isinstance(line, schema.Header))
    added = done = 0
    with space.importing():
        with space.write() as tx:
            if not records.count(tx.db, tx.key):
                timezone = tx.row.timezone or header.timezone
                capacity = tx.row.capacity or header.capacity
                spaces.change(
                    tx.db, tx.key, timezone=timezone, capacity=capacity, usual_reward=header.usual_reward
                )
        for batch in _memories(space, path):
            with space.write() as tx:
                added += _add(tx, [line for _, line in batch])
            space.embed_imported()
            done += len(batch)
            if progress:
                progress(done, total)
        with space.write() as tx:
            references = _References(space, tx, header)
            references.store(line for _, line in _redacted(space, path))
        _couple(space, header.name, references.couplings, with_couplings)
        store.wake_outbox()
        store.embed_queue.drain()
    return replace(report, added=added, skipped=total - added)


def _couple(space: SpaceHandle, old_name: str, lines: Sequence[schema.Coupling], is_wanted: bool) -> None:
    """Only on request: a file that a user uploads could otherwise open another user's space to them."""
    if lines and not is_wanted:
        log.warning(
            "The export's %d couplings are left out. To restore them, import with couplings=True.", len(lines)
        )
        return
    for line in lines:
        source, target = (space.name if name == old_name else name for name in (line.source, line.target))
        if source != target and space.name in (source, target):
            coupling.couple(source, space.sibling(target), line.trust, line.delay or None, _time(line.since))


def _survey(space: SpaceHandle, path: Path) -> ImportReport:
    tally = Tally(formats={"fieldmem": None})
    for batch in _memories(space, path):
        with space.read() as snapshot:
            held = snapshot.by_id([line.id for _, line in batch])
        for number, line in batch:
            if line.id in held and held[line.id].text != line.text:
                raise export_reader.fault(
                    path, number, f"the id {line.id!r} already has another text here", "id_taken"
                )
            tally.note_memory(line.speaker or line.role, _time(line.at))
            tally.added += line.id not in held
    tally.skipped = tally.total - tally.added
    return replace(tally.report(None, [], space.clock()[0]), warnings=[])


def _redacted(space: SpaceHandle, path: Path) -> Iterator[tuple[int, schema.Line]]:
    redact = space.store.redact
    for number, line in export_reader.read(path):
        if redact:
            for part in (line, *getattr(line, "history", ())):
                for name in filter(vars(part).get, _TEXTS):
                    setattr(part, name, redact(getattr(part, name)))
        yield number, line


def _memories(space: SpaceHandle, path: Path) -> Iterator[list[tuple[int, schema.Memory]]]:
    found = ((number, line) for number, line in _redacted(space, path) if isinstance(line, schema.Memory))
    while batch := list(islice(found, _BATCH)):
        yield batch


def _add(tx: Transaction, batch: Sequence[schema.Memory]) -> int:
    held = tx.by_id([line.id for line in batch])
    new = [line for line in batch if line.id not in held]
    # Not through `derive`: the file states each memory's privacy and expiry, and its links follow later.
    for line, row in zip(new, tx.insert([_draft(tx, line) for line in new]), strict=True):
        if line.history:
            past = [
                RevisionRow(n, old.text, to_json(old.metadata), _time(old.replaced))
                for n, old in enumerate(line.history)
            ]
            revisions.add(tx.db, row.key, past)
        if revision := max(line.revision or 0, len(line.history)):
            records.set_revision(tx.db, tx.row, row.key, revision)
    return len(new)


def _draft(tx: Transaction, line: schema.Memory) -> Draft:
    item = {key: value for key, value in vars(line).items() if key in ITEM_KEYS}
    return replace(
        make_draft(item, 0, tx.zone, detail=line.detail),
        pinned=line.pinned,
        archived=Archived(line.archived) if line.archived else None,
        weight=line.weight,
        use=line.use,
        used_at=_time(line.used_at) if line.used_at else 0,
        expires=_time(line.expires) if line.expires else None,
    )


class _References:
    """All that refers to memories. What refers to one that has been taken out of the file is left out."""

    def __init__(self, space: SpaceHandle, tx: Transaction, header: schema.Header) -> None:
        self._space = space
        self._tx = tx
        self._db = tx.db
        self._header = header
        self._keys: dict[str | None, int] = {id: key for key, id in records.ids_by_key(tx.db, tx.key).items()}
        self._repairs = {(row.at, row.question) for row in repairs.latest(tx.db, tx.key)}
        self._adjustments = {(row.at, row.record) for row in adjustments.latest(tx.db, tx.key)}
        self._uses = set(zip(*(column.tolist() for column in fields.uses(tx.db, tx.key)), strict=True))
        self._marks = {(mark.record, mark.place) for mark in statements.marks(tx.db, tx.key)}
        self._field: list[tuple[int, float, float]] = []
        self._threads = Threads(tx, header, self._keys)
        self._thread = self._threads.thread
        self._turn = self._threads.turn
        self._window = self._threads.window
        self.couplings: list[schema.Coupling] = []
        self._coupling = self.couplings.append

    def store(self, lines: Iterator[schema.Line]) -> None:
        """Each type of line has the method of its name."""
        for line in lines:
            if not isinstance(line, schema.Header | schema.End):
                getattr(self, f"_{line.type}")(line)
        self._threads.finish()
        tx = self._tx
        if self._header.field_at and tx.row.evolved is None:
            keys, field, mask = np.array(self._field).reshape(-1, 3).T
            fields.write(
                tx.db,
                tx.key,
                fields.StoredField(_time(self._header.field_at), keys.astype(np.int64), field, mask),
            )
        if not tx.row.reflected:
            spaces.change(tx.db, tx.key, reflected=self._keys.get(self._header.reflected_until, 0))

    def _memory(self, line: schema.Memory) -> None:
        self._threads.memory(line)
        if line.field and line.id in self._keys:
            self._field.append((self._keys[line.id], *line.field))

    def _link(self, line: schema.LinkLine) -> None:
        source = self._keys.get(line.source)
        target = self._keys.get(line.target)
        if not (source and target):
            return
        if line.kind not in ("superseded_by", "merged_into"):
            kind = LinkKind(line.kind)
            if source not in links.sources(self._db, [target], kind):
                links.add(self._db, [LinkRow(source, target, kind)])
        elif not records.leads_to(self._db, target, source):  # a circle of successors would never end
            records.change(
                self._db, self._tx.row, [source], successor=target, superseded=line.kind == "superseded_by"
            )

    def _use(self, line: schema.Use) -> None:
        key = self._keys.get(line.memory)
        at = _time(line.at)
        if key and (key, at) not in self._uses and at > (self._tx.row.evolved or -1):
            fields.log_uses(self._db, self._tx.key, [key], at)

    def _mark(self, line: schema.StatementMark) -> None:
        key = self._keys.get(line.memory)
        if key and (key, line.place) not in self._marks:
            kept_until = _time(line.kept_until) if line.kept_until else None
            mark = statements.Mark(key, line.place, line.pinned, line.dismissed, kept_until)
            statements.set_mark(self._db, self._tx.row, mark)

    def _block(self, line: schema.Block) -> None:
        if line.name not in blocks.read(self._db, self._tx.key):
            blocks.write(self._db, self._tx.key, line.name, line.text)

    def _imported(self, line: schema.Imported) -> None:
        imported.add(self._db, self._tx.key, list(map(bytes.fromhex, line.digests)))

    def _repair(self, line: schema.Repair) -> None:
        if (_time(line.at), line.question) in self._repairs:
            return
        row = RepairRow(
            at=_time(line.at),
            question=line.question,
            topic=line.topic,
            wording=json.dumps(line.wording),
            note=line.note,
            passed=line.passed,
            guess=line.guess,
            origin=self._keys.get(line.origin),
            horizon=self._keys.get(line.horizon, 0),
            vector=None,
            undone=line.undone,
        )
        made = [
            RepairLink(
                self._keys[each.memory],
                each.revision,
                repairs.Action(each.action),
                each.weight,
                each.start,
                each.stop,
            )
            for each in line.links
            if each.memory in self._keys
        ]
        repairs.add(self._db, self._tx.row, row, made)

    def _case(self, line: schema.StoredCase) -> None:
        case = self._redacted_case(json.dumps(line.case))
        cases.add(self._db, self._tx.key, case, self._keys.get(line.asked), self._keys.get(line.reply))

    def _candidate(self, line: schema.Candidate) -> None:
        if ledger.latest(self._db, self._tx.key, id=line.id):
            return
        plan = None
        if line.plan:
            redacted = [self._redacted_case(text).to_json() for text in line.plan.cases]
            plan = to_json(line.plan.model_dump() | {"cases": redacted, "without": []})
        results = line.model_dump(include={"status", "weight", "gain", "chance", "calls", "reason"})
        row = ledger.add(
            self._db,
            self._tx.key,
            line.id,
            line.text,
            line.kind,
            _time(line.at),
            trials=to_json(line.trials),
            plan=plan,
            **results,
        )
        ledger.add_sources(self._db, row.key, [self._keys[id] for id in line.sources if id in self._keys])

    def _adjustment(self, line: schema.Adjustment) -> None:
        key = self._keys.get(line.memory)
        at = _time(line.at)
        if key and (at, key) not in self._adjustments:
            action = adjustments.Action(line.action)
            other = self._keys.get(line.other)
            adjustments.add(
                self._db,
                self._tx.key,
                key,
                action,
                at=at,
                factor=line.factor,
                other=other,
                undone=line.undone,
            )

    def _redacted_case(self, text: str) -> Case:
        return casebook.checked(self._space, Case.from_json(text), refusing=False)


def _time(moment: datetime) -> int:
    return checks.moment(moment, "a time", UTC)
