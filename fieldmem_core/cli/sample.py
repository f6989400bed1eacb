"""The made-up user whom `fieldmem ui --demo` shows: five months of chat, and what was learned from it."""

import json
from collections.abc import Sequence
from datetime import timedelta
from importlib.resources import files

from fieldmem_core import FieldMemory, Message, Space, ToolCall

SPACE = "ada"


def fill(memory: FieldMemory) -> None:
    """The dates count back from today, so that the standing field has not faded."""
    ada = memory.space(SPACE)
    _add_history(ada)
    _turn(ada, "dentist", "Who is my dentist?", "Your dentist is Dr Patel.")
    _turn(ada, "dentist", "No! My dentist is Dr Dana Okafor now.", "Sorry about that.")
    mended = [*_booking("Friday", "main"), *_booking("Friday", "harbour")]
    _turn(ada, "friday", "Book a table on Friday.", "You have a table on Friday.", mended)
    for day in ("Sunday", "Monday"):
        _turn(
            ada,
            day.lower(),
            f"Book a table on {day}.",
            f"You have a table on {day}.",
            _booking(day, "harbour"),
        )
    _turn(ada, "takeaway", "order me a pad thai", "One pad thai, with no peanuts and no coriander.")
    ada.consolidate()


def _add_history(ada: Space) -> None:
    lines = (files(__package__) / "sample.txt").read_text(encoding="utf-8").splitlines()
    today = ada.now()
    items: list[dict[str, object]] = []
    for line in lines[1:]:
        days_ago, said, reply = line.split(" | ")
        day = today - timedelta(days=int(days_ago))
        for role, text in (("user", said), ("assistant", reply)):
            at = day + timedelta(minutes=len(items))
            items.append({"text": text, "role": role, "thread": str(day.date()), "at": at})
    ada.add_many(items)


def _turn(ada: Space, thread: str, said: str, reply: str, calls: Sequence[Message] = ()) -> None:
    """As an adapter takes it."""
    chat = ada.thread(thread)
    question = Message("user", said)
    prompt = chat.prepare([question], placement="turn")
    chat.put([question, *calls, Message("assistant", reply)], receipt=prompt.receipt)


def _booking(day: str, branch: str) -> list[Message]:
    call = ToolCall(f"{day}-{branch}", "book_table", json.dumps({"day": day, "branch": branch}))
    result = "Table booked." if branch == "harbour" else "Error: unknown branch"
    return [Message("assistant", tool_calls=(call,)), Message("tool", result, tool_call_id=call.id)]
