"""From a finished turn to a case."""

import hashlib
import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from fieldmem_core.api.thread import Thread
from fieldmem_core.errors import InputError
from fieldmem_core.text.markup import is_memory_text
from fieldmem_core.values.attempts import error_in
from fieldmem_core.values.cases import FAILED_CALLS, Case, RecordedCall
from fieldmem_core.values.messages import Message, last_turn_start
from fieldmem_core.values.own_tools import is_own_tool

log = logging.getLogger("fieldmem")

# Only these are read from a model, so that no key or address can get into the hash.
_MODEL_FIELDS = ("model", "model_name", "model_id", "temperature", "top_p", "max_tokens")


@dataclass(frozen=True)
class Setup:
    """What a case keeps of the agent that made it."""

    config: str = ""
    seed: int = 0

    @classmethod
    def of(cls, model: object, prompt: str, tools: Iterable[tuple[str, str, object]]) -> Self:
        """Each tool is a name, a description and a schema."""
        fields = {name: getattr(model, name, None) for name in _MODEL_FIELDS}
        plain = {name: value for name, value in fields.items() if isinstance(value, str | int | float)}
        offered = sorted((tool for tool in tools if not is_own_tool(tool[0])), key=lambda tool: tool[0])
        described = [type(model).__name__, plain, _without_memory(prompt), offered]
        text = json.dumps(described, default=lambda value: type(value).__name__)
        return cls(hashlib.sha256(text.encode()).hexdigest()[:16], _seed(model))


def case_of(history: Sequence[Message], setup: Setup) -> Case:
    """The last turn, which may end in a tool's result where that is the agent's answer."""
    turn = [
        message if message._kept is None else message.alter(content=message._kept)
        for message in history[last_turn_start(history) :]
    ]
    if turn and turn[-1]._kept == "":
        raise InputError("A case needs a reply that a model wrote, and that passed the guardrails.")
    if len(turn) < 2 or turn[0].role != "user" or not turn[0].content.strip():
        raise InputError("A case needs a question in words, and a reply.")
    calls = _calls(turn)
    failed = [place for place, (_, has_failed) in enumerate(calls) if has_failed]
    return Case(
        turn[0].content,
        output=turn[-1].content,
        tool_calls=[call for call, _ in calls],
        metadata={FAILED_CALLS: failed} if failed else {},
        seed=setup.seed,
        config=setup.config,
    )


def keep_case(thread: Thread, history: Sequence[Message], setup: Setup | None) -> None:
    try:
        thread.add_case(case_of(history, setup or Setup()))
    except InputError as error:
        log.warning("This turn was not recorded as a case. %s", error)


def arguments_of(text: str) -> dict[str, Any]:
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = None  # a model's malformed arguments, which are kept as text
    return given if isinstance(given, dict) else {"invalid": text}


def _calls(turn: Sequence[Message]) -> list[tuple[RecordedCall, bool]]:
    """Each with whether it failed."""
    calls: list[RecordedCall] = []
    failed = set()
    waiting: dict[str | None, list[int]] = {}  # lists, since some providers give several calls one id
    for message in turn:
        for call in message.tool_calls:
            waiting.setdefault(call.id, []).append(len(calls))
            calls.append(RecordedCall(call.name, arguments_of(call.arguments)))
        if message.role == "tool" and (places := waiting.get(message.tool_call_id)):
            place = places.pop(0)
            calls[place] = replace(calls[place], result=message.content)
            if error_in(message.content, failed=message.failed):
                failed.add(place)
    return [
        (call, place in failed)
        for place, call in enumerate(calls)
        if not is_own_tool(call.name, call.arguments)
    ]


def _without_memory(prompt: str) -> str:
    """An agent with two memories shows one of them a prompt that the other has added to."""
    starts = (i for i, character in enumerate(prompt) if character == "<" and is_memory_text(prompt[i:]))
    return prompt[: next(starts, None)].strip()


def _seed(model: object) -> int:
    options = (getattr(model, name, None) for name in ("model_kwargs", "additional_kwargs"))
    seeds = (getattr(model, "seed", None), *(o.get("seed") for o in options if isinstance(o, Mapping)))
    return next((seed for seed in seeds if type(seed) is int and 0 <= seed < 2**63), 0)
