"""The lines of an export. A field may be added, with a default; none may go or change its meaning."""

import json
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, Base64Bytes, BaseModel, ConfigDict, Field, TypeAdapter

from fieldmem_core.conversation.log import from_payload
from fieldmem_core.profile.blocks import MAX_BLOCK
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case
from fieldmem_core.values.providers import read_messages
from fieldmem_core.values.records import CandidateKind, Layer, Status

VERSION = 2

Name = Annotated[str, AfterValidator(lambda value: checks.name(value, "it"))]
Text = Annotated[str, AfterValidator(lambda value: checks.text(value, "it"))]
Json = Annotated[dict[str, Any], AfterValidator(checks.metadata)]
Amount = Annotated[float, Field(ge=0, le=1e9)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{24}$")]


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)


class DigestKey(_Line):
    secret: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    label: Name | Literal[""] = ""


class Header(_Line):
    type: Literal["space"] = "space"
    fieldmem_export: int
    name: Name
    timezone: Name | None = None
    capacity: Annotated[int, Field(gt=0, lt=2**31)] | None = None
    usual_reward: Amount = 0.5
    field_at: AwareDatetime | None = None
    reflected_until: Name | None = None
    digest_key: DigestKey | None = None


class EpisodeDetail(_Line):
    task: Text
    steps: Annotated[list[Text], Field(min_length=1)]
    success: bool | None
    outcome: Text | None
    guessed: bool = False


class SkillDetail(_Line):
    task: Text
    steps: list[str]
    cautions: list[str]
    episodes: list[Name]
    maturity: float
    success: float | None
    replayed: bool
    sources: str
    wordings: Any
    values: Any
    centre: Base64Bytes
    pattern: Base64Bytes = b""
    declined: Count = 0
    embedder: str


class Plan(_Line):
    cases: list[Annotated[str, AfterValidator(lambda text: Case.from_json(text).to_json())]]
    risk: Annotated[float, Field(gt=0, le=0.5)]
    budget: Count
    item: Json
    without: list[int]


class Past(_Line):
    text: Text
    metadata: Json = {}
    replaced: AwareDatetime


class Memory(_Line):
    type: Literal["memory"] = "memory"
    id: Name
    text: Text
    role: Name | None = None
    speaker: Name | None = None
    thread: Name | None = None
    at: AwareDatetime
    metadata: Json = {}
    layer: Layer = "semantic"
    verified: bool = True
    private: bool = False
    pinned: bool = False
    archived: (
        Literal["asked", "faded", "merged", "harmful", "with_source", "outdated", "abandoned"] | None
    ) = None
    expires: AwareDatetime | None = None
    importance: Annotated[float, Field(ge=0, le=1)]
    weight: Annotated[float, Field(gt=0, le=4)] | None = None
    use: Amount = 0
    used_at: AwareDatetime | None = None
    field: tuple[Amount, Amount] | None = None
    turn: bool = False
    detail: Json | None = None
    history: list[Past] = []
    revision: Count | None = None


class LinkLine(_Line):
    type: Literal["link"] = "link"
    kind: Literal["fed", "used", "evidence", "seen", "copy", "superseded_by", "merged_into"]
    source: Name
    target: Name


class Use(_Line):
    type: Literal["use"] = "use"
    memory: Name
    at: AwareDatetime


class StatementMark(_Line):
    type: Literal["mark"] = "mark"
    memory: Name
    place: Count
    pinned: bool = False
    dismissed: bool = False
    kept_until: AwareDatetime | None = None


class Block(_Line):
    type: Literal["block"] = "block"
    name: Name
    text: Annotated[Text, AfterValidator(lambda value: checks.text(value, "it", MAX_BLOCK))]


class Imported(_Line):
    type: Literal["imported"] = "imported"
    digests: list[Digest]


class RepairLinkLine(_Line):
    memory: Name
    revision: Count
    action: Literal["expand", "prune", "split", "join", "failed", "reaction", "supersede", "dismiss", "teach"]
    weight: Amount = 0
    start: Count = 0
    stop: Count = 0


class Repair(_Line):
    type: Literal["repair"] = "repair"
    at: AwareDatetime
    question: Text
    topic: Text
    wording: tuple[int, list[int], list[int], str]
    note: Text | None = None
    passed: bool | None = None
    guess: bool = False
    undone: bool = False
    origin: Name | None = None
    horizon: Name | None = None
    links: list[RepairLinkLine] = []


class StoredCase(_Line):
    type: Literal["case"] = "case"
    case: dict[str, Any]
    asked: Name | None = None
    reply: Name | None = None


class Candidate(_Line):
    type: Literal["candidate"] = "candidate"
    id: Name
    text: Text
    at: AwareDatetime
    kind: CandidateKind
    status: Status
    weight: Amount
    gain: float
    chance: Amount
    calls: Count
    reason: Text
    trials: list[Json]
    plan: Plan | None = None
    sources: list[Name] = []


class Adjustment(_Line):
    type: Literal["adjustment"] = "adjustment"
    at: AwareDatetime
    memory: Name
    other: Name | None = None
    action: Literal["amplify", "demote", "conflict", "merge", "archive"]
    factor: Annotated[float, Field(gt=0)]
    undone: bool = False


def _checked_message(values: dict[str, Any]) -> dict[str, Any]:
    try:
        message = from_payload(json.dumps(values), None)
        read_messages([replace(message, extra=None)])  # format 1 had no limit on its nesting
        dict(message.extra or {})
    except TypeError as error:
        raise ValueError("it has other keys than a message") from error
    return values


WindowMessage = Annotated[dict[str, Any], AfterValidator(_checked_message)]


class Thread(_Line):
    type: Literal["thread"] = "thread"
    digest: Digest
    name: Name | None = None
    summary: Text | None = None
    waiting: list[WindowMessage] = []


class Turn(_Line):
    type: Literal["turn"] = "turn"
    digest: Digest
    id_digest: Digest | None = None
    revised: list[Digest] = []
    memory: Name | None = None
    spoken: bool = True
    tool: bool = False
    withdrawn: bool = False
    cut: bool = False
    erased: bool = False
    parent: Count | None = None
    abandoned: bool = False
    prompted: bool = False


class InWindow(_Line):
    type: Literal["window"] = "window"
    turn: Count
    folded: bool = False
    message: WindowMessage


class Coupling(_Line):
    type: Literal["coupling"] = "coupling"
    source: Name
    target: Name
    trust: Annotated[float, Field(gt=0, le=1)]
    delay: Annotated[float, Field(ge=0, lt=3e10)] = 0
    since: AwareDatetime


class End(_Line):
    type: Literal["end"] = "end"


Line = (
    Header
    | Memory
    | LinkLine
    | Use
    | StatementMark
    | Block
    | Imported
    | Repair
    | StoredCase
    | Candidate
    | Adjustment
    | Thread
    | Turn
    | InWindow
    | Coupling
    | End
)
LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="type")])
