"""Rows of records. A record is a memory of any kind: a message, a note, an episode, a skill or a lesson."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict, Unpack

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    tuple_,
    update,
)

from fieldmem_core.store.schema import links, records
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.sql.precompiled import AMONG, Precompiled
from fieldmem_core.store.tables import changes, ledger, outbox, record_body, statements, texts
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.record_body import Names
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import roles
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Layer, Record


class Archived(StrEnum):
    """Why a record is archived."""

    BY_USER = "asked"
    FADED = "faded"
    MERGED = "merged"
    """It is a duplicate, and its `successor` stands for it."""
    HARMFUL = "harmful"
    """It is a lesson whose utility fell too low."""
    WITH_SOURCE = "with_source"
    """It was made from a memory that the user archived, and comes back with that."""
    OUTDATED = "outdated"
    """It was made from a memory that has been replaced."""
    ABANDONED = "abandoned"
    """It is a turn that was edited, regenerated or undone, and comes back if its branch is resumed."""


HIDDEN = (Archived.BY_USER, Archived.WITH_SOURCE, Archived.OUTDATED, Archived.ABANDONED)
"""Archived on purpose, so that not even a window shows it."""


class RecordRow(NamedTuple):
    """The columns are explained in `schema`. Times are microseconds since 1970 UTC."""

    key: int
    space: int
    id: str
    revision: int
    role: str | None
    speaker: str | None
    thread: str | None
    at: int
    layer: Layer
    importance: float
    use: float
    used_at: int
    weight: float | None
    successor: int | None
    superseded_by: str | None
    """The id of its successor, unless it was merged into that."""
    expires: int | None
    text: str
    metadata: str
    detail: str | None
    verified: bool
    private: bool
    pinned: bool
    archived: Archived | None

    @property
    def ends(self) -> int | None:
        """When it expires. A pinned record does not, but keeps its time for when it is unpinned."""
        return None if self.pinned else self.expires

    @property
    def is_episode(self) -> bool:
        return self.layer == "episodic" and self.detail is not None

    def public_fields(self, space: str) -> dict[str, Any]:
        """The arguments of `Record`."""
        return {
            "id": self.id,
            "space": space,
            "text": self.text,
            "role": self.role,
            "speaker": self.speaker,
            "thread": self.thread,
            "at": to_datetime(self.at),
            "metadata": {} if self.metadata == "{}" else json.loads(self.metadata),
            "layer": self.layer,
            "verified": self.verified,
            "archived": self.archived is not None,
            "expires": None if self.ends is None else to_datetime(self.ends),
            "importance": self.importance,
            "private": self.private,
            "pinned": self.pinned,
            "superseded_by": self.superseded_by,
            "weight": self.weight or 1.0,
        }

    @property
    def is_assistant(self) -> bool:
        return roles.is_assistant(self.role, self.speaker)

    def to_record(self, space: str) -> Record:
        return Record(**self.public_fields(space))


class Content(NamedTuple):
    """A record's words, and what is worked out from them."""

    text: str
    metadata: str
    """As JSON."""
    detail: str | None
    """The parts of an episode or a skill, as JSON."""
    postings: bytes
    traits: bytes


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A record that is checked and analysed, but not stored yet."""

    id: str
    content: Content
    role: str | None
    speaker: str | None
    thread: str | None
    at: int
    layer: Layer
    importance: float
    expires: int | None
    verified: bool
    private: bool
    pinned: bool = False
    archived: Archived | None = None
    weight: float | None = None
    use: float = 0
    used_at: int = 0
    rated: bool = False
    """The caller gave its importance."""
    supersedes: tuple[str, ...] = ()
    """The ids of the memories that it replaces."""


class Changes(TypedDict, total=False):
    """The columns that can change without a new revision."""

    verified: bool
    private: bool
    pinned: bool
    archived: Archived | None
    importance: float
    weight: float | None
    successor: int | None
    superseded: bool
    expires: int | None


_c = records.c
_STORED = (
    "key", "space", "revision", "at", "layer", "importance", "use", "used_at", "weight", "successor",
    "expires", "head", "superseded", "verified", "private", "pinned", "archived",
)  # fmt: skip
_COLUMN_NAMES = frozenset(_c.keys())
_ROWS = select(record_body.WHOLE, *(_c[name] for name in _STORED))
_IN_SPACE = _c.space == bindparam("space")
_BY_KEY = Precompiled(_ROWS.where(_c.key.in_(AMONG)))
_BY_ID = Precompiled(_ROWS.where(_IN_SPACE, _c.id_digest.in_(AMONG)))
_KEYS = Precompiled(select(_c.key).where(_IN_SPACE))
_IDS = Precompiled(select(_c.key, record_body.HEAD).where(_c.key.in_(AMONG)))
_INSERT = Precompiled(insert(records).values({c.name: bindparam(c.name) for c in _c if c.name != "key"}))
_JUST_WRITTEN = Precompiled(select(_c.id_digest, _c.key).where(_IN_SPACE, _c.changed == bindparam("version")))
_PRIVATE_SINCE = Precompiled(
    select(_c.key).where(_IN_SPACE, _c.private == True, _c.changed > bindparam("version")).limit(1)  # noqa: E712
)

_BEFORE = Precompiled(
    select(_c.key, record_body.HEAD)
    .where(_IN_SPACE, tuple_(_c.at, _c.key) < tuple_(bindparam("at"), bindparam("record")))
    .order_by(_c.at.desc(), _c.key.desc())
    .limit(bindparam("limit"))
)
_INTERLEAVED = 8  # turns of other threads that may lie between a turn and the one before it


def add(db: Connection, space: SpaceRow, drafts: Sequence[Draft]) -> list[RecordRow]:
    """Insert the drafts, in order, and queue them for embedding."""
    if not drafts:
        return []
    fixed = {"space": space.key, "changed": space.version, "revision": 0}
    values = [columns | fixed for columns in _columns(db, drafts)]
    _INSERT.for_each(db, values)
    keys: dict[object, int] = dict(_JUST_WRITTEN.rows(db, space=space.key, version=space.version))
    rows = []
    for draft, columns in zip(drafts, values, strict=True):
        fields = {**columns, **vars(draft), **draft.content._asdict(), "superseded_by": None}
        rows.append(RecordRow(keys[columns["id_digest"]], *(fields[name] for name in RecordRow._fields[1:])))
    outbox.queue(db, outbox.Step.EMBED, space.key, [row.key for row in rows])
    return rows


def change(db: Connection, space: SpaceRow, keys: Sequence[int], **values: Unpack[Changes]) -> None:
    _update(db, space, keys, **values)


def set_content(db: Connection, space: SpaceRow, old: RecordRow, content: Content, revision: int) -> None:
    head, body = _packed(Names(old.id, old.role, old.speaker, old.thread), content)
    _update(
        db,
        space,
        [old.key],
        revision=revision,
        head=head,
        body=texts.put_all(db, [body])[0],
        traits=content.traits,
    )
    if content.text != old.text:
        _embed_anew(db, space, old)


def overwrite(db: Connection, space: SpaceRow, old: RecordRow, draft: Draft) -> None:
    """Make a record what a draft is. It keeps its key, so whatever refers to it still does."""
    _update(db, space, [old.key], revision=old.revision + 1, **_columns(db, [draft])[0])
    if (draft.content.text, draft.content.detail, draft.speaker) != (old.text, old.detail, old.speaker):
        _embed_anew(db, space, old)


def set_revision(db: Connection, space: SpaceRow, key: int, revision: int) -> None:
    _update(db, space, [key], revision=revision)


def count_use(db: Connection, space: SpaceRow, keys: Sequence[int], amount: float, now: int) -> None:
    _update(db, space, keys, use=_c.use + amount, used_at=now)


def remove(db: Connection, space: SpaceRow, keys: Sequence[int]) -> None:
    for part in batches(keys):
        ledger.remove_made_from(db, part)
        outbox.withdraw(db, space.key, part)
        db.execute(delete(records).where(_c.key.in_(part)))
        changes.note_removed(db, space, part)


def by_key(db: Connection, keys: Collection[int]) -> dict[int, RecordRow]:
    """Those of the records that are still there, in the order of `keys`."""
    found = {row.key: row for row in _typed(db, _BY_KEY.rows_among(db, list(keys)))}
    return {key: found[key] for key in keys if key in found}


def by_id(db: Connection, space: int, ids: Collection[str]) -> dict[str, RecordRow]:
    """Those of the records that are still there, in the order of `ids`."""
    found = {
        row.id: row for row in _typed(db, _BY_ID.rows_among(db, list(map(texts.digest, ids)), space=space))
    }
    return {id: found[id] for id in ids if id in found}


def turn_before(db: Connection, row: RecordRow) -> RecordRow | None:
    """In its thread."""
    for key, head in _BEFORE.rows(db, space=row.space, at=row.at, record=row.key, limit=_INTERLEAVED):
        if record_body.names(head).thread == row.thread:
            return by_key(db, [key])[key]
    return None


def all_keys(db: Connection, space: int) -> list[int]:
    return [key for (key,) in _KEYS.rows(db, space=space)]


def newest(db: Connection, space: int, limit: int, *, until: int | None, horizon: int) -> list[RecordRow]:
    """By when they were said: those up to the time `until`, of those stored up to the key `horizon`."""
    query = select(_c.key).where(_c.space == space, _c.key + 0 <= horizon)  # + 0 keeps to the index by time
    if until is not None:
        query = query.where(_c.at <= until)
    keys = db.scalars(query.order_by(_c.at.desc(), _c.key.desc()).limit(limit)).all()
    return list(by_key(db, keys).values())


def count_after(db: Connection, space: int, key: int) -> int:
    return db.scalar(select(func.count()).where(_c.space == space, _c.key > key)) or 0


def ids_of(db: Connection, keys: Collection[int]) -> dict[int, str]:
    return {key: record_body.names(head).id for key, head in _IDS.rows_among(db, list(keys))}


def ids_by_key(db: Connection, space: int) -> dict[int, str]:
    rows = db.execute(select(_c.key, record_body.HEAD).where(_c.space == space))
    return {key: record_body.names(head).id for key, head in rows}


def of_space(db: Connection, space: int, *, by_model: bool = False) -> Iterator[RecordRow]:
    """Oldest first, archived ones too, without holding them all.

    With `by_model`, only those that a model may have written: replies, notes, procedures and lessons.
    """
    query = select(_c.key).where(_c.space == space).order_by(_c.key)
    if by_model:
        query = query.where(or_(_c.assistant, _c.is_procedure, ~_c.verified, _c.weight.is_not(None)))
    for part in batches(db.scalars(query).all(), 1000):
        yield from by_key(db, part).values()


def note_with_text(db: Connection, space: int, text: str, now: int) -> RecordRow | None:
    """Among the live ones that a model has written of its own accord."""
    notes = _where(db, _c.space == space, _c.assistant, ~_c.verified, _c.successor.is_(None), *_alive(now))
    return next((row for row in notes if row.text.strip() == text.strip()), None)


def total(db: Connection) -> int:
    return int(db.execute(select(func.count()).select_from(records)).scalar_one())


def count(db: Connection, space: int, alive_at: int | None = None) -> int:
    """All of a space's records, or with `alive_at` those not archived or expired by then."""
    query = select(func.count()).select_from(records).where(_c.space == space)
    if alive_at is not None:
        query = query.where(*_alive(alive_at))
    return int(db.execute(query).scalar_one())


