"""What the routes take: `space`, and the arguments of their Python calls.

Only the types are checked here. The calls check the values, and their words reach the client.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from fieldmem_core import InputError, Receipt
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Placement
from fieldmem_core.values.records import Layer, Ranking

_TIME = "An ISO 8601 time, or seconds since 1970."

When = Annotated[str | float, Field(description=_TIME)]
Seconds = Annotated[float, Field(description="Seconds.")]
# A list is given up at its first wrong item, or a million of them would take seconds to refuse.
Strings = Annotated[list[str], Field(fail_fast=True)]
Layers = Annotated[list[Layer], Field(fail_fast=True)]
Names = str | Strings
Object = dict[str, Any]
Messages = Annotated[
    list[Object], Field(fail_fast=True), Field(description="In OpenAI's or Anthropic's shape.")
]
Returned = Annotated[str, Field(description="As prepare or context gave it.")]

_SECONDS = re.compile(r"0|[0-9]{9,12}(\.[0-9]+)?")  # eight digits are an ISO date


def _as_seconds(text: str) -> str | float:
    return float(text) if _SECONDS.fullmatch(text) else text


WhenAsText = Annotated[str, AfterValidator(_as_seconds), Field(description=_TIME)]


class InSpace(BaseModel):
    # Strict, since a client that sends "false" for a flag has a fault that it should hear of.
    model_config = ConfigDict(extra="forbid", strict=True)
    addressing: ClassVar[tuple[str, ...]] = ("space",)
    """The fields that choose what is called, and are no arguments of the call."""

    space: str

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, given: Any) -> Any:
        """Stops at the first unknown one, and names the one that may have been meant."""
        if isinstance(given, dict):
            checks.keys(given, "field", list(cls.model_fields))
        return given

    def arguments(self) -> Mapping[str, Any]:
        """Those that were sent, so that the call's own defaults hold."""
        sent = {name: getattr(self, name) for name in self.model_fields_set if name not in self.addressing}
        if sent.get("receipt") is not None:
            sent["receipt"] = Receipt.from_json(sent["receipt"])
        return sent

    def further_spaces(self) -> list[str]:
        """The others that the request names, as shared or in its receipt."""
        sent = InSpace.arguments(self)
        return [*sent.get("shared", ()), *([sent["receipt"].space] if sent.get("receipt") else ())]


class Filtered(InSpace):
    role: Names | None = None
    speaker: Names | None = None
    thread: Names | None = None
    layer: Layer | Layers | None = None
    since: When | None = None
    until: When | None = None
    as_of: When | None = None
    metadata: Object | None = None
    deep: bool = False


class InThread(InSpace):
    addressing = ("space", "thread")

    thread: str = "default"


class Add(InSpace):
    text: str
    id: str | None = None
    role: str | None = None
    speaker: str | None = None
    thread: str | None = None
    at: When | None = None
    metadata: Object | None = None
    layer: Layer = "semantic"
    ttl: Seconds | None = None
    verified: bool = True
    importance: float | None = None
    private: bool = False
    supersedes: Names | None = None


class Listing(InSpace):
    """A query string, in which all is text and a filter with several values is repeated."""

    model_config = ConfigDict(strict=False)

    limit: int = 50
    cursor: str | None = None
    role: list[str] | None = None
    speaker: list[str] | None = None
    thread: list[str] | None = None
    layer: list[Layer] | None = None
    since: WhenAsText | None = None
    until: WhenAsText | None = None
    as_of: WhenAsText | None = None
    metadata: str | None = Field(None, description="A JSON object.")
    deep: bool = False


class Update(InSpace):
    id: str
    text: str | None = None
    metadata: Object | None = None
    ttl: Seconds | None = None
    verified: bool | None = None


class Forget(Filtered):
    """Leave out the filters that you do not want. One that is null is refused."""

    id: Names | None = None
    cascade: bool = False
    dry_run: bool = False
    deep: bool = True


class Recall(Filtered):
    query: str
    k: int = 10
    now: When | None = None
    ranking: Ranking | None = None
    shared: Strings = []


class Context(Recall):
    max_tokens: int | None = None
    k: int = checks.MAX_K
    profile: bool = False


class ProfileOf(InSpace):
    max_tokens: int | None = None
    speaker: str | None = None
    now: When | None = None


class Prepare(InThread):
    messages: Messages = []
    max_tokens: int | None = None
    trim: bool = True
    resume: bool = True
    warn: bool = False
    recall: bool | Literal["keywords"] = True
    shared: Strings = []
    query: str | None = None
    now: When | None = None
    placement: Placement = "system"
    receipt: Returned | None = None


class Commit(InThread):
    messages: Messages
    fresh: int = 0
    receipt: Returned | None = None
    shared: Strings = []


class Feedback(InSpace):
    """On a `question`, or on the turn of a `thread` that `reply` or `receipt` names, by default its last."""

    addressing = ("space", "thread", "question")

    question: str | None = None
    thread: str | None = None
    helpful: Strings = []
    harmful: Strings = []
    passed: bool | None = None
    text: str | None = None
    receipt: Returned | None = None
    reply: str | None = None
    shown: Strings | None = None
    now: When | None = None

    def arguments(self) -> Mapping[str, Any]:
        if (self.question is None) == (self.thread is None):
            raise InputError("feedback needs either question or thread.")
        if self.thread is None and self.reply is not None:
            raise InputError("reply goes with thread, and not with question.")
        if self.question is None and (self.shown, self.now) != (None, None):
            raise InputError("shown and now go with question, and not with thread.")
        return {name: value for name, value in super().arguments().items() if value is not None}
