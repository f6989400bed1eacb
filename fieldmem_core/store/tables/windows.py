"""Rows of windows: the conversation that each thread now holds, its summary, and its unanswered turn."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from fieldmem_core.store.schema import records, turns, window_turns, windows
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts, threads
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.store.tables.turns import COLUMNS, TurnRow, to_row


class WindowRow(NamedTuple):
    thread: bytes
    summary: str | None = None
    waiting: str | None = None
    """The messages of a turn that has no reply yet, as JSON."""


class Entry(NamedTuple):
    """A message in a window."""

    turn: TurnRow
    place: int
    payload: str
    """The message as JSON, less any text that its record holds."""


_t = turns.c
_w = window_turns.c
_THREAD: Any = bindparam("of_thread")
_STATES = select(windows.c.thread, texts.of(windows.c.summary), texts.of(windows.c.waiting))
_STATE = Precompiled(_STATES.where(windows.c.thread == _THREAD))
_JOINED = window_turns.join(turns).outerjoin(records)
_ENTRIES = (
    select(*COLUMNS, texts.of(_w.payload)).select_from(_JOINED).where(_w.thread == _THREAD).order_by(_w.key)
)
_UNFOLDED = _ENTRIES.where(_w.folded == False)  # noqa: E712
_UNCHANGED = Precompiled(
    select(_t.record).select_from(_JOINED).where(_w.thread == _THREAD, records.c.revision == 0)
)
_SHOW = Precompiled(insert(window_turns).values({c.name: bindparam(c.name) for c in _w if c.name != "key"}))


def state(db: Connection, thread: bytes) -> WindowRow:
    """An empty one for a thread that was never written."""
    rows = _STATE.rows(db, of_thread=thread)
    return _to_row(*rows[0]) if rows else WindowRow(thread)


def is_open(db: Connection, thread: bytes) -> bool:
    return bool(_STATE.rows(db, of_thread=thread))


def open_window(db: Connection, thread: bytes, space: SpaceRow) -> WindowRow:
    if rows := _STATE.rows(db, of_thread=thread):
        return _to_row(*rows[0])
    db.execute(insert(windows).values(thread=thread, space=space.key))
    threads.register(db, space.name, thread)
    return WindowRow(thread)


def of_space(db: Connection, space: int) -> list[WindowRow]:
    return [_to_row(*row) for row in db.execute(_STATES.where(windows.c.space == space))]


def set_waiting(db: Connection, thread: bytes, waiting: str | None) -> None:
    db.execute(
        update(windows)
        .where(windows.c.thread == thread)
        .values(waiting=texts.put(db, waiting) if waiting else None)
    )


def entries(db: Connection, thread: bytes, *, folded_too: bool = False) -> list[Entry]:
    rows = db.execute(_ENTRIES if folded_too else _UNFOLDED, {"of_thread": thread}).all()
    return [Entry(turn, turn.place or 0, turn.payload or "") for turn in map(to_row, rows)]


def holds_private(db: Connection, thread: bytes) -> bool:
    """Whether any message of the conversation is private, folded or not."""
    query = select(_w.key).select_from(_JOINED).where(_w.thread == thread, records.c.private).limit(1)
    return db.execute(query).first() is not None


def size(db: Connection, thread: bytes) -> int:
    """How many messages the conversation has, folded or not."""
    return db.scalar(select(func.count()).where(_w.thread == thread)) or 0


def unchanged_records(db: Connection, thread: bytes) -> list[int]:
    """Those of the conversation that still say what was sent."""
    return [key for (key,) in _UNCHANGED.rows(db, of_thread=thread)]


def any_folded(db: Connection, keys: Sequence[int]) -> bool:
    """Whether a summary stands for any of these turns."""
    return any(db.scalar(select(exists().where(_w.turn.in_(part), _w.folded))) for part in batches(keys))


def append(db: Connection, thread: bytes, payloads: Mapping[int, str]) -> None:
    """Show turns, given by key, at the end of the window."""
    keys = texts.put_all(db, [texts.pack(payload) for payload in payloads.values()])
    pairs = zip(payloads, keys, strict=True)
    _SHOW.for_each(
        db, [{"thread": thread, "turn": turn, "folded": False, "payload": key} for turn, key in pairs]
    )


def cut(db: Connection, thread: bytes, after: int) -> None:
    """Remove the turns after a place in the window."""
    later = (_w.thread == thread) & (_w.key > after)
    if db.scalar(select(exists().where(later, _w.folded))):
        unfold(db, [thread])
    db.execute(delete(window_turns).where(later))


def fold(db: Connection, thread: bytes, places: Sequence[int], summary: str) -> None:
    """Let the summary stand for the turns at these places."""
    for part in batches(places):
        db.execute(update(window_turns).where(_w.key.in_(part)).values(folded=True))
    set_summary(db, thread, summary)


def drop_summaries(db: Connection, keys: Sequence[int]) -> None:
    """Discard the summaries that these records went into. Their other turns will be folded again."""
    for part in batches(keys):
        holders = select(_w.thread).join(turns).where(_t.record.in_(part), _w.folded).distinct()
        unfold(db, db.scalars(holders).all())


def drop_records(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(window_turns).where(_w.turn.in_(select(_t.key).where(_t.record.in_(part)))))


def payloads(db: Connection, space: int) -> dict[int, str]:
    """Those of all the space's windows, by turn."""
    query = select(_w.turn, texts.of(_w.payload)).where(_w.thread.in_(_threads(space)))
    return {turn: texts.unpack(body, 1)[0] for turn, body in db.execute(query)}


