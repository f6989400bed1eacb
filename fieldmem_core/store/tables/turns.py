"""Rows of turns: every message that a thread has seen, by its digest. A thread is named by a digest too."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, literal, select

from fieldmem_core.store.schema import records, revised_marks, turns, window_turns
from fieldmem_core.store.sql.database import Database, batches
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables.records import Archived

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
    record: int | None
    """None if it was not spoken, or was forgotten."""
    text: str | None
    revision: int | None
    private: bool | None
    archived: str | None
    place: int | None
    """Its key in the window, if it is there."""
    folded: bool | None

    @property
    def is_gone(self) -> bool:
        """It must not be shown again, even if the caller resends it."""
        return self.withdrawn or (self.spoken and (self.record is None or self.archived == Archived.BY_USER))


_t = turns.c
_r = records.c
COLUMNS = (
    *(_t.key, _t.thread, _t.mark, _t.id_mark, _t.spoken, _t.withdrawn, _t.record),
    *(_r.text, _r.revision, _r.private, _r.archived),
    *(window_turns.c.key.label("place"), window_turns.c.folded),
)
"""Those of `TurnRow`."""

_IN_THREAD = _t.thread == bindparam("of_thread")
_DIGESTS: Any = bindparam("digests", expanding=True)
_SEEN = select(*COLUMNS).select_from(turns).outerjoin(records).outerjoin(window_turns)
_BY_ID_DIGEST = _SEEN.where(_t.id_mark.in_(_DIGESTS))
_BY_DIGEST = _SEEN.add_columns(_t.mark.label("matched")).where(_IN_THREAD, _t.mark.in_(_DIGESTS))
_BY_REVISED_DIGEST = (
    _SEEN.add_columns(revised_marks.c.mark.label("matched"))
    .join(revised_marks, revised_marks.c.turn == _t.key)
    .where(revised_marks.c.mark.in_(_DIGESTS))
)
_FOLLOWING = _SEEN.where(_IN_THREAD, _t.key > bindparam("after")).order_by(_t.key).limit(bindparam("limit"))
_ENDS = Precompiled(
    select(*(select(end(_t.key)).where(_IN_THREAD).scalar_subquery() for end in (func.min, func.max)))
)
_LOG = Precompiled(
    insert(turns).values({c.name: bindparam(c.name) for c in _t if c.name != "key"}).returning(_t.key)
)


def thread_digest(database: Database, space: str, thread: str) -> bytes:
    return database.digest(space, thread)


def text_digest(database: Database, role: str | None, text: str, *tool_ids: str | None) -> bytes:
    """What a resent message is known by."""
    return database.digest(role, text.strip(), *filter(None, tool_ids))


def by_id_digest(db: Connection, digests: Sequence[bytes]) -> list[TurnRow]:
    """Of any thread."""
    return [row for part in batches(digests) for row in _typed(db.execute(_BY_ID_DIGEST, {"digests": part}))]


def by_digest(db: Connection, thread: bytes, digests: Collection[bytes]) -> list[tuple[TurnRow, bytes]]:
    """The thread's messages that have or had any of these digests, in order, each with that digest."""
    found = {}
    for query in (_BY_REVISED_DIGEST, _BY_DIGEST):
        for part in batches(list(digests)):
            for *values, matched in db.execute(query, {"of_thread": thread, "digests": part}).all():
                row = TurnRow._make(values)
                if row.thread == thread:
                    found[row.key] = (row, matched)
    return [found[key] for key in sorted(found)]


def following(db: Connection, thread: bytes, after: int, limit: int) -> list[TurnRow]:
    return _typed(db.execute(_FOLLOWING, {"of_thread": thread, "after": after, "limit": limit}))


def ends(db: Connection, thread: bytes) -> Sequence[int | None]:
    """The keys of the thread's first and last message."""
    return _ENDS.rows(db, of_thread=thread)[0]


def last_exchange(db: Connection, thread: bytes) -> list[int]:
    """The records of the last question and of the replies to it; nothing if the question is gone."""
    spoken = select(_t.record, _r.role).outerjoin(records).where(_t.thread == thread, _t.spoken)
    said: list[int] = []
    for row in db.execute(spoken.order_by(_t.key.desc()).limit(_LONGEST_EXCHANGE)).all():
        said.insert(0, row.record)
        if row.role != "assistant":  # the question, or a message that was forgotten
            return said if row.role else []
    return []


def log(
    db: Connection,
    thread: bytes,
    digest: bytes,
    *,
    id_digest: bytes | None = None,
    spoken: bool = True,
    tool: bool = False,
    withdrawn: bool = False,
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
        record=record,
    )
    return int(rows[0][0])


def note_revision(db: Connection, record: int, digest: bytes) -> None:
    """From now on, the record's messages are known by this digest too."""
    holders = select(_t.key, literal(digest)).where(_t.record == record)
    db.execute(insert(revised_marks).from_select(["turn", "mark"], holders))


def _typed(rows: Iterable[Sequence[Any]]) -> list[TurnRow]:
    return list(map(TurnRow._make, rows))
