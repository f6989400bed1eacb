"""Rows of threads: the messages that each has seen, and its window."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, literal, select, update

from fieldmem_core.store.schema import records, revised_marks, turns, window_turns, windows
from fieldmem_core.store.sql.database import batches

Row = Any

_t, _w = turns.c, window_turns.c
_THREAD: Any = bindparam("of_thread")
_MARKS: Any = bindparam("marks", expanding=True)
_RECORD = (records.c.text, records.c.revision, records.c.archived)
_SEEN = (
    select(turns, *_RECORD, _w.key.label("place"), _w.folded)
    .select_from(turns)
    .outerjoin(records)
    .outerjoin(window_turns)
)
_BY_ID_MARK = _SEEN.where(_t.id_mark.in_(_MARKS))
_BY_MARK = _SEEN.add_columns(_t.mark.label("matched")).where(_t.thread == _THREAD, _t.mark.in_(_MARKS))
_BY_REVISED_MARK = (
    _SEEN.add_columns(revised_marks.c.mark.label("matched"))
    .join(revised_marks, revised_marks.c.turn == _t.key)
    .where(revised_marks.c.mark.in_(_MARKS))
)
_FOLLOWING = (
    _SEEN.where(_t.thread == _THREAD, _t.key > bindparam("after")).order_by(_t.key).limit(bindparam("limit"))
)
_ENDS = select(
    *(select(end(_t.key)).where(_t.thread == _THREAD).scalar_subquery() for end in (func.min, func.max))
)
_IN_WINDOW = (
    select(window_turns, _t.spoken, _t.withdrawn, _t.record, *_RECORD)
    .select_from(window_turns)
    .join(turns)
    .outerjoin(records)
    .where(_w.thread == _THREAD)
    .order_by(_w.key)
)
_UNFOLDED = _IN_WINDOW.where(_w.folded == False)  # noqa: E712
_STATE = select(windows).where(windows.c.thread == _THREAD)
_LOG = insert(turns).returning(_t.key)
_SHOW = insert(window_turns)


def by_id_mark(db: Connection, marks: Sequence[bytes]) -> list[Row]:
    return [row for part in batches(marks) for row in db.execute(_BY_ID_MARK, {"marks": part}).all()]


def by_mark(db: Connection, thread: bytes, marks: Collection[bytes]) -> list[Row]:
    """The thread's messages that have any of these marks, in order."""
    found = {
        row.key: row
        for query in (_BY_REVISED_MARK, _BY_MARK)
        for part in batches(list(marks))
        for row in db.execute(query, {"of_thread": thread, "marks": part}).all()
        if row.thread == thread
    }
    return [found[key] for key in sorted(found)]


def following(db: Connection, thread: bytes, after: int, limit: int) -> Sequence[Row]:
    return db.execute(_FOLLOWING, {"of_thread": thread, "after": after, "limit": limit}).all()


def ends(db: Connection, thread: bytes) -> Sequence[int | None]:
    return db.execute(_ENDS, {"of_thread": thread}).one()


def last_exchange(db: Connection, thread: bytes) -> list[int]:
    """The records of the last question and of the replies to it; nothing if the question is gone."""
    spoken = select(_t.record, records.c.role).outerjoin(records).where(_t.thread == thread, _t.spoken)
    said: list[int] = []
    for row in db.execute(spoken.order_by(_t.key.desc()).limit(200)).all():
        said.insert(0, row.record)
        if row.role != "assistant":  # the question, or a message that was forgotten
            return said if row.role else []
    return []


def log(db: Connection, values: Mapping[str, Any]) -> int:
    return int(db.execute(_LOG, values).scalar_one())


def note_revision(db: Connection, record: int, mark: bytes) -> None:
    holders = select(_t.key, literal(mark)).where(_t.record == record)
    db.execute(insert(revised_marks).from_select(["turn", "mark"], holders))


def state(db: Connection, thread: bytes) -> Row | None:
    return db.execute(_STATE, {"of_thread": thread}).first()


def waiting(db: Connection, space: int) -> Sequence[Row]:
    return db.execute(select(windows).where(windows.c.space == space, windows.c.waiting.is_not(None))).all()


def open_window(db: Connection, thread: bytes, space: int) -> Row:
    return (
        state(db, thread)
        or db.execute(insert(windows).values(thread=thread, space=space).returning(windows)).one()
    )


def set_state(db: Connection, thread: bytes, **values: str | None) -> None:
    db.execute(update(windows).where(windows.c.thread == thread).values(values))


def in_window(db: Connection, thread: bytes, *, folded_too: bool = False) -> Sequence[Row]:
    return db.execute(_IN_WINDOW if folded_too else _UNFOLDED, {"of_thread": thread}).all()


def show(db: Connection, thread: bytes, payloads: Mapping[int, str]) -> None:
    """Append turns, given by key, to the window."""
    rows = [
        {"thread": thread, "turn": key, "folded": False, "payload": text} for key, text in payloads.items()
    ]
    if rows:
        db.execute(_SHOW, rows)


def cut_window(db: Connection, thread: bytes, after: int) -> None:
    """Remove the turns after a place in the window."""
    later = (_w.thread == thread) & (_w.key > after)
    if db.scalar(select(exists().where(later, _w.folded))):
        _unfold(db, [thread])
    db.execute(delete(window_turns).where(later))


def fold(db: Connection, thread: bytes, places: Sequence[int], summary: str) -> None:
    for part in batches(places):
        db.execute(update(window_turns).where(_w.key.in_(part)).values(folded=True))
    set_state(db, thread, summary=summary)


def drop_summaries(db: Connection, keys: Sequence[int]) -> None:
    """Discard the summaries that these records went into. Their other turns will be folded again."""
    for part in batches(keys):
        holders = select(_w.thread).join(turns).where(_t.record.in_(part), _w.folded).distinct()
        _unfold(db, db.scalars(holders).all())


def drop_from_windows(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(window_turns).where(_w.turn.in_(select(_t.key).where(_t.record.in_(part)))))


def unspoken_payloads(db: Connection, space: int) -> Sequence[Row]:
    return db.execute(
        select(_w.turn, _w.payload).join(turns).where(_t.tool | ~_t.spoken, _w.thread.in_(_threads(space)))
    ).all()


def withdraw(db: Connection, keys: Sequence[int]) -> None:
    """Take turns out of their windows, for good: resending does not bring them back."""
    for part in batches(keys):
        db.execute(update(turns).where(_t.key.in_(part)).values(withdrawn=True))
        db.execute(delete(window_turns).where(_w.turn.in_(part)))


def withdraw_tool_turns(db: Connection, space: int, *, unless_shown: bool = False) -> None:
    query = update(turns).where(_t.tool, ~_t.withdrawn, _t.thread.in_(_threads(space))).values(withdrawn=True)
    db.execute(query.where(~exists().where(_w.turn == _t.key)) if unless_shown else query)


def _threads(space: int) -> Any:
    return select(windows.c.thread).where(windows.c.space == space)


def _unfold(db: Connection, threads: Sequence[bytes]) -> None:
    for thread in threads:
        db.execute(update(window_turns).where(_w.thread == thread).values(folded=False))
        set_state(db, thread, summary=None)