def any_private(db: Connection, space: int, changed_after: int = 0) -> bool:
    return bool(_PRIVATE_SINCE.rows(db, space=space, version=changed_after))


def in_force(db: Connection, space: int, now: int, after: int = 0) -> list[RecordRow]:
    """What was told and still stands, after a key: not archived, superseded or derived."""
    derived = exists().where(links.c.target == _c.key, links.c.kind == LinkKind.EVIDENCE)
    told = (~derived, ~_c.is_procedure, _c.weight.is_(None))
    return _where(db, _c.space == space, _c.key > after, _c.successor.is_(None), *told, *_alive(now))


def weighted(db: Connection, space: int, now: int) -> list[RecordRow]:
    """The records in force that have a utility weight."""
    return _where(db, _c.space == space, _c.weight.is_not(None), _c.successor.is_(None), *_alive(now))


def procedures(db: Connection, space: int, layer: Layer, alive_at: int | None = None) -> list[RecordRow]:
    """The episodes or the skills; with `alive_at`, those not archived or expired by then."""
    alive = () if alive_at is None else _alive(alive_at)
    return _where(db, _c.space == space, _c.layer == layer, _c.is_procedure, *alive)


def advice(db: Connection, space: int) -> list[RecordRow]:
    """The lessons among the procedural memories, archived ones too."""
    return _where(db, _c.space == space, _c.layer == "procedural", ~_c.is_procedure, _c.weight.is_not(None))


