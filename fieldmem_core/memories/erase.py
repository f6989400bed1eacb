"""Deleting memories, with what was derived from them and what quotes them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from fieldmem_core.memories import draft as drafts
from fieldmem_core.memories import provenance as derived
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import (
    blocks,
    cases,
    couplings,
    experience,
    ledger,
    outbox,
    records,
    repairs,
    spaces,
    turns,
)
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.text.quotes import Quotes
from fieldmem_core.values.cases import Case
from fieldmem_core.values.records import Record


def forget(engine: Engine, space: str, id: str, cascade: bool) -> int:
    removed = 0
    with engine.database.write() as db:
        row = spaces.find(db, space)
        if found := records.find(db, row, id):
            removed = _remove(db, spaces.advance(db, space), records.merge_target(db, found).key, cascade)
        elif row:
            removed = _remove_other(db, row, id)
    return _finish(engine, removed)


def replace(engine: Engine, space: str, item: Mapping[str, Any]) -> Record:
    item = engine.redact.item(item)
    with engine.database.write() as db:
        row = spaces.advance(db, space)
        if found := records.find(db, row, item["id"]):
            _remove(db, row, found.key, cascade=False)
        draft = drafts.draft(
            {**item, "private": bool(found and found.private)}, engine.now(row), engine.zone(row)
        )
        records.add(db, row, [draft])
    upkeep.after_write(engine, space, row, [draft["id"]])
    return records.to_record(draft, space)


def erase(engine: Engine, space: str) -> int:
    keys = []
    with engine.database.write() as db:
        if row := spaces.find(db, space):
            keys = records.all_keys(db, row.key)
            if readers := _readers(db, row):
                quotes = _quotes(db, keys)
                for reader in readers:
                    _purge(db, reader, [], quotes)
            derived.remove(db, row, list(records.descendants(db, keys, [records.SEEN]) - set(keys)))
            ledger.remove_made_from(db, keys)
            outbox.withdraw(db, row.key, keys)
            turns.withdraw_tool_turns(db, row.key)
            spaces.remove(db, row.key)
    engine.cache.drop(space)
    return _finish(engine, len(keys))


def _remove(db: Connection, space: SpaceRow, key: int, cascade: bool) -> int:
    kinds = [records.SEEN, records.COPY, *([records.FED] if cascade else [])]
    keys = list({key} | records.descendants(db, [key], kinds))
    quotes = _quotes(db, keys)
    for reader in _readers(db, space) if quotes else ():
        _purge(db, reader, [], quotes)
    return _purge(db, space, keys, quotes)


def _quotes(db: Connection, keys: Sequence[int]) -> Quotes:
    told = [row for row in records.by_key(db, keys).values() if not row.detail]
    return Quotes([*(row.text for row in told), *records.past_texts(db, [row.key for row in told])])


def _readers(db: Connection, space: SpaceRow) -> list[SpaceRow]:
    """The spaces that this one flows into, whose agents may have quoted it."""
    return [spaces.advance_key(db, key) for key in couplings.targets(db, space.key)]


def _purge(db: Connection, space: SpaceRow, keys: list[int], quotes: Quotes) -> int:
    episodes = experience.standing(db, space.key, "episodic", 0, deep=True) if quotes else []
    if quoting := [row.key for row in episodes if quotes.found_in(row.detail)]:
        keys = list({*keys, *quoting} | records.descendants(db, quoting, [records.SEEN]))
    turns.drop_summaries(db, keys)
    turns.drop_from_windows(db, keys)
    _remove_quoting(db, space, keys, quotes)
    derived.remove(db, space, keys)
    return len(keys)


def _remove_quoting(db: Connection, space: SpaceRow, keys: Sequence[int], quotes: Quotes) -> None:
    if log := repairs.latest(db, space.key, None):
        repairs.remove(
            db, space, [r.key for r in log if r.origin in keys or quotes.found_in(r.question, r.note)]
        )
    if quotes:
        for name, text in blocks.read(db, space.key).items():
            lines = (line for line in text.split("\n") if not quotes.found_in(line))
            blocks.write(db, space.key, name, "" if quotes.found_in(kept := "\n".join(lines)) else kept)
        for state in turns.waiting(db, space.key):
            if quotes.found_in(state.waiting):
                turns.set_state(db, state.thread, waiting=None)
        # One that has left its window cannot be searched, and a resend would bring it back.
        turns.withdraw_tool_turns(db, space.key, unless_shown=True)
        payloads = turns.unspoken_payloads(db, space.key)
        turns.withdraw(db, [row.turn for row in payloads if quotes.found_in(row.payload)])
        cases.remove(db, [row.key for row in cases.latest(db, space.key, None) if quotes.found_in(row.data)])
        entries = ledger.select_rows(db, space.key)
        ledger.remove(db, [row.key for row in entries if quotes.found_in(row.text, row.trials, row.plan)])


def _remove_other(db: Connection, space: SpaceRow, id: str) -> int:
    """A stored case, which also leaves the candidates that wait for it, an entry of the ledger, or a
    question that has no reply yet."""
    asked = [s for s in turns.waiting(db, space.key) if id in (m.get("id") for m in json.loads(s.waiting))]
    for state in asked:
        turns.set_state(db, state.thread, waiting=None)
    stored = [row.key for row in cases.by_id(db, space.key, [id]).values()]
    entries = [row.key for row in ledger.select_rows(db, space.key, id=id)]
    cases.remove(db, stored)
    ledger.remove(db, entries)
    for row in ledger.select_rows(db, space.key, status=ledger.PENDING) if stored else ():
        plan = json.loads(row.plan)
        plan["cases"] = [text for text in plan["cases"] if Case.from_json(text).id != id]
        trials = [trial for trial in json.loads(row.trials) if trial["case"] != id]
        ledger.change_pending(db, row.key, plan=ledger.encoded(plan), trials=ledger.encoded(trials))
    return len(stored) + len(entries) + len(asked)


def _finish(engine: Engine, removed: int) -> int:
    if removed:
        engine.written()
    # Also when nothing was found: this may be the retry of a call that could not scrub.
    engine.database.scrub()
    return removed
