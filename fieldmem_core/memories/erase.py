"""Deleting memories, with what was derived from them and what quotes them."""

import json
from collections.abc import Sequence

from fieldmem_core.memories import provenance
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import (
    blocks,
    cases,
    couplings,
    ledger,
    links,
    outbox,
    records,
    repairs,
    revisions,
    spaces,
    windows,
)
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.text.quotes import Quotes
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.cases import Case
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.records import Record


def forget(space: SpaceHandle, id: str, cascade: bool) -> int:
    with space.write(create=False, reaching=True) as tx:
        # Also when nothing is found: this may be the retry of a call that could not scrub.
        tx.after_commit(space.store.database.scrub)
        if memory := tx.find(id):
            return _remove(tx, records.merge_target(tx.db, memory).key, cascade)
        return _remove_other(tx, id)


def replace(space: SpaceHandle, id: str, item: Item) -> Record:
    with space.write(reaching=True) as tx:
        draft = make_draft(tx.redact.item(item), tx.now, tx.zone)
        old = tx.find(id)
        if old:
            _remove(tx, old.key, cascade=False)
        new = provenance.derive(tx, draft, Sources(saw_private=bool(old and old.private)))
        upkeep.after_write(tx, [new])
    return new.to_record(space.name)


def erase(space: SpaceHandle) -> int:
    with space.write(create=False, reaching=True) as tx:
        keys = records.all_keys(tx.db, tx.key)
        if readers := _readers(tx):
            quotes = _quotes(tx, keys)
            for reader in readers:
                _purge(reader, [], quotes)
        provenance.remove(tx, list(links.descendants(tx.db, keys, [LinkKind.WRITTEN_FROM]) - set(keys)))
        ledger.remove_made_from(tx.db, keys)
        outbox.withdraw(tx.db, tx.key, keys)
        windows.withdraw_tool_turns(tx.db, tx.key)
        spaces.remove(tx.db, tx.key)
    space.store.cache.drop(space.name)
    if keys:
        space.store.wake_outbox()
    space.store.database.scrub()
    return len(keys)


def _remove(tx: Transaction, key: int, cascade: bool) -> int:
    kinds = [LinkKind.WRITTEN_FROM, LinkKind.COPY]
    if cascade:
        kinds.append(LinkKind.FED)
    keys = list({key} | links.descendants(tx.db, [key], kinds))
    quotes = _quotes(tx, keys)
    if quotes:
        for reader in _readers(tx):
            _purge(reader, [], quotes)
    return _purge(tx, keys, quotes)


def _quotes(tx: Transaction, keys: Sequence[int]) -> Quotes:
    told = [row for row in tx.by_key(keys).values() if not row.detail]
    past = revisions.of_records(tx.db, [row.key for row in told])
    return Quotes(
        [*(row.text for row in told), *(old.text for versions in past.values() for old in versions)]
    )


def _readers(tx: Transaction) -> list[Transaction]:
    """The spaces that this one flows into, whose agents may have quoted it."""
    return [tx.reach(key) for key in couplings.targets(tx.db, tx.key)]


def _purge(tx: Transaction, keys: list[int], quotes: Quotes) -> int:
    episodes = records.procedures(tx.db, tx.key, "episodic") if quotes else []
    if quoting := [row.key for row in episodes if quotes.found_in(row.detail)]:
        keys = list({*keys, *quoting} | links.descendants(tx.db, quoting, [LinkKind.WRITTEN_FROM]))
    windows.drop_summaries(tx.db, keys)
    windows.drop_records(tx.db, keys)
    _remove_quoting(tx, keys, quotes)
    provenance.remove(tx, keys)
    return len(keys)


def _remove_quoting(tx: Transaction, keys: Sequence[int], quotes: Quotes) -> None:
    db = tx.db
    if log := repairs.latest(db, tx.key):
        repairs.remove(
            db, tx.row, [r.key for r in log if r.origin in keys or quotes.found_in(r.question, r.note)]
        )
    if not quotes:
        return
    for name, text in blocks.read(db, tx.key).items():
        kept = "\n".join(line for line in text.split("\n") if not quotes.found_in(line))
        blocks.write(db, tx.key, name, "" if quotes.found_in(kept) else kept)
    for state in windows.with_waiting(db, tx.key):
        if quotes.found_in(state.waiting):
            windows.set_waiting(db, state.thread, None)
    # One that has left its window cannot be searched, and a resend would bring it back.
    windows.withdraw_tool_turns(db, tx.key, unless_shown=True)
    payloads = windows.unspoken_payloads(db, tx.key)
    windows.withdraw(db, [turn for turn, payload in payloads.items() if quotes.found_in(payload)])
    cases.remove(db, [row.key for row in cases.latest(db, tx.key) if quotes.found_in(row.data)])
    entries = ledger.latest(db, tx.key)
    ledger.remove(db, [row.key for row in entries if quotes.found_in(row.text, row.trials, row.plan)])


def _remove_other(tx: Transaction, id: str) -> int:
    """A question that has no reply yet, an entry of the ledger, or a stored case."""
    db = tx.db
    removed = 0
    for state in windows.with_waiting(db, tx.key):
        if any(message.get("id") == id for message in json.loads(state.waiting or "[]")):
            windows.set_waiting(db, state.thread, None)
            removed += 1
    entries = [row.key for row in ledger.latest(db, tx.key, id=id)]
    ledger.remove(db, entries)
    stored = [row.key for row in cases.by_id(db, tx.key, [id]).values()]
    if stored:
        cases.remove(db, stored)
        _drop_from_plans(tx, id)
    return removed + len(entries) + len(stored)


def _drop_from_plans(tx: Transaction, case_id: str) -> None:
    """A pending candidate holds copies of the cases that it waits for."""
    for row in ledger.latest(tx.db, tx.key, status="pending"):
        plan = json.loads(row.plan or "{}")
        plan["cases"] = [text for text in plan["cases"] if Case.from_json(text).id != case_id]
        trials = [trial for trial in json.loads(row.trials) if trial["case"] != case_id]
        ledger.change_pending(tx.db, row.key, plan=to_json(plan), trials=to_json(trials))