def episode_count(db: Connection, space: int) -> int:
    return (
        db.scalar(select(func.count()).where(_c.space == space, _c.is_procedure, _c.layer == "episodic")) or 0
    )


def predecessors(db: Connection, keys: Sequence[int]) -> list[RecordRow]:
    """What these records superseded, and what was merged into them."""
    return [row for part in batches(keys) for row in _where(db, _c.successor.in_(part))]


def merge_target(db: Connection, row: RecordRow) -> RecordRow:
    """The record that this one was merged into, or itself."""
    while row.archived is Archived.MERGED and row.successor:
        row = by_key(db, [row.successor])[row.successor]
    return row


def leads_to(db: Connection, start: int | None, end: int) -> bool:
    """Whether following successors from one record reaches the other."""
    while start and start != end:
        start = by_key(db, [start])[start].successor
    return start == end


def _update(db: Connection, space: SpaceRow, keys: Sequence[int], **values: Any) -> None:
    for part in batches(keys):
        db.execute(update(records).where(_c.key.in_(part)).values(changed=space.version, **values))


def _alive(now: int) -> tuple[ColumnElement[bool], ...]:
    return _c.archived.is_(None), or_(_c.pinned, _c.expires.is_(None), _c.expires > now)


def _where(db: Connection, *conditions: ColumnElement[bool]) -> list[RecordRow]:
    """Oldest first."""
    return _typed(db, db.execute(_ROWS.where(*conditions).order_by(_c.key)))


