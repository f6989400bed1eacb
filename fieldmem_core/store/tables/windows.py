"""Rows of windows: the conversation that each thread now holds, its summary, and its unanswered turn."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from fieldmem_core.store.schema import records, turns, window_turns, windows
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables.turns import COLUMNS, TurnRow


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
_STATES = select(windows.c.thread, windows.c.summary, windows.c.waiting)
_STATE = Precompiled(_STATES.where(windows.c.thread == _THREAD))
_JOINED = window_turns.join(turns).outerjoin(records)
_ENTRIES = select(*COLUMNS, _w.payload).select_from(_JOINED).where(_w.thread == _THREAD).order_by(_w.key)
_UNFOLDED = _ENTRIES.where(_w.folded == False)  # noqa: E712
_SHOW = Precompiled(insert(window_turns).values({c.name: bindparam(c.name) for c in _w if c.name != "key"}))


def state(db: Connection, thread: bytes) -> WindowRow:
    """An empty one for a thread that was never written."""
    rows = _STATE.rows(db, of_thread=thread)
    return WindowRow(*rows[0]) if rows else WindowRow(thread)


def open_window(db: Connection, thread: bytes, space: int) -> WindowRow:
    if rows := _STATE.rows(db, of_thread=thread):
        return WindowRow(*rows[0])
    db.execute(insert(windows).values(thread=thread, space=space))
    return WindowRow(thread)


def with_waiting(db: Connection, space: int) -> list[WindowRow]:
    query = _STATES.where(windows.c.space == space, windows.c.waiting.is_not(None))
    return [WindowRow(*row) for row in db.execute(query)]


def set_waiting(db: Connection, thread: bytes, waiting: str | None) -> None:
    db.execute(update(windows).where(windows.c.thread == thread).values(waiting=waiting))


def entries(db: Connection, thread: bytes, *, folded_too: bool = False) -> list[Entry]:
    rows = db.execute(_ENTRIES if folded_too else _UNFOLDED, {"of_thread": thread}).all()
    return [Entry(TurnRow._make(row[:-1]), row.place, row.payload) for row in rows]


def holds_private(db: Connection, thread: bytes) -> bool:
    """Whether any message of the conversation is private, folded or not."""
    query = select(_w.key).select_from(_JOINED).where(_w.thread == thread, records.c.private).limit(1)
    return db.execute(query).first() is not None


def append(db: Connection, thread: bytes, payloads: Mapping[int, str]) -> None:
    """Show turns, given by key, at the end of the window."""
    rows = [
        {"thread": thread, "turn": key, "folded": False, "payload": text} for key, text in payloads.items()
    ]
    _SHOW.for_each(db, rows)


def cut(db: Connection, thread: bytes, after: int) -> None:
    """Remove the turns after a place in the window."""
    later = (_w.thread == thread) & (_w.key > after)
    if db.scalar(select(exists().where(later, _w.folded))):
        _unfold(db, [thread])
    db.execute(delete(window_turns).where(later))


def fold(db: Connection, thread: bytes, places: Sequence[int], summary: str) -> None:
    """Let the summary stand for the turns at these places."""
    for part in batches(places):
        db.execute(update(window_turns).where(_w.key.in_(part)).values(folded=True))
    _set_summary(db, thread, summary)


def drop_summaries(db: Connection, keys: Sequence[int]) -> None:
    """Discard the summaries that these records went into. Their other turns will be folded again."""
    for part in batches(keys):
        holders = select(_w.thread).join(turns).where(_t.record.in_(part), _w.folded).distinct()
        _unfold(db, db.scalars(holders).all())


def drop_records(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(window_turns).where(_w.turn.in_(select(_t.key).where(_t.record.in_(part)))))


def unspoken_payloads(db: Connection, space: int) -> dict[int, str]:
    """By turn, the payloads that may hold text: tool calls, their results and instructions."""
    query = (
        select(_w.turn, _w.payload).join(turns).where(_t.tool | ~_t.spoken, _w.thread.in_(_threads(space)))
    )
    return {row.turn: row.payload for row in db.execute(query)}


def withdraw(db: Connection, keys: Sequence[int]) -> None:
    """Take turns out of their windows, for good: resending does not bring them back."""
    for part in batches(keys):
        db.execute(update(turns).where(_t.key.in_(part)).values(withdrawn=True))
        db.execute(delete(window_turns).where(_w.turn.in_(part)))


def withdraw_tool_turns(db: Connection, space: int, *, unless_shown: bool = False) -> None:
    query = update(turns).where(_t.tool, ~_t.withdrawn, _t.thread.in_(_threads(space))).values(withdrawn=True)
    if unless_shown:
        query = query.where(~exists().where(_w.turn == _t.key))
    db.execute(query)


def _threads(space: int) -> Any:
    return select(windows.c.thread).where(windows.c.space == space)


def _set_summary(db: Connection, thread: bytes, summary: str | None) -> None:
    db.execute(update(windows).where(windows.c.thread == thread).values(summary=summary))


def _unfold(db: Connection, threads: Sequence[bytes]) -> None:
    for thread in threads:
        db.execute(update(window_turns).where(_w.thread == thread).values(folded=False))
        _set_summary(db, thread, None)
