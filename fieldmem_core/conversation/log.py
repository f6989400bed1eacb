"""What a thread has seen: recognising resent messages, and storing new ones once."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from sqlalchemy import Connection

from fieldmem_core.conversation.align import align
from fieldmem_core.errors import InputError
from fieldmem_core.memories import draft as drafts
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import records, turns
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.store.tables.turns import Row
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values.checks import MAX_TEXT
from fieldmem_core.values.messages import Message, ToolCall

log = logging.getLogger("fieldmem")


def text_mark(engine: Engine, role: str | None, text: str, *tool_ids: str | None) -> bytes:
    return engine.database.digest(role, text.strip(), *filter(None, tool_ids))


def is_spoken(message: Message) -> bool:
    """Only what user and assistant said is a memory: instructions and tool results are not."""
    return message.role in ("user", "assistant") and bool(message.content.strip())


class TurnLog:
    def __init__(self, engine: Engine, space: str, thread: str) -> None:
        self.engine, self.space, self.thread = engine, space, thread
        self.key = engine.database.digest(space, thread)

    def recognise(self, db: Connection, messages: Sequence[Message], fresh: int) -> list[Row | None]:
        """For each message, its row if it was seen before. The last `fresh` are known only by their ids."""
        marks = [self._mark(message) for message in messages]
        id_marks = [self._id_mark(message, mark) for message, mark in zip(messages, marks, strict=True)]
        rows = turns.by_id_mark(db, [mark for mark in id_marks if mark])
        by_id = {row.id_mark: row for row in sorted(rows, key=lambda row: row.thread == self.key)}
        found = [by_id.get(mark) for mark in id_marks]
        resent = marks[: max(0, len(messages) - fresh)]
        if None in found[: len(resent)]:
            known = turns.by_mark(db, self.key, set(resent))
            first_and_last = turns.ends(db, self.key)
            ends = [place for place, row in enumerate(known) if row.key in first_and_last]
            places = align([row.matched for row in known], resent, ends)
            taken = {row.key for row in found if row}
            for i, place in enumerate(places):
                if found[i] is None and place is not None and known[place].key not in taken:
                    found[i] = known[place]
        return found

    def recognise_rerun(self, db: Connection, messages: Sequence[Message], fresh: int) -> list[Row | None]:
        """Also knows fresh messages that repeat what followed the same history before, as when a reply is
        asked for anew."""
        found, start = self.recognise(db, messages, fresh), len(messages) - fresh
        if fresh and start > 0 and (last := found[start - 1]) and last.thread == self.key:
            for i, row in enumerate(turns.following(db, self.key, last.key, fresh), start):
                if row.mark != self._mark(messages[i]):
                    break
                found[i] = found[i] or row
        return found

    def store(
        self, db: Connection, space: SpaceRow, messages: Sequence[Message], seen: Sequence[Row | None]
    ) -> tuple[list[int], dict[int, int]]:
        """Log the messages not yet seen. Returns every message's turn, and the new records by position."""
        now, zone = self.engine.now(space), self.engine.zone(space)
        new = {i: m for i, m in enumerate(messages) if seen[i] is None and is_spoken(m)}
        taken = records.by_id(db, space.key, [message.id for message in new.values() if message.id])
        made, keys = {}, {}
        for i, message in new.items():
            holder = taken.get(message.id or "")
            if holder and holder.text == message.content:  # the caller has added it already
                keys[i] = holder.key
                continue
            id = None if message.id in taken else message.id
            item = {
                "text": _within_limit(message.content),
                "id": id,
                "role": message.role,
                "speaker": message.name,
            }
            made[i] = drafts.draft({**item, "thread": self.thread, "at": message.at}, now, zone)
            taken[made[i]["id"]] = None
        by_id = records.add(db, space, list(made.values()))
        added = {i: by_id[draft["id"]] for i, draft in made.items()}
        keys |= added
        logged = []
        for i, (message, row) in enumerate(zip(messages, seen, strict=True)):
            if row and row.thread == self.key:
                logged.append(row.key)
                continue
            # A row from another thread means a fork: the same record, or the same tombstone, serves both.
            mark = self._mark(message)
            values = {"thread": self.key, "mark": mark, "id_mark": self._id_mark(message, mark)}
            record = row.record if row else keys.get(i)
            kind = {"spoken": is_spoken(message), "tool": bool(message.tool_calls) or message.role == "tool"}
            fate = {"record": record, "withdrawn": bool(row and row.withdrawn)}
            logged.append(turns.log(db, values | kind | fate))
        return logged, added

    def _mark(self, message: Message) -> bytes:
        ids = (call.id for call in message.tool_calls)
        return text_mark(self.engine, message.role, message.content, message.tool_call_id, *ids)

    def _id_mark(self, message: Message, mark: bytes) -> bytes | None:
        return self.engine.database.digest(self.space, message.id, mark.hex()) if message.id else None


def as_it_stands(message: Message, row: Row | None) -> Message | None:
    """A seen message with its record's present text, or None if that was forgotten or archived."""
    if row and _is_gone(row):
        return None
    if row is None or not row.spoken:
        return message
    return message if row.text.strip() == message.content.strip() else message.alter(content=row.text)


def encode(message: Message, *, with_text: bool) -> dict[str, Any]:
    at = message.at.isoformat() if isinstance(message.at, date) else message.at
    values = asdict(
        replace(message, origin=None, steps=(), at=at, content=message.content if with_text else "")
    )
    return {name: value for name, value in values.items() if value and name != "altered"}


def decode(values: Mapping[str, Any]) -> Message:
    if "tool_calls" not in values:
        return Message(**values)
    calls = tuple(ToolCall(**call) for call in values["tool_calls"])
    return Message(**{**values, "tool_calls": calls})


def to_json(value: object) -> str:
    try:
        return json.dumps(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"A message holds something that is not JSON: {error}.") from error


def from_window(rows: Sequence[Row]) -> list[tuple[Message, Row]]:
    standing = (row for row in rows if not _is_gone(row))
    return [(decode({"content": row.text or "", **json.loads(row.payload)}), row) for row in standing]


def read_waiting(state: Row | None) -> list[Message]:
    return [decode(values) for values in json.loads((state and state.waiting) or "[]")]


def _within_limit(text: str) -> str:
    """A refusal would come again with every resend of the thread, and no later turn would be stored."""
    if len(text) <= MAX_TEXT:
        return text
    log.warning(
        "A message of %d characters is stored without its middle; the limit is %d.", len(text), MAX_TEXT
    )
    return shorten(text, MAX_TEXT - 10)


def _is_gone(row: Row) -> bool:
    return bool(row.withdrawn or (row.spoken and (row.record is None or row.archived == records.ASKED)))
