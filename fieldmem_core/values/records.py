"""The values that the public calls return."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from fieldmem_core.values.cases import Outcome
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.statements import Statement

Layer = Literal["semantic", "episodic", "procedural"]
Status = Literal["pending", "admitted", "rejected", "inconclusive"]
CandidateKind = Literal["lesson", "transfer", "skill", "reflection", "draft"]
Ranking = Literal["field", "hybrid", "vector", "paper"]


@dataclass(frozen=True, kw_only=True)
class Record:
    """One memory."""

    id: str
    space: str
    text: str
    role: str | None
    speaker: str | None
    thread: str | None
    at: datetime
    """When it was said, in UTC."""
    metadata: dict[str, Any]
    layer: Layer
    verified: bool
    """False for what a model wrote down of its own accord."""
    archived: bool
    """Archived memories are kept, but only a deep recall finds them."""
    expires: datetime | None
    """When its time to live ends. From then on it counts as archived."""
    importance: float
    """From 0 to 1."""
    private: bool
    """It never flows to a coupled space."""
    pinned: bool
    """It never fades or expires."""
    superseded_by: str | None
    """The id of the memory that replaces it."""
    weight: float
    """Its utility, which multiplies its relevance. It is 1 until admission or an outcome moves it."""


@dataclass(frozen=True, kw_only=True)
class Hit(Record):
    """A memory that a recall found."""

    score: float
    """Orders the hits of one recall. For `ranking="vector"` it is the cosine."""
    confidence: float
    """From 0 to 1, comparable between recalls: the chance that this memory helps with the request."""
    why: str
    """What put it here: its own match, or the neighbour that lit it."""
    via: str | None
    """The id of that neighbour."""
    excerpt: str
    """The passage that matched best; all of `text` unless that is long."""
    tokens: int = field(default=0, compare=False)
    """What its line takes in a prompt or a context. 0 in `recall`, and if the prompt shows it elsewhere."""
    _key: int = field(default=0, repr=False, compare=False)
    """The record's row, which also orders ties in time."""
    _share: float = field(default=0, repr=False, compare=False)
    """Its part of the ranking's belief."""
    _nearness: float = field(default=0, repr=False, compare=False)
    """Its cosine with the request, where unrelated texts have 0."""
    _statements: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The ids of the statements that `excerpt` stands for, if it was recalled for those."""
    _may_answer: bool = field(default=False, repr=False, compare=False)
    """The request is a question about the user, or about what this memory is on. A task is neither."""
    _is_shaped: bool = field(default=False, repr=False, compare=False)
    """The `excerpt` was chosen for another reason than its match, and stays as it is."""
    _later: tuple["Hit", ...] = field(default=(), repr=False, compare=False)
    """What it is not shown without: statements that may replace something in it, or its exchange."""


@dataclass(frozen=True)
class Page:
    """One part of a listing."""

    records: list[Record]
    cursor: str | None
    """Asks for the next page. None after the last."""


@dataclass(frozen=True)
class MemoryContext:
    """Recalled memories, packed for a prompt."""

    text: str
    hits: list[Hit]
    tokens: int
    receipt: Receipt = field(default=Receipt(""), compare=False)
    """What `text` shows, for `add_episode` and `feedback`."""
    profile: list[Statement] = field(default_factory=list)
    """The statements of the profile, if `text` opens with that."""


@dataclass(frozen=True, kw_only=True)
class Episode:
    """One attempt at a task."""

    id: str
    task: str
    steps: list[str]
    success: bool | None
    """None until it is reported."""
    outcome: str | None
    at: datetime
    facts: list[str]
    """The ids of the memories that were recalled for it."""
    guessed: bool = False
    """Nobody reported `success`. It was read from the tools' errors, and from what the user said next."""


@dataclass(frozen=True, kw_only=True)
class Skill:
    """A procedure that successful episodes share."""

    id: str
    text: str
    task: str
    """The task's pattern, with slots."""
    steps: list[str]
    cautions: list[str]
    """From attempts that failed."""
    episodes: list[str]
    """The ids of those that it was distilled from."""
    maturity: float
    success_rate: float | None
    """On episodes that it was not made from; None where there were none."""
    verified: bool


@dataclass(frozen=True, kw_only=True)
class Repair:
    """What one piece of feedback changed, by the ids of the memories."""

    id: str
    at: datetime
    question: str
    passed: bool | None
    text: str | None
    expanded: list[str]
    pruned: list[str]
    split: list[str]
    joined: list[str]
    undone: bool
    superseded: list[str] = field(default_factory=list)
    """The facts that a correction in the chat has replaced."""
    lessons: list[str] = field(default_factory=list)
    """Those that such a correction has taught."""


