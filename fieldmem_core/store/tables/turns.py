"""Rows of turns: every message that a thread has seen, by its digest. A thread is named by a digest too."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, case, exists, func, insert, literal, or_, select, update

from fieldmem_core.store.schema import records, revised_marks, turns, window_turns
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import record_body, texts
from fieldmem_core.store.tables.records import HIDDEN, Archived

LOST = b"?"
"""In place of the references of a reply whose prompt cannot be made again."""
UNPROMPTED = b"."
"""The same for a reply that was stored as its turn ended, but whose prompt did not grow."""

_LONGEST_EXCHANGE = 200  # replies to one question


class TurnRow(NamedTuple):
    """A message that was seen, with what became of its record and its place in the window."""

    key: int
    thread: bytes
    digest: bytes
    id_digest: bytes | None
    spoken: bool
    """Its text was stored as a record."""
    withdrawn: bool
    tool: bool
    """It is a tool call or a result."""
    cut: bool
    """A quote was cut out of its payload, so a resent copy must not be shown as it is."""
    record: int | None
    """None if it was not spoken, or was forgotten."""
    parent: int | None
    abandoned: bool
    inserted: bytes | None
    revision: int | None
    private: bool | None
    archived: str | None
    place: int | None
    """Its key in the window, if it is there."""
    folded: bool | None
    text: str | None
    """That of its record. For a resent message, only if that has changed since."""
    payload: str | None
    """What its window keeps: the message as JSON, less any text that its record holds.

    Read only where needed.
    """

    @property
    def is_gone(self) -> bool:
        """It must not be shown again, even if the caller resends it."""
        lost_its_cut_payload = self.cut and self.place is None and (self.tool or not self.spoken)
        if self.withdrawn or lost_its_cut_payload:
            return True
        is_hidden = self.archived in HIDDEN and self.archived != Archived.ABANDONED  # a resend resumes that
        return self.spoken and (self.record is None or is_hidden)


class Node(NamedTuple):
    """A turn in its thread's tree."""

    parent: int | None
    abandoned: bool
    record: int | None


_t = turns.c
_r = records.c
_PLAIN = (
    *(_t.key, _t.thread, _t.mark, _t.id_mark, _t.spoken, _t.withdrawn, _t.tool, _t.cut, _t.record),
    *(_t.parent, _t.abandoned, _t.inserted, _r.revision, _r.private, _r.archived),
    *(window_turns.c.key.label("place"), window_turns.c.folded),
)
COLUMNS = (*_PLAIN, record_body.WHOLE.label("body"), _r.head)
"""With a payload after them, these are what `to_row` takes."""

_IN_THREAD = _t.thread == bindparam("of_thread")
_DIGESTS: Any = bindparam("digests", expanding=True)
_PAYLOAD_IF_CUT = case((_t.cut, texts.of(window_turns.c.payload)))
_BODY_IF_CHANGED = case((or_(_t.cut, _r.revision > 0), record_body.WHOLE))
_SEEN = (
    select(*_PLAIN, _BODY_IF_CHANGED, _r.head, _PAYLOAD_IF_CUT)
    .select_from(turns)
    .outerjoin(records)
    .outerjoin(window_turns)
)
_BY_ID_DIGEST = _SEEN.where(_t.id_mark.in_(_DIGESTS))
_BY_DIGEST = _SEEN.add_columns(_t.mark.label("matched")).where(_IN_THREAD, _t.mark.in_(_DIGESTS))
_BY_REVISED_DIGEST = (
    _SEEN.add_columns(revised_marks.c.mark.label("matched"))
    .join(revised_marks, revised_marks.c.turn == _t.key)
    .where(revised_marks.c.mark.in_(_DIGESTS))
)
_AFTER: Any = bindparam("after")
_later = turns.alias()
_NEXT = select(func.min(_later.c.key)).where(_later.c.thread == bindparam("of_thread"), _later.c.key > _AFTER)
_REPEATING = Precompiled(
    _SEEN.where(
        _IN_THREAD,
        _t.mark == bindparam("digest"),
        or_(_t.parent == _AFTER, _t.key == _NEXT.scalar_subquery()),
    )
)
_shown = window_turns.alias()
_places = window_turns.alias()
_LAST_PLACE = select(func.max(_places.c.key)).where(
    _places.c.thread == bindparam("of_thread"), _places.c.folded == bindparam("folded")
)
_LAST_SHOWN = Precompiled(
    _SEEN.where(
        _t.key == select(_shown.c.turn).where(_shown.c.key == _LAST_PLACE.scalar_subquery()).scalar_subquery()
    )
)
_LATEST = Precompiled(
    _SEEN.where(_IN_THREAD, ~_t.abandoned).order_by(_t.key.desc()).limit(bindparam("limit"))
)
_RECORD = Precompiled(select(_t.record).where(_t.key == bindparam("turn")))
_NOTE_SAID = Precompiled(
    update(turns).where(_t.key == bindparam("turn"), _t.inserted.is_(None)).values(inserted=bindparam("data"))
)
_CHILD = Precompiled(select(exists().where(_t.parent == bindparam("turn"))))
_SET_INSERTED = Precompiled(
    update(turns).where(_t.key == bindparam("turn")).values(inserted=bindparam("data"))
)
_ENDS = Precompiled(
    select(
        *(
            select(end(_t.key)).where(_IN_THREAD, _t.key > bindparam("after")).scalar_subquery()
            for end in (func.min, func.max)
        )
    )
)
_LOG = Precompiled(
    insert(turns).values({c.name: bindparam(c.name) for c in _t if c.name != "key"}).returning(_t.key)
)


