"""Deleting memories, with what was derived from them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from fieldmem_core.index.engine import Engine
from fieldmem_core.messages import Message
from fieldmem_core.records import Record
from fieldmem_core.store import cases, experience, ledger, outbox, records, repairs, spaces, turns
from fieldmem_core.text.chunks import chunks
from fieldmem_core.text.terms import words
from fieldmem_core.workflows import derived, drafts, upkeep
from fieldmem_core.workflows.turn_log import decode

_QUOTES = 8  # chunks of a long text to look for in tool calls and results
_LEAST_QUOTE = 7  # characters


def forget(engine: Engine, space: str, id: str, cascade: bool) -> int:
    keys: list[int] = []
    with engine.database.write() as db:
        if found := records.find(db, spaces.find(db, space), id):
            keys = _remove(db, spaces.advance(db, space), records.kept_twin(db, found).key, cascade)
        elif row := spaces.find(db, space):  # a case, or a candidate that was not admitted
            keys = [each.key for each in cases.by_id(db, row.key, [id]).values()]
            cases.remove(db, keys)
            ledger.remove(db, entries := [each.key for each in ledger.select_rows(db, row.key, id=id)])
            keys += entries
    return _finish(engine, len(keys))


def replace(engine: Engine, space: str, item: Mapping[str, Any]) -> Record:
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


def _remove(db: Connection, space: spaces.SpaceRow, key: int, cascade: bool) -> list[int]:
    kinds = [records.SEEN, records.COPY, *([records.FED] if cascade else [])]
    keys = list({key} | records.descendants(db, [key], kinds))
    rows = records.by_key(db, keys).values()
    quotes = [quote for row in rows if not row.detail for quote in _quotes(row.text)]
    if quoting := _quoting_episodes(db, space, quotes):
        keys = list({*keys, *quoting} | records.descendants(db, quoting, [records.SEEN]))
    turns.drop_summaries(db, keys)
    turns.drop_from_windows(db, keys)
    if log := repairs.latest(db, space.key, None):
        said = {row.key: _plain(f"{row.question} {row.note}") for row in log}
        quoting = [row.key for row in log if row.origin in keys or any(q in said[row.key] for q in quotes)]
        repairs.remove(db, space, quoting)
    if payloads := turns.tool_payloads(db, space.key):
        texts = {row.turn: _plain(_all_text(decode(json.loads(row.payload)))) for row in payloads}
        turns.withdraw(db, [turn for turn, text in texts.items() if any(quote in text for quote in quotes)])
    _drop_quoting_evidence(db, space, quotes)
    derived.remove(db, space, keys)
    return keys


def _drop_quoting_evidence(db: Connection, space: spaces.SpaceRow, quotes: list[str]) -> None:
    def quoting(*texts: str | None) -> bool:
        plain = _plain(" ".join(text or "" for text in texts))
        return any(quote in plain for quote in quotes)

    def unpacked(encoded: str | None) -> str:
        return re.sub(r"\\+[nrt]", " ", encoded or "")

    cases.remove(db, [row.key for row in cases.latest(db, space.key, None) if quoting(unpacked(row.data))])
    entries = ledger.select_rows(db, space.key)
    ledger.remove(
        db, [r.key for r in entries if quoting(r.text, r.reason, unpacked(r.trials), unpacked(r.plan))]
    )


def _quoting_episodes(db: Connection, space: spaces.SpaceRow, quotes: list[str]) -> list[int]:
    rows = experience.standing(db, space.key, "episodic", 0, deep=True)
    texts = {row.key: _plain(row.text.replace("\\n", " ")) for row in rows}
    return [key for key, text in texts.items() if any(quote in text for quote in quotes)]


def _quotes(text: str) -> list[str]:
    """What gives a text away in a tool call or result. "ok" would be found anywhere, and tells nothing."""
    return [
        quote for chunk in chunks(text)[:_QUOTES] if len((quote := _plain(chunk)).strip()) >= _LEAST_QUOTE
    ]


def _all_text(message: Message) -> str:
    return " ".join((message.content, *(call.arguments.replace("\\n", " ") for call in message.tool_calls)))


def _plain(text: str) -> str:
    return f" {' '.join(words(text.replace('&lt;', '<')))} "


def erase(engine: Engine, space: str) -> int:
    keys = []
    with engine.database.write() as db:
        if row := spaces.find(db, space):
            keys = records.all_keys(db, row.key)
            derived.remove(db, row, list(records.descendants(db, keys, [records.SEEN]) - set(keys)))
            ledger.remove_made_from(db, keys)
            outbox.withdraw(db, row.key, keys)
            turns.withdraw_tool_turns(db, row.key)
            spaces.remove(db, row.key)
    engine.cache.drop(space)
    return _finish(engine, len(keys))


def _finish(engine: Engine, removed: int) -> int:
    if removed:
        engine.written()
    # Also when nothing was found: this may be the retry of a call that could not scrub.
    engine.database.scrub()
    return removed
