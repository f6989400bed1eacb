"""A memory as a list shows it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.skills import advice
from fieldmem_core.store.tables import spaces
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.checks import to_datetime

_CHARACTERS = 600

Kind = Literal["memory", "reply", "episode", "skill", "lesson"]


@dataclass(frozen=True, kw_only=True)
class Card:
    space: str
    id: str
    kind: Kind
    text: str
    """Its opening."""
    author: str | None
    at: datetime
    pinned: bool
    archived: bool
    expired: bool
    superseded: bool
    private: bool
    verified: bool


@dataclass(frozen=True)
class Related:
    """A memory, and what it is to the thing that lists it."""

    relation: str
    card: Card


def of(snapshot: Snapshot, row: RecordRow) -> Card:
    """The row may be one of a coupled space."""
    return Card(
        space=snapshot.name if row.space == snapshot.key else spaces.name_of(snapshot.db, row.space),
        id=row.id,
        kind=_kind(row),
        text=opening(row.text),
        author=row.speaker or row.role,
        at=to_datetime(row.at),
        pinned=row.pinned,
        archived=row.archived is not None,
        expired=row.ends is not None and row.ends <= snapshot.now,
        superseded=row.superseded_by is not None,
        private=row.private,
        verified=row.verified,
    )


def related(snapshot: Snapshot, relation: str, keys: Collection[int]) -> list[Related]:
    """A link may lead into another space, whose memories are not this one's to show."""
    rows = snapshot.by_key(keys).values()
    return [Related(relation, of(snapshot, row)) for row in rows if row.space == snapshot.key]


def opening(text: str) -> str:
    return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}…"


def _kind(row: RecordRow) -> Kind:
    if row.detail is not None:
        return "episode" if row.is_episode else "skill"
    if advice.kind_of(row):
        return "lesson"
    return "reply" if row.is_assistant and row.verified else "memory"
