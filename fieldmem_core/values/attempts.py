"""A turn's tool calls, each with its error if it failed."""

import json
import re
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from fieldmem_core.values.messages import Message, storable
from fieldmem_core.values.own_tools import is_own_step

_ERROR_CHARACTERS = 200  # of its start, which is all that is kept
_SHORT = 160  # characters; in a longer result, a word such as "failed" is likely to be data
_LONGEST_JSON = 2000
_OPENS_AS_ERROR = re.compile(
    r"\W*(?:\w*(?:error|exception)|traceback|failed|failure|fatal|invalid|denied"
    r"|unable to|cannot|could ?n[o']t"
    r"|(?:http )?[45]\d\d (?:bad|unauthorized|forbidden|not|conflict|unprocessable|too|internal|service))"
    r"\b(?!s?: *(?:0|none)\b)",
    re.IGNORECASE,
)
_TELLS_OF_FAILURE = re.compile(
    r"(?<!\b0 )(?<!\bno )(?<!\bnot )"
    r"\b(?:failed(?!: *0)|declined|denied|rejected|timed out|not allowed)\b",
    re.IGNORECASE,
)
_BAD_STATUS = ("error", "failed", "failure", "declined", "denied")


class Attempt(NamedTuple):
    step: str
    """As `ToolCall.as_step` writes it."""
    error: str = ""
    round: int = 0
    """Calls that the model made at once have the same."""

    @property
    def tool(self) -> str:
        return self.step.partition("(")[0]


def every_attempt(turn: Iterable[Message]) -> list[Attempt]:
    attempts: list[Attempt] = []
    waiting: dict[str | None, list[int]] = {}  # lists, since some providers give several calls one id
    for message in turn:
        errors = message._errors or [error_in(result) for result in message.results]
        if len(errors) != len(message.steps):
            errors = [""] * len(message.steps)
        attempts += map(Attempt, message.steps, errors, count(len(attempts)))
        at_once = len(attempts)
        for call in message.tool_calls:
            waiting.setdefault(call.id, []).append(len(attempts))
            attempts.append(Attempt(call.as_step(), round=at_once))
        if message.role == "tool" and (places := waiting.get(message.tool_call_id)):
            place = places.pop(0)
            attempts[place] = attempts[place]._replace(error=error_in(message.content, failed=message.failed))
    return attempts


def attempts_of(turn: Iterable[Message]) -> list[Attempt]:
    """Less the calls of the memory's own tools."""
    return [
        Attempt(storable(step), storable(error), round)
        for step, error, round in every_attempt(turn)
        if step.strip() and not is_own_step(step)
    ]


def error_in(result: str, *, failed: bool = False) -> str:
    """The result, if it is an error. Many tools return theirs as any other result."""
    if failed:
        return result.strip() or "an error"
    return result.strip() if _reads_as_error(result.strip()) else ""


def start_of(error: str) -> str:
    """Only after redaction, which a secret that is cut in two would escape."""
    line = " ".join(error[: 4 * _ERROR_CHARACTERS].split())
    return line if len(line) <= _ERROR_CHARACTERS else f"{line[:_ERROR_CHARACTERS]}…"


def _reads_as_error(result: str) -> bool:
    if not result.startswith(("{", "[")):
        is_short = len(result) <= _SHORT
        return bool(_OPENS_AS_ERROR.match(result[:_SHORT]) or (is_short and _TELLS_OF_FAILURE.search(result)))
    try:
        values = json.loads(result) if len(result) <= _LONGEST_JSON else None
    except (ValueError, RecursionError):
        return False
    if not isinstance(values, dict):
        return False
    is_refused = values.get("success") is False or values.get("ok") is False
    return is_refused or bool(values.get("error")) or str(values.get("status")).lower() in _BAD_STATUS
