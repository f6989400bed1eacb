"""Reading a history that the framework keeps."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from fieldmem_core.api import outages
from fieldmem_core.api.thread import Thread
from fieldmem_core.text import credentials
from fieldmem_core.values.attempts import every_attempt
from fieldmem_core.values.messages import Message, Prompt, calls_of, is_reply, last_turn_start, results_of
from fieldmem_core.values.receipt import Receipt

_RECENT_TURNS = 150

Item = TypeVar("Item")


def recent_start(messages: Sequence[Item], is_question: Callable[[Item], bool]) -> int:
    """Where the part of a history starts that each turn looks at. It bounds what a turn costs."""
    questions = (place for place in reversed(range(len(messages))) if is_question(messages[place]))
    last_two = list(islice(questions, _RECENT_TURNS - 1, _RECENT_TURNS + 1))
    return last_two[0] if len(last_two) == 2 else 0


def with_older_turns(thread: Thread) -> Thread:
    """For a `prepare` that is given the recent part alone, while the model also sees the rest."""
    marked = copy(thread)
    marked._shows_older = True
    return marked


def keeps_old_reasoning(prompt: Prompt) -> bool:
    """Whether reasoning from before the recent part may still be sent."""
    return prompt._keeps_old_reasoning


def is_held(thread: Thread, recent: Sequence[Message], count: int) -> bool:
    """Whether the window has `count` messages and ends with these, so that `set` would do nothing."""
    return not outages.is_behind(thread) and thread._ends_with(recent, count)


def as_passed(message: Message, text: str) -> Message:
    """To be stored as a guardrail let it through, and still recognised when it is resent as it is."""
    return message if text == message.content else replace(message, _kept=text)


def withheld(message: Message) -> Message:
    """Never to be stored, however often it is resent: it was blocked, or nobody said it."""
    return replace(message, _kept="")


def after_gap(message: Message) -> Message:
    """For a question whose last turns the framework is known to have trimmed, so that none is withdrawn."""
    return replace(message, _after_gap=True)


def with_insert(message: Message, insert: str) -> Message:
    """For a framework that keeps `insert_of(receipt)` with the model's message, and so needs no lookup."""
    return replace(message, _insert=insert)


def insert_of(receipt: Receipt) -> str | None:
    """What a growing prompt added in its turn, as references that hold no text."""
    return receipt._insert


def without_prompt(receipt: Receipt) -> Receipt:
    """For a call of the model that got no memory, in an outage. No later prompt can extend that one."""
    return replace(receipt, _insert="?")


def needs_history(receipt: Receipt | None) -> bool:
    """False if the prompt found all earlier turns stored, so that the last turn alone can be committed."""
    return receipt is None or receipt._follows is None


def is_stored_as_typed(message: Message) -> bool:
    return credentials.masked(message.content) == message.content and ";base64," not in message.content


def finished_turn(history: Sequence[Message], *, with_tools: bool) -> tuple[list[Message], int]:
    """The arguments for `Thread.commit` after a turn: the messages, and how many of them are fresh.

    A framework that saved a question before its model failed holds it twice after the retry; one is enough.
    """
    kept: list[Message] = []
    unanswered: int | None = None
    for message in history:
        if message.role == "user":
            if unanswered is not None and kept[unanswered].content == message.content:
                del kept[unanswered:]
            unanswered = len(kept)
        elif is_reply(message) and message._kept != "":
            unanswered = None
        kept.append(message)
    if not with_tools:
        kept = _without_tools(kept)
    return kept, len(kept) - last_turn_start(kept)


def _without_tools(history: list[Message]) -> list[Message]:
    """Only the words. The last reply carries what its turn's tools did and returned."""
    if history and history[-1].role == "assistant":
        turn = history[last_turn_start(history) :]
        errors = tuple(attempt.error for attempt in every_attempt(turn))
        last = replace(history[-1], steps=calls_of(turn), results=results_of(turn), _errors=errors)
        history = [*history[:-1], last]
    spoken = (message for message in history if message.role != "tool" and message.content)
    return [message.alter(tool_calls=()) if message.tool_calls else message for message in spoken]