def to_row(values: Sequence[Any]) -> TurnRow:
    *plain, body, head, payload = values
    text = None if body is None else record_body.words(body, head)[0]
    return TurnRow._make((*plain, text, texts.first(payload)))


def of_thread(db: Connection, thread: bytes) -> list[TurnRow]:
    return _typed(db.execute(_SEEN.where(_IN_THREAD).order_by(_t.key), {"of_thread": thread}))


def threads_of(db: Connection, keys: Sequence[int]) -> set[bytes]:
    """Those that have seen any of these records."""
    return {
        thread
        for part in batches(keys)
        for thread in db.scalars(select(_t.thread).where(_t.record.in_(part)))
    }


def revised_digests(db: Connection, thread: bytes) -> dict[int, list[bytes]]:
    """By turn, the digests of its later versions."""
    found: dict[int, list[bytes]] = {}
    for row in db.execute(select(revised_marks).join(turns).where(_t.thread == thread)):
        found.setdefault(row.turn, []).append(row.mark)
    return found


def add_revised_digests(db: Connection, turn: int, digests: Sequence[bytes]) -> None:
    for digest in digests:
        db.execute(insert(revised_marks).values(turn=turn, mark=digest))


def reattach(db: Connection, turn: int, record: int | None, *, withdrawn: bool) -> None:
    """A tombstone stands for a record again."""
    db.execute(update(turns).where(_t.key == turn).values(record=record, withdrawn=withdrawn))


def questions_of(db: Connection, replies: Sequence[int]) -> dict[int, int]:
    """For each of these records of replies, that of the user's message before it, if that is still there."""
    earlier = turns.alias()
    said = records.alias()
    question = (
        select(earlier.c.record)
        .outerjoin(said, said.c.key == earlier.c.record)
        .where(
            earlier.c.thread == _t.thread,
            earlier.c.key < _t.key,
            earlier.c.spoken,
            said.c.assistant.is_not(True),
        )
        .order_by(earlier.c.key.desc())
        .limit(1)
    )
    query = select(_t.record, question.scalar_subquery())
    return {
        reply: asked
        for part in batches(replies)
        for reply, asked in db.execute(query.where(_t.record.in_(part)))
        if asked
    }


def by_id_digest(db: Connection, digests: Sequence[bytes]) -> list[TurnRow]:
    """Of any thread."""
    return [row for part in batches(digests) for row in _typed(db.execute(_BY_ID_DIGEST, {"digests": part}))]


def by_digest(db: Connection, thread: bytes, digests: Collection[bytes]) -> list[tuple[TurnRow, bytes]]:
    """The thread's messages that have or had any of these digests, in order, each with that digest."""
    found = {}
    for query in (_BY_REVISED_DIGEST, _BY_DIGEST):
        for part in batches(list(digests)):
            for *values, matched in db.execute(query, {"of_thread": thread, "digests": part}).all():
                row = to_row(values)
                if row.thread == thread:
                    found[row.key] = (row, matched)
    return [found[key] for key in sorted(found)]


def repeating(db: Connection, thread: bytes, after: int, digest: bytes) -> TurnRow | None:
    """A message with this digest that has followed that turn before."""
    rows = _typed(_REPEATING.rows(db, of_thread=thread, after=after, digest=digest))
    return max(rows, key=lambda row: (row.parent == after, row.key), default=None)


def last_shown(db: Connection, thread: bytes) -> TurnRow | None:
    """The turn at the end of the thread's window."""
    return next(iter(_typed(_LAST_SHOWN.rows(db, of_thread=thread, folded=False))), None)


def latest(db: Connection, thread: bytes, limit: int) -> list[TurnRow]:
    """Of those that are not abandoned, in order."""
    return _typed(reversed(_LATEST.rows(db, of_thread=thread, limit=limit)))


