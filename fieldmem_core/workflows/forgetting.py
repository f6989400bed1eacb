"""Deleting memories, with what was derived from them."""

import json

from fieldmem_core.index.engine import Engine
from fieldmem_core.store import outbox, records, spaces, turns
from fieldmem_core.text.chunks import chunks

_QUOTES = 8  # chunks of a long text to look for in tool calls and results


def forget(engine: Engine, space: str, id: str, cascade: bool) -> int:
    keys: set[int] = set()
    with engine.database.write() as db:
        if found := records.find(db, spaces.find(db, space), id):
            row = spaces.advance(db, space)
            keys = {found.key} | (records.descendants(db, [found.key], [records.FED]) if cascade else set())
            turns.drop_summaries(db, list(keys))
            for key, doomed in records.by_key(db, list(keys)).items():
                quoted = [json.dumps(chunk)[1:-1] for chunk in chunks(doomed.text)[:_QUOTES]]
                turns.drop_from_windows(db, row.key, key, quoted)
            records.remove(db, row, list(keys))
    return _finish(engine, len(keys))


def erase(engine: Engine, space: str) -> int:
    keys = []
    with engine.database.write() as db:
        if row := spaces.find(db, space):
            keys = records.all_keys(db, row.key)
            outbox.withdraw(db, row.key, keys)
            spaces.remove(db, row.key)
    engine.cache.drop(space)
    return _finish(engine, len(keys))


def _finish(engine: Engine, removed: int) -> int:
    if removed:
        engine.written()
    # Also when nothing was found: this may be the retry of a call that could not scrub.
    engine.database.scrub()
    return removed
