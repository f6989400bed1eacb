"""Rows of repairs: a question, and the links that feedback made from it to memories."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from fieldmem_core.store.schema import records, repair_links, repairs
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import record_body, spaces, texts
from fieldmem_core.store.tables.spaces import SpaceRow

MOST = 5000  # repairs in a space; the oldest go


class Action(StrEnum):
    """What a repair does with a memory, for its question."""

    EXPAND = "expand"
    """Recall it."""
    PRUNE = "prune"
    """Leave it out, or rank it lower."""
    SPLIT = "split"
    """Show only a passage of it."""
    JOIN = "join"
    """Show it with the turn before."""
    FAILED = "failed"
    """Nothing, but note that it was in a set that was not enough."""
    REACTION = "reaction"
    """Nothing. It is the user's message that the repair was read from, and the repair goes with it."""
    SUPERSEDE = "supersede"
    """For every question: that message has replaced it."""
    DISMISS = "dismiss"
    """The same for the statement at `start` alone, which leaves the profile."""
    TEACH = "teach"
    """It is the lesson that a correction gave."""


class RepairLink(NamedTuple):
    record: int
    revision: int
    action: Action
    weight: float = 0
    """The share that an expansion gives, or the part of its share that a pruning leaves."""
    start: int = 0
    stop: int = 0
    """The passage that a split shows."""


class RepairRow(NamedTuple):
    """The columns are explained in `schema`."""

    at: int
    question: str
    topic: str
    wording: str
    note: str | None
    passed: bool | None
    guess: bool
    origin: int | None
    horizon: int
    vector: bytes | None
    undone: bool = False
    key: int = 0
    """Given when it is stored."""


_c = repairs.c
_l = repair_links.c
_WORDS = ("question", "topic", "wording", "note")
_OTHERS = ("passed", "guess", "origin", "horizon", "vector", "undone")
_ROWS = select(_c.at, texts.of(_c.body), *(_c[name] for name in _OTHERS), _c.key)


def newest_record(db: Connection) -> int:
    """The `horizon` of a repair that is made now."""
    return db.scalar(select(func.max(records.c.key))) or 0


def add(
    db: Connection,
    space: SpaceRow,
    row: RepairRow,
    links: Sequence[RepairLink],
    mark: bytes | None = None,
) -> RepairRow:
    values = {"at": row.at, "body": _put_words(db, row), **{name: getattr(row, name) for name in _OTHERS}}
    values["idempotency_digest"] = mark
    key = db.execute(insert(repairs).values(space=space.key, **values).returning(_c.key)).scalar_one()
    if links:
        db.execute(insert(repair_links), [{"repair": key, **link._asdict()} for link in links])
    surplus = select(_c.key).where(_c.space == space.key).order_by(_c.key.desc()).offset(MOST)
    remove(db, space, db.scalars(surplus).all())
    return row._replace(key=key)


def set_note(db: Connection, row: RepairRow, note: str) -> None:
    db.execute(update(repairs).where(_c.key == row.key).values(body=_put_words(db, row._replace(note=note))))


def remove(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(repairs).where(_c.space == space.key, _c.key.in_(part)))
    _tell_indexes(db, space)


def undo(db: Connection, space: SpaceRow, key: int) -> bool:
    """False if the space has no such repair."""
    _tell_indexes(db, space)
    undone = update(repairs).where(_c.space == space.key, _c.key == key).values(undone=True)
    return db.execute(undone).rowcount > 0


def in_force(db: Connection, space: int) -> list[int]:
    query = select(_c.key).where(_c.space == space, ~_c.undone, _c.vector.is_not(None))
    return list(db.scalars(query.order_by(_c.key)))


def by_key(db: Connection, keys: Sequence[int]) -> list[RepairRow]:
    query = _ROWS.order_by(_c.key)
    return [_to_row(*row) for part in batches(keys) for row in db.execute(query.where(_c.key.in_(part)))]


def with_mark(db: Connection, space: int, mark: bytes) -> list[RepairRow]:
    """One at most."""
    return [
        _to_row(*row) for row in db.execute(_ROWS.where(_c.space == space, _c.idempotency_digest == mark))
    ]


def of_reactions(db: Connection, messages: Sequence[int]) -> list[RepairRow]:
    """Those that were read from these records."""
    query = select(_l.repair).where(_l.action == Action.REACTION)
    return by_key(
        db, [key for part in batches(messages) for key in db.scalars(query.where(_l.record.in_(part)))]
    )


def from_reactions(db: Connection, space: int) -> set[int]:
    """The keys of those that were read from a user's message."""
    query = select(_l.repair).join(repairs).where(_c.space == space, _l.action == Action.REACTION)
    return set(db.scalars(query))


def in_force_on(db: Connection, space: int, record: int) -> list[RepairRow]:
    query = select(_l.repair).join(repairs).where(_c.space == space, _l.record == record, ~_c.undone)
    return by_key(db, db.scalars(query.distinct()).all())


def latest(db: Connection, space: int, limit: int | None = None) -> list[RepairRow]:
    query = _ROWS.where(_c.space == space).order_by(_c.key.desc()).limit(limit)
    return [_to_row(*row) for row in db.execute(query)]


def links_of(db: Connection, keys: Sequence[int]) -> defaultdict[int, list[tuple[RepairLink, str]]]:
    """By repair, each link with its memory's id."""
    query = select(repair_links, record_body.HEAD.label("head")).join(records).order_by(_l.record, _l.action)
    found = defaultdict(list)
    for part in batches(keys):
        for row in db.execute(query.where(_l.repair.in_(part))):
            link = RepairLink(row.record, row.revision, Action(row.action), row.weight, row.start, row.stop)
            found[row.repair].append((link, record_body.names(row.head).id))
    return found


def unembedded(db: Connection, limit: int) -> list[tuple[int, RepairRow]]:
    """Of all spaces, each with the key of its space."""
    query = _ROWS.add_columns(_c.space).where(_c.vector.is_(None)).limit(limit)
    return [(space, _to_row(*values)) for *values, space in db.execute(query)]


def save_vector(db: Connection, space: SpaceRow, key: int, vector: bytes) -> None:
    db.execute(update(repairs).where(_c.key == key).values(vector=vector))
    _tell_indexes(db, space)


def _put_words(db: Connection, row: RepairRow) -> int:
    return texts.put(db, *(getattr(row, name) for name in _WORDS))


def _to_row(at: int, body: bytes, *others: Any) -> RepairRow:
    question, topic, wording, note = texts.unpack(body, len(_WORDS))
    return RepairRow(at, question, topic, wording, note or None, *others)


def _tell_indexes(db: Connection, space: SpaceRow) -> None:
    spaces.change(db, space.key, repaired=space.version)
