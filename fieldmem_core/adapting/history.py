"""Reading a history that the framework keeps."""

from collections.abc import Sequence
from dataclasses import replace

from fieldmem_core.values.messages import Message, last_turn_start, steps_of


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
        elif message.role == "assistant" and not message.tool_calls:
            unanswered = None
        kept.append(message)
    if not with_tools:
        if kept and kept[-1].role == "assistant" and (steps := steps_of(kept[last_turn_start(kept) :])):
            kept[-1] = replace(kept[-1], steps=steps)
        kept = [m.alter(tool_calls=()) if m.tool_calls else m for m in kept if m.role != "tool" and m.content]
    return kept, len(kept) - last_turn_start(kept)