def cut_payload(db: Connection, turn: int, payload: str) -> None:
    """Keep this in place of a payload that held a quote."""
    db.execute(update(turns).where(_t.key == turn).values(cut=True))
    for place in db.scalars(select(_w.key).where(_w.turn == turn)).all():
        db.execute(update(window_turns).where(_w.key == place).values(payload=texts.put(db, payload)))


def remove(db: Connection, thread: bytes) -> None:
    """Delete a window for good: resending its tool calls and results does not bring them back."""
    db.execute(update(turns).where(_t.thread == thread, _t.tool).values(withdrawn=True))
    db.execute(delete(windows).where(windows.c.thread == thread))


def withdraw(db: Connection, keys: Sequence[int]) -> None:
    """Take turns out of their windows for good: a resend does not bring them back."""
    take_out(db, keys)
    for part in batches(keys):
        db.execute(update(turns).where(_t.key.in_(part)).values(withdrawn=True))


def take_out(db: Connection, keys: Sequence[int]) -> None:
    """Remove turns from their windows, and discard any summary that they went into."""
    for part in batches(keys):
        unfold(db, db.scalars(select(_w.thread).where(_w.turn.in_(part), _w.folded).distinct()).all())
        db.execute(delete(window_turns).where(_w.turn.in_(part)))


def withdraw_tool_turns(db: Connection, space: int) -> None:
    db.execute(update(turns).where(_t.tool, _t.thread.in_(_threads(space))).values(withdrawn=True))


def tool_turns_not_shown(db: Connection, space: int) -> list[int]:
    is_shown = exists().where(_w.turn == _t.key)
    return list(
        db.scalars(select(_t.key).where(_t.tool, ~_t.withdrawn, _t.thread.in_(_threads(space)), ~is_shown))
    )


def _to_row(thread: bytes, summary: bytes | None, waiting: bytes | None) -> WindowRow:
    return WindowRow(thread, texts.first(summary), texts.first(waiting))


def _threads(space: int) -> Any:
    return select(windows.c.thread).where(windows.c.space == space)


def set_summary(db: Connection, thread: bytes, summary: str | None) -> None:
    db.execute(
        update(windows)
        .where(windows.c.thread == thread)
        .values(summary=texts.put(db, summary) if summary else None)
    )


def unfold(db: Connection, of_threads: Sequence[bytes]) -> None:
    """Discard their summaries. Their turns will be folded again."""
    for thread in of_threads:
        db.execute(update(window_turns).where(_w.thread == thread).values(folded=False))
        set_summary(db, thread, None)
