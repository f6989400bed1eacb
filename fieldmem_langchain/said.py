"""Which of an agent's messages were really said, and in which words they passed the guardrails."""

import json
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from fieldmem_core import Message
from fieldmem_core.adapting import after_gap, after_memory, as_passed, is_reply, withheld
from fieldmem_langchain.messages import is_said_by_user, text_of, to_core
from fieldmem_langchain.prompting import NOTE

_CUT = " … "  # in the middle of a question that a budget has shortened


class Run(NamedTuple):
    """What was seen of a run's calls of the model."""

    passed: Mapping[str, str | None]
    """By id, each question that reached it: None, or other words if a guardrail changed them."""
    answered: Collection[str]
    """The id of the last message of each call that it answered."""
    blocked: Collection[str]
    """The questions of earlier runs that ended before any call."""
    is_trimmed: bool
    """Middleware has removed what came right before the question."""
    is_structured: bool
    is_unfinished: Callable[[BaseMessage], bool]
    """Of an earlier reply: a model wrote it so in one of our runs, which stored it only if it passed."""


def questions(messages: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    """The user's last message, with those that came right before it."""
    stop = len(messages)
    while stop and not is_said_by_user(messages[stop - 1]):
        stop -= 1
    start = stop
    while start and is_said_by_user(messages[start - 1]):
        start -= 1
    return messages[start:stop]


def before_question(messages: Sequence[BaseMessage]) -> str | None:
    """The id of the message before the user's last."""
    last = next((place for place in reversed(range(len(messages))) if is_said_by_user(messages[place])), 0)
    return messages[last - 1].id if last else None


def passed_in(prompt: Sequence[BaseMessage], state: Mapping[str, Any]) -> dict[str, str | None]:
    """For `Run.passed`. What middleware has only added to a question is not the user's."""
    asked = questions(state["messages"])
    blocked = state.get("fieldmem_run", {}).get("blocked", ())  # it may still be in the history
    got = questions(prompt)
    by_id = {message.id: message for message in got}
    passed: dict[str, str | None] = {}
    for place, question in enumerate(asked, -len(asked)):
        # A guardrail that makes a message anew gives it no id.
        unnamed = got[place] if -place <= len(got) and got[place].id is None else None
        if question.id and question.id not in blocked and (found := by_id.get(question.id, unnamed)):
            typed = text_of(question.content)
            text = after_memory(text_of(found.content))
            head, cut, tail = text.partition(_CUT)
            is_whole = typed in text or (bool(cut) and typed.startswith(head) and typed.endswith(tail))
            passed[question.id] = None if is_whole or typed in text_of(found.content) else text
    return passed


def last_turn(
    messages: Sequence[BaseMessage], question: Sequence[BaseMessage], run: Run, *, whole: bool
) -> Sequence[BaseMessage]:
    """With the turns before it if `whole`, and with its `question` again if a summary has taken that."""
    asked = questions(messages)
    if question and not asked and any(is_answer(messages, place, run) for place in range(len(messages))):
        return [*question, *messages]
    if whole or not asked:
        return messages
    return messages[next(place for place in reversed(range(len(messages))) if messages[place] is asked[0]) :]


def history(messages: Sequence[BaseMessage], run: Run) -> list[Message]:
    """For `commit`, with all that must not be stored marked so."""
    said = [to_core(message) for message in messages]
    asked = {message.id for message in questions(messages)}
    start = 0
    for place, message in enumerate(said):
        if message.role != "user":
            continue
        start = place + 1
        if message.id in run.passed:
            text = run.passed[message.id or ""]
            said[place] = message if text is None else as_passed(message, text)
        elif message.id in asked or message.id in run.blocked:
            said[place] = withheld(message)
    if start and run.is_trimmed:
        said[start - 1] = after_gap(said[start - 1])
    # What came before the first call is the caller's history.
    calls = (place + 1 for place in range(max(start - 1, 0), len(said)) if said[place].id in run.answered)
    start = next(calls, start)
    for place in range(start):
        if is_reply(said[place]) and run.is_unfinished(messages[place]):
            said[place] = withheld(said[place])
    for place in range(start, len(said)):
        if said[place].role == "assistant" and not is_answer(messages, place, run):
            said[place] = withheld(said[place])
            if place > start and is_reply(said[place - 1]):  # a guardrail's last word overrules the model's
                said[place - 1] = withheld(said[place - 1])
    return [*said, *_answer_of_tools(messages, run)]


def checksum(reply: BaseMessage) -> int:
    return zlib.crc32(text_of(reply.content).encode(errors="replace"))


def is_answer(messages: Sequence[BaseMessage], place: int, run: Run) -> bool:
    """A model wrote it, or it stands where a model's answer did."""
    return NOTE in messages[place].response_metadata or (place > 0 and messages[place - 1].id in run.answered)


def _answer_of_tools(messages: Sequence[BaseMessage], run: Run) -> list[Message]:
    """A run that ends on a tool's result gave that as its answer, or the arguments of a structured one."""
    start = len(messages)
    while start and isinstance(messages[start - 1], ToolMessage):
        start -= 1
    calling = messages[start - 1] if 0 < start < len(messages) else None
    if not (isinstance(calling, AIMessage) and is_answer(messages, start - 1, run)):
        return []
    results = [each for each in messages[start:] if isinstance(each, ToolMessage) and each.status != "error"]
    texts = [text_of(result.content) for result in results]
    if run.is_structured:
        ids = [result.tool_call_id for result in results[:1]]
        texts = [
            json.dumps(call["args"], ensure_ascii=False) for call in calling.tool_calls if call["id"] in ids
        ]
    text = "\n".join(texts)
    return [Message("assistant", text, id=f"{messages[-1].id}-answer")] if text.strip() else []