def has_child(db: Connection, turn: int) -> bool:
    return bool(_CHILD.rows(db, turn=turn)[0][0])


def tree(db: Connection, thread: bytes) -> dict[int, Node]:
    query = select(_t.key, _t.parent, _t.abandoned, _t.record).where(_t.thread == thread)
    return {key: Node(*values) for key, *values in db.execute(query)}


def set_parent(db: Connection, turn: int, parent: int | None) -> None:
    db.execute(update(turns).where(_t.key == turn).values(parent=parent))


def set_abandoned(db: Connection, keys: Sequence[int], abandoned: bool) -> None:
    for part in batches(keys):
        db.execute(update(turns).where(_t.key.in_(part)).values(abandoned=abandoned))


def still_said(db: Connection, keys: Sequence[int]) -> set[int]:
    """Those of these records that some thread has not abandoned."""
    query = select(_t.record).where(~_t.abandoned)
    return {key for part in batches(keys) for key in db.scalars(query.where(_t.record.in_(part)))}


def set_inserted(db: Connection, keys: Sequence[int], data: bytes) -> None:
    _SET_INSERTED.for_each(db, [{"turn": key, "data": data} for key in keys])


def note_said(db: Connection, reply: int) -> None:
    _NOTE_SAID.for_each(db, [{"turn": reply, "data": UNPROMPTED}])


def lose_inserted(db: Connection, of_threads: Collection[bytes]) -> None:
    for part in batches(list(of_threads)):
        db.execute(update(turns).where(_t.thread.in_(part), _t.inserted.is_not(None)).values(inserted=LOST))


def ends(db: Connection, thread: bytes, after: int) -> Sequence[int | None]:
    """The keys of the first and the last of the thread's messages after a key."""
    return _ENDS.rows(db, of_thread=thread, after=after)[0]


def exchange(db: Connection, thread: bytes, until: int | None = None) -> list[int]:
    """The records of a question and of the replies to it; nothing if the question is gone.

    It is the last question, or the last up to the turn `until`.
    """
    spoken = select(_t.record, _r.assistant).outerjoin(records)
    spoken = spoken.where(
        _t.thread == thread, _t.spoken, ~_t.abandoned, *([_t.key <= until] if until else [])
    )
    said: list[int] = []
    for row in db.execute(spoken.order_by(_t.key.desc()).limit(_LONGEST_EXCHANGE)).all():
        said.insert(0, row.record)
        if not row.assistant:  # the question, or a message that was forgotten
            return said if row.record else []
    return []


def record_of(db: Connection, turn: int) -> int | None:
    return next((record for (record,) in _RECORD.rows(db, turn=turn)), None)


def of_record(db: Connection, thread: bytes, record: int) -> int | None:
    turn: int | None = db.scalar(select(func.max(_t.key)).where(_t.thread == thread, _t.record == record))
    return turn


def end_of_turn(db: Connection, thread: bytes, asked: bytes, after: int) -> int | None:
    """For `exchange`: where the replies end to the first question with this digest `after` a turn."""
    same = select(_t.key).where(_t.thread == thread, _t.mark == asked).order_by(_t.key)
    keys = db.scalars(same).all()
    question = next((key for key in keys if key > after), max(keys, default=None))
    if question is None:
        return None
    later = (
        select(func.min(_t.key))
        .select_from(turns)
        .outerjoin(records)
        .where(_t.thread == thread, _t.key > question)
    )
    following = db.scalar(later.where(_t.spoken, _r.assistant.is_not(True)))
    return following - 1 if following else ends(db, thread, 0)[1]


def log(
    db: Connection,
    thread: bytes,
    digest: bytes,
    *,
    id_digest: bytes | None = None,
    spoken: bool = True,
    tool: bool = False,
    withdrawn: bool = False,
    cut: bool = False,
    abandoned: bool = False,
    parent: int | None = None,
    record: int | None,
) -> int:
    """Note that the thread has seen a message. Returns its key."""
    rows = _LOG.rows(
        db,
        thread=thread,
        mark=digest,
        id_mark=id_digest,
        spoken=spoken,
        tool=tool,
        withdrawn=withdrawn,
        cut=cut,
        record=record,
        parent=parent,
        abandoned=abandoned,
        inserted=None,
    )
    return int(rows[0][0])


def note_revision(db: Connection, record: int, digest: bytes) -> None:
    """From now on, the record's messages are known by this digest too."""
    holders = select(_t.key, literal(digest)).where(_t.record == record)
    db.execute(insert(revised_marks).from_select(["turn", "mark"], holders))


def _typed(rows: Iterable[Sequence[Any]]) -> list[TurnRow]:
    return list(map(to_row, rows))
