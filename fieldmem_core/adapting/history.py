"""Reading a history that the framework keeps."""

from collections.abc import Sequence
from dataclasses import replace

from fieldmem_core.values.messages import Message, calls_of, is_reply, last_turn_start, results_of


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
        elif is_reply(message):
            unanswered = None
        kept.append(message)
    if not with_tools:
        kept = _without_tools(kept)
    return kept, len(kept) - last_turn_start(kept)


def _without_tools(history: list[Message]) -> list[Message]:
    """Only the words. The last reply carries what its turn's tools did and returned."""
    if history and history[-1].role == "assistant":
        turn = history[last_turn_start(history) :]
        history = [*history[:-1], replace(history[-1], steps=calls_of(turn), results=results_of(turn))]
    spoken = (message for message in history if message.role != "tool" and message.content)
    return [message.alter(tool_calls=()) if message.tool_calls else message for message in spoken]