def _embed_anew(db: Connection, space: SpaceRow, row: RecordRow) -> None:
    outbox.withdraw(db, space.key, [row.key])
    statements.remove_of(db, [row.key])
    outbox.queue(db, outbox.Step.EMBED, space.key, [row.key])


def _packed(names: Names, content: Content) -> tuple[int, bytes]:
    """The length of the head, and the whole."""
    head = record_body.pack_head(names, content.postings)
    return len(head), head + texts.pack(content.text, content.metadata, content.detail)


def _columns(db: Connection, drafts: Sequence[Draft]) -> list[dict[str, Any]]:
    """Store the drafts' words, and give the columns of each that follow from it."""
    packed = [
        _packed(Names(draft.id, draft.role, draft.speaker, draft.thread), draft.content) for draft in drafts
    ]
    bodies = texts.put_all(db, [body for _, body in packed])
    return [
        {name: value for name, value in vars(draft).items() if name in _COLUMN_NAMES}
        | {
            "id_digest": texts.digest(draft.id),
            "body": body,
            "head": head,
            "assistant": roles.is_assistant(draft.role, draft.speaker),
            "is_procedure": draft.content.detail is not None,
            "successor": None,
            "superseded": False,
            "traits": draft.content.traits,
        }
        for draft, (head, _), body in zip(drafts, packed, bodies, strict=True)
    ]


def _typed(db: Connection, found: Iterable[Sequence[Any]]) -> list[RecordRow]:
    """SQLite gives flags as 0 and 1."""
    rows = []
    for body, key, space, *plain, head, superseded, verified, private, pinned, archived in list(found):
        id, role, speaker, thread = record_body.names(body)
        revision, at, layer, importance, use, used_at, weight, successor, expires = plain
        superseded_by = ids_of(db, [successor]).get(successor) if superseded else None
        rows.append(
            RecordRow(
                key, space, id, revision, role, speaker, thread, at, layer, importance, use, used_at,
                weight, successor, superseded_by, expires, *record_body.words(body, head),
                bool(verified), bool(private), bool(pinned), archived and Archived(archived),
            )
        )  # fmt: skip
    return rows
