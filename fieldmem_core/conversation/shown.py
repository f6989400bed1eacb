"""What the model had seen when it wrote each new reply.

Finding that out may need a recall, so `look_up` runs before the write transaction, and `Shown` is used inside
it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fieldmem_core.conversation.log import Seen, TurnLog, is_spoken
from fieldmem_core.memories import receipts
from fieldmem_core.store.tables import records, windows
from fieldmem_core.values.messages import Message, last_turn_start, results_of, steps_of
from fieldmem_core.values.receipt import Receipt


@dataclass(frozen=True)
class Shown:
    space: str
    question: str = ""
    """The last one that has a reply."""
    prompt: Receipt | None = None
    """The receipt of the prompt for that question."""
    repeated: dict[str, Receipt] = field(default_factory=dict)
    """By the text of a reply, the private memories that its words give away."""

    def for_replies(self, messages: Sequence[Message], seen: Seen) -> dict[int, Receipt]:
        """By place, a receipt for each new reply among these messages."""
        found = {}
        prompted_from = _last_answered_turn(messages)
        turn_start = 0
        after_private = False  # a reply may repeat anything that came before it
        for place, (message, row) in enumerate(zip(messages, seen, strict=True)):
            if message.role == "user":
                turn_start = place
            if row:
                after_private |= bool(row.private)
            elif _is_spoken_reply(message):
                receipt = Receipt(self.space, private=after_private)
                if (
                    self.prompt
                    and turn_start == prompted_from
                    and _question(messages, turn_start) == self.question
                ):
                    receipt |= self.prompt
                receipt |= receipts.of_tool_results(self.space, results_of(messages[turn_start : place + 1]))
                if message.content in self.repeated:
                    receipt |= self.repeated[message.content]
                found[place] = receipt
                after_private = receipt.private
        return found


def look_up(log: TurnLog, messages: Sequence[Message], fresh: int, receipt: Receipt | None) -> Shown:
    """`receipt` is the caller's, for the last turn."""
    space = log.space
    start = _last_answered_turn(messages)
    if start is None:
        return Shown(space.name)
    question = _question(messages, start)
    issued = receipts.kept(space, question, log.thread)
    with space.read() as snapshot:
        holds_private = records.any_private(snapshot.db, snapshot.key)
        if not holds_private and (known := receipt or (issued and issued.receipt)):
            return Shown(space.name, question, known)
        seen = log.recognise_rerun(snapshot, messages, fresh)
        is_prompt_known = receipt or (issued and not receipts.is_outdated(snapshot, issued))
        after_private = not is_prompt_known and holds_private and windows.holds_private(snapshot.db, log.key)

    new_replies = [
        place for place, message in enumerate(messages) if _is_spoken_reply(message) and not seen[place]
    ]
    if receipt is None and new_replies and new_replies[-1] >= start:
        receipt = receipts.recover(space, question, messages[new_replies[-1]].content, log.thread)
        receipt |= Receipt(space.name, private=after_private)
    repeated = {}
    for place in new_replies if holds_private else ():
        # A step is kept in the turn's episode, which is as private as the reply.
        turn = messages[last_turn_start(messages[:place]) : place + 1]
        written = "\n".join((messages[place].content, *steps_of(turn)))
        repeated[messages[place].content] = receipts.repeated_in(space, written, _question(turn, 0))
    return Shown(space.name, question, receipt, repeated)


def _is_spoken_reply(message: Message) -> bool:
    return message.role == "assistant" and is_spoken(message)


def _last_answered_turn(messages: Sequence[Message]) -> int | None:
    """Where the last turn starts in which the assistant said anything."""
    for place in reversed(range(len(messages))):
        if _is_spoken_reply(messages[place]):
            return last_turn_start(messages[:place])
    return None


def _question(messages: Sequence[Message], start: int) -> str:
    return messages[start].content if messages[start].role == "user" else ""
