"""Episodes: a task, its steps and its outcome."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from fieldmem_core.errors import InputError
from fieldmem_core.memories import draft as drafts
from fieldmem_core.memories import provenance as derived
from fieldmem_core.memories import write as writing
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import USED, Engine
from fieldmem_core.store.tables import experience, records, spaces
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values import checks
from fieldmem_core.values.records import Episode, Record

_IMPORTANCE = 0.5
_STEPS, _CHARACTERS = 1000, 1000  # of a turn, which must never be refused for its size


def add(
    engine: Engine, space: str, parts: Mapping[str, Any], item: Mapping[str, Any], facts: object
) -> Episode:
    """`parts` are the task, steps, success and outcome; `item` has further keys of `add`."""
    detail = {
        "task": checks.text(parts["task"], "The task"),
        "steps": _steps(parts["steps"]),
        **_ending(parts["success"], parts["outcome"]),
    }
    detail, item = engine.redact(detail), engine.redact.item(item)
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        if facts is None:
            shown = records.by_key(db, engine.last_shown(space, detail["task"])).values()
            used = engine.last_shown(space, detail["task"], USED)
            grounds = [each for each in shown if each.key in used or each.private]
        else:
            grounds = [writing.require(db, row, id) for id in _own_ids(facts, space)]
        stored = _store(engine, db, row, detail, item, grounds)
        episode = _read(db, stored)
    upkeep.after_write(engine, space, row, [])
    return episode


def of_turn(
    engine: Engine,
    db: Connection,
    space: SpaceRow,
    asked: int,
    steps: Sequence[str],
    shown: Sequence[records.Row],
) -> None:
    """The episode of a turn. It goes when the message that set its task does."""
    question = records.by_key(db, [asked])[asked]
    detail = {
        "task": shorten(question.text, _CHARACTERS),
        "steps": [shorten(step, _CHARACTERS) for step in steps[:_STEPS]],
        **_ending(None, None),
    }
    item = {"at": checks.to_datetime(question.at), "private": bool(question.private)}
    records.link(db, records.SEEN, [asked], [_store(engine, db, space, detail, item, shown).key])


def _store(
    engine: Engine,
    db: Connection,
    space: SpaceRow,
    detail: Mapping[str, Any],
    item: Mapping[str, Any],
    grounds: Sequence[records.Row],
) -> records.Row:
    grounds = list({row.key: row for row in grounds if row.space == space.key and not row.detail}.values())
    fixed = {"text": text_of(detail), "layer": "episodic", "importance": _IMPORTANCE}
    draft = drafts.draft({**item, **fixed}, engine.now(space), engine.zone(space))
    draft["detail"] = json.dumps(detail, ensure_ascii=False)
    draft["private"] |= any(row.private for row in grounds)  # its steps may repeat them
    if existing := records.find(db, space, draft["id"]):
        if existing.text != draft["text"] or existing.detail is None:
            raise InputError(f"The id {draft['id']!r} already names another memory. Nothing was added.")
        return existing
    key = records.add(db, space, [draft])[draft["id"]]
    records.link(db, records.FED, [row.key for row in grounds], [key])
    return records.by_key(db, [key])[key]


def get(engine: Engine, space: str, id: str) -> Episode | None:
    with engine.database.read() as db:
        row = records.find(db, spaces.find(db, space), id)
        return _read(db, row) if row and is_episode(row) else None


def report(engine: Engine, space: str, id: str, success: object, outcome: object) -> Episode:
    with engine.database.write() as db:
        row = spaces.advance(db, space)
        if not is_episode(old := writing.require(db, row, id)):
            raise InputError(f"The memory {id!r} is not an episode.")
        end(engine, db, row, old, checks.flag(success, "success"), outcome)
        episode = _read(db, writing.require(db, row, id))
    engine.written()
    return episode


def end(
    engine: Engine, db: Connection, space: SpaceRow, old: records.Row, success: bool, outcome: object
) -> None:
    before = json.loads(old.detail)
    if outcome is None and success == before["success"]:
        return
    if (detail := before | engine.redact(_ending(success, outcome))) != before:
        content = drafts.content(
            records.as_mapping(old),
            checks.text(text_of(detail)),
            json.loads(old.metadata),
            engine.zone(space),
        )
        content["detail"] = json.dumps(detail, ensure_ascii=False)
        records.revise(db, space, old, engine.now(space), **content)
        if success != before["success"] or before["outcome"]:  # a skill's cautions may quote the outcome
            derived.drop_reflections(db, space, [old.key])


def is_episode(row: records.Row) -> bool:
    return row.layer == "episodic" and row.detail is not None


def _own_ids(given: object, space: str) -> list[str]:
    """The ids of these ids or hits, less those of other spaces."""
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    own = (each for each in items if not isinstance(each, Record) or each.space == space)
    return [checks.name(each.id if isinstance(each, Record) else each, "An id in facts") for each in own]


def _read(db: Connection, row: records.Row) -> Episode:
    return experience.to_episode(row, experience.linked(db, records.FED, [row.key])[row.key])


def _steps(given: object) -> list[str]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"steps must be a list of strings, not {type(given).__name__}.")
    steps = list(islice(given, checks.MAX_STEPS + 1))
    if not steps:
        raise InputError("An episode needs at least one step.")
    if len(steps) > checks.MAX_STEPS:
        raise InputError(f"An episode has at most {checks.MAX_STEPS:,} steps.")
    return [checks.text(step, f"Step {number}") for number, step in enumerate(steps, 1)]


def _ending(success: object, outcome: object) -> dict[str, Any]:
    return {
        "success": None if success is None else checks.flag(success, "success"),
        "outcome": None if outcome is None else checks.text(outcome, "The outcome"),
    }


def text_of(detail: Mapping[str, Any]) -> str:
    """The outcome comes before the steps, so that a shortened episode still shows it."""
    word = {True: "succeeded", False: "failed", None: "not reported"}[detail["success"]]
    ending = f"Outcome: {word}" + (f"; {detail['outcome']}" if detail["outcome"] else "")
    steps = (f"{number}. {step}" for number, step in enumerate(detail["steps"], 1))
    return "\n".join((f"Task: {detail['task']}", ending, *steps))
