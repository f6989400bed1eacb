"""The profile and its statements, as the public calls return them."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from fieldmem_core.values.receipt import Receipt

StatementKind = Literal["instruction", "health", "identity", "person", "preference", "plan", "fact"]

ATTRIBUTES = (
    "name", "age", "home", "origin", "job", "study", "language", "faith", "money",
    "vehicle", "device", "contact",
    "allergy", "condition", "medication", "diet",
    "partner", "child", "relative", "boss", "colleague", "friend", "pet", "provider",
    "food", "hobby", "media", "travel", "shopping",
    "style", "code", "conduct",
    "schedule", "project", "other",
)  # fmt: skip

LASTS = 0.6
"""From this chance on, a statement may be in the profile."""

# What follows from the chance that a later statement replaces or repeats an earlier one.
LINKED = 0.05  # the earlier is never shown without it
CORRECTS = 0.4  # it is recalled before the earlier, if it tells of a change
CORRECTS_UNTOLD = 0.8  # or if it does not
SUPERSEDED = 0.95  # the earlier no longer counts as current
REPEATED = 0.85  # it stands for both

_ID = re.compile(r"(.+)#(0|[1-9][0-9]{0,8})", re.DOTALL)


def statement_id(source: str, place: int) -> str:
    """By its memory and the start of its sentence, so that it is the same in every copy of the space."""
    return f"{source}#{place}"


def parse_statement_id(id: str) -> tuple[str, int] | None:
    found = _ID.fullmatch(id)
    return (found[1], int(found[2])) if found else None


@dataclass(frozen=True, kw_only=True)
class Statement:
    """A sentence or a clause of a user's message that will still matter later."""

    id: str
    """For `pin`, `unpin`, `dismiss` and `undo`."""
    text: str
    question: str | None
    """What the turn before had asked, if this is the answer."""
    source: str
    """The id of the memory that it is a part of."""
    speaker: str | None
    at: datetime
    kind: StatementKind
    attribute: str
    """What it is about, such as "home" or "allergy"."""
    pinned: bool
    dismissed: bool
    replaced_by: str | None
    """The id of the statement that superseded it, or of the memory that superseded its own."""


@dataclass(frozen=True)
class Profile:
    """What a model is told of the user with every request."""

    text: str
    statements: list[Statement]
    """Those that `text` shows, in its order."""
    tokens: int
    receipt: Receipt = field(default=Receipt(""), compare=False)
    """Says whether `text` shows anything private."""
