"""Adding and changing memories, a transaction a call."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from fieldmem_core.conversation.log import text_mark
from fieldmem_core.errors import InputError, NotFoundError
from fieldmem_core.memories import draft as drafts
from fieldmem_core.memories import provenance as derived
from fieldmem_core.memories.draft import Draft
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import records, spaces, turns
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.records import Record


def add(engine: Engine, space: str, item: Mapping[str, Any]) -> Record:
    item = engine.redact.item(item)
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        draft = drafts.draft(item, engine.now(row), engine.zone(row))
        stored = insert(db, row, [draft], may_exist=item["id"] is not None)
    return records.to_record(_settled(engine, space, row, stored)[0], space)


def add_many(engine: Engine, space: str, items: Iterable[Mapping[str, Any]]) -> list[Record]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"add_many takes a list of mappings, not {type(items).__name__}.")
    batch = list(islice(items, checks.MAX_BATCH + 1))
    if len(batch) > checks.MAX_BATCH:
        raise InputError(f"add_many takes at most {checks.MAX_BATCH:,} memories at once; split the batch.")
    # Analysed before the transaction, so that other writers do not wait for it.
    now, zone = engine.clock_of(space)
    made = []
    for number, item in enumerate(batch):
        try:
            made.append(drafts.draft(engine.redact.item(item), now, zone))
        except InputError as error:
            raise InputError(f"Item {number}: {error} Nothing was added.") from None
    return [records.to_record(stored, space) for stored in add_drafts(engine, space, made)]


def add_drafts(engine: Engine, space: str, made: Sequence[Draft]) -> list[Mapping[str, Any]]:
    if not made:
        return []
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        stored = insert(db, row, made)
    return _settled(engine, space, row, stored)


def _settled(
    engine: Engine, name: str, space: SpaceRow, stored: list[Mapping[str, Any]]
) -> list[Mapping[str, Any]]:
    """The rows as they stand once an LLM has rated them and the capacity is kept to."""
    upkeep.after_write(engine, name, space, [row["id"] for row in stored if row.get("rated") is False])
    if engine.settings.importance != "llm" and not (space.capacity or engine.settings.capacity):
        return stored
    with engine.database.read() as db:
        current = records.by_id(db, space.key, [row["id"] for row in stored])
    return [records.as_mapping(current[row["id"]]) if row["id"] in current else row for row in stored]


def insert(
    db: Connection, space: SpaceRow, made: Sequence[Draft], may_exist: bool = True
) -> list[Mapping[str, Any]]:
    """Store the drafts that are new. Returns the stored row of each draft."""
    existing = records.by_id(db, space.key, [draft["id"] for draft in made]) if may_exist else {}
    rows: dict[str, Mapping[str, Any]] = {id: records.as_mapping(row) for id, row in existing.items()}
    new = []
    for draft in made:
        if rows.setdefault(draft["id"], draft) is draft:
            new.append(draft)
        elif rows[draft["id"]]["text"] != draft["text"]:
            raise id_taken(draft["id"])
    keys = records.add(db, space, new)
    for draft in new:
        for id in draft["supersedes"]:
            old, key = records.merge_target(db, require(db, space, id)), keys[draft["id"]]
            if (old.at, old.key) >= (draft["at"], key):
                raise InputError(
                    f"A memory can only supersede an earlier one, which {id!r} is not. Nothing was added."
                )
            derived.supersede(db, space, old, key, draft["id"])
    return [rows[draft["id"]] for draft in made]


def id_taken(id: str) -> InputError:
    return InputError(f"The id {id!r} already has another text. Use update to change it. Nothing was added.")


def update(
    engine: Engine, space: str, id: str, text: str | None, metadata: object, ttl: object, verified: object
) -> Record:
    if text is None and metadata is None and ttl is None and verified is None:
        raise InputError("update needs text, metadata, ttl or verified.")
    text = None if text is None else engine.redact(checks.text(text))
    metadata = None if metadata is None else engine.redact(checks.metadata(metadata))
    with engine.database.write() as db:
        row = spaces.advance(db, space)
        old, now = require(db, row, id), engine.now(row)
        if old.detail and text not in (None, old.text):
            raise InputError(f"{id!r} is an episode or a skill, whose text is fixed. Archive or forget it.")
        new = drafts.content(
            records.as_mapping(old),
            old.text if text is None else checks.text(text),
            json.loads(old.metadata) if metadata is None else checks.metadata(metadata),
            engine.zone(row),
        )
        if (new["text"], new["metadata"]) != (old.text, old.metadata):
            records.revise(db, row, old, now, **new)
        if new["text"] != old.text:
            turns.note_revision(db, old.key, text_mark(engine, old.role, new["text"]))
            turns.drop_summaries(db, [old.key])
            derived.drop_reflections(db, row, [old.key])
        if ttl is not None:
            records.change(db, row, [old.key], expires=drafts.expiry(now, ttl), pinned=False)
            derived.drop_reflections(db, row, [old.key])
        if verified is not None:
            records.change(db, row, [old.key], verified=checks.flag(verified, "verified"))
        updated = require(db, row, id)
    engine.written()
    return records.to_record(records.as_mapping(updated), space)


def set_archived(engine: Engine, space: str, id: str, archived: bool) -> None:
    with engine.database.write() as db:
        row = spaces.advance(db, space)
        key = require(db, row, id).key
        records.change(db, row, [key], archived=records.ASKED if archived else None)
        turns.drop_summaries(db, [key])
        if archived:
            derived.drop_reflections(db, row, [key])


def set_pinned(engine: Engine, space: str, id: str, pinned: bool) -> None:
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        old = require(db, row, id)
        back = {"expires": None, "archived": old.archived if old.archived == records.ASKED else None}
        records.change(db, row, [old.key], pinned=pinned, **(back if pinned else {}))


def require(db: Connection, space: SpaceRow | None, id: str) -> records.Row:
    if found := records.find(db, space, id):
        return found
    raise NotFoundError(f"There is no memory with the id {id!r} in this space.")