@dataclass(frozen=True)
class Solution:
    """How the repair loop ended."""

    answer: Any
    """What the last attempt returned."""
    passed: bool
    rounds: int
    context: MemoryContext
    """What that attempt was given."""
    repairs: list[Repair]
    """Those that were kept: none, unless it passed."""


@dataclass(frozen=True)
class Trial:
    """One case, replayed without the candidate and with it."""

    case: str
    control: Outcome | None
    treated: Outcome | None
    error: str | None
    """Why a replay raised or did not end. The case then counts for neither arm."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """An entry of the ledger."""

    id: str
    """An admitted lesson is stored under it."""
    text: str
    kind: CandidateKind
    at: datetime
    status: Status
    admitted: bool
    weight: float
    """The utility that it was admitted with, or 0."""
    gain: float
    """The mean gain in reward, less the cost of time and tokens."""
    chance: float
    """That a useless lesson would do this well."""
    calls: int
    reason: str
    trials: list[Trial]


@dataclass(frozen=True, kw_only=True)
class Adjustment:
    """One thing that the controller did."""

    id: str
    at: datetime
    action: Literal["amplify", "demote", "conflict", "merge", "archive"]
    memory: str
    other: str | None
    """The id of the memory that it lost to, or was merged into."""
    factor: float
    """What its weight was multiplied by."""
    undone: bool


@dataclass(frozen=True)
class Revision:
    """One version of a memory."""

    text: str
    metadata: dict[str, Any]
    replaced: datetime | None
    """When an update or a successor replaced it; None for the current version."""


Holder = Literal["memory", "version", "message", "summary", "window", "block", "case", "candidate", "repair"]
Why = Literal["asked", "copy", "derived", "used", "quotes", "unsearchable"]


@dataclass(frozen=True)
class Erasure:
    """One thing that a `forget` would delete, or cut a quote out of."""

    action: Literal["delete", "cut"]
    kind: Holder
    """A "version" is one in a memory's history, and a "message" is a tool call, a result or an open question.
    """
    space: str
    id: str | None
    """Or the name of a block or a thread. None if it has neither, or belongs to another space."""
    text: str
    """All that is deleted, or the quote that is cut. Empty for another space."""
    why: Why
    """It was asked for; or it is a copy of such a memory, was derived from one, used one, or may quote one.
    """


@dataclass(frozen=True)
class ImportReport:
    """What an import found, and how many of its memories were stored. Two are equal if those counts are."""

    added: int
    skipped: int
    """Already there."""
    formats: list[str] = field(default_factory=list, compare=False)
    """Such as "WhatsApp" or "csv"."""
    speakers: dict[str, int] = field(default_factory=dict, compare=False)
    """By name, or else by role, how many memories are theirs."""
    first: datetime | None = field(default=None, compare=False)
    last: datetime | None = field(default=None, compare=False)
    """The range of its dates, if it has any."""
    left_out: dict[str, int] = field(default_factory=dict, compare=False)
    """By reason, how many of its entries became no memory."""
    warnings: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Stats:
    """Counts for a whole store."""

    format: int
    embedder: str | None
    """None until the first memory is embedded."""
    spaces: int
    memories: int
    unembedded: int
    owed_to_chroma: int


@dataclass(frozen=True)
class Checkup:
    """What `doctor` found."""

    repaired: list[str]
    faults: list[str]
    """Damage to the database itself, which needs a backup."""


@dataclass(frozen=True)
class Activation:
    """The standing field at one memory."""

    amplitude: float
    mask: float
    """Slows the amplitude's decay and diffusion."""


@dataclass(frozen=True)
class Consolidation:
    """What one call of `consolidate` did."""

    merged: int
    superseded: int
    reflections: list[Record]
    archived: int
    errors: list[str]
    """Why the LLM or the embedder failed, if one did."""
    skills: list[Skill]
    """Those that are new or changed."""
    adjustments: list[Adjustment]


@dataclass(frozen=True)
class Link:
    """A memory that another is joined to."""

    relation: str
    """What `record` is to the memory that was asked about, such as "before" or "replaced by"."""
    record: Record


@dataclass(frozen=True, kw_only=True)
class Point:
    """One memory on the map."""

    id: str
    space: str
    text: str
    """Its opening."""
    at: datetime
    x: float
    y: float
    """Both from 0 to 1. Only nearness has a meaning."""
    amplitude: float
    """The standing field."""
    light: float
    """How strongly the question lights it, from 0 to 1."""
