"""What the model had seen when it wrote each new reply.

Finding that out may need a recall, so `look_up` runs before the write transaction, and `Shown` is used inside
it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fieldmem_core.conversation.log import Seen, TurnLog, is_spoken
from fieldmem_core.memories import receipts
from fieldmem_core.store.tables import windows
from fieldmem_core.values.messages import Message, results_of, steps_of
from fieldmem_core.values.receipt import Receipt

_MOST_RECOVERED = (
    8  # turns of one call that are recalled for again; more is a history, which we never prompted
)


class Told(NamedTuple):
    """What a caller says of the prompts behind the replies that it commits."""

    receipt: Receipt | None = None
    shared: Sequence[str] = ()


class _Reply(NamedTuple):
    place: int
    question: str
    turn: Sequence[Message]
    """From the question up to this reply."""


@dataclass(frozen=True)
class Shown:
    space: str
    prompts: dict[str, Receipt] = field(default_factory=dict)
    """By question, the receipt of its prompt. The latest comes last."""
    repeated: dict[str, Receipt] = field(default_factory=dict)
    """By the text of a reply, the private memories that its words give away."""

    def for_replies(self, messages: Sequence[Message], seen: Seen) -> dict[int, Receipt]:
        """By place, a receipt for each new reply among these messages."""
        nothing = Receipt(self.space)
        found = {}
        checked_until = 0
        after_private = False  # a reply may repeat anything that came before it
        for reply in _new_replies(messages, seen):
            before = slice(checked_until, reply.place)
            after_private |= any(row.private for row in seen[before] if row)
            after_private |= receipts.of_tool_results(self.space, results_of(messages[before])).private
            found[reply.place] = (
                self.prompts.get(reply.question, nothing)
                | receipts.of_tool_results(self.space, results_of(reply.turn))
                | self.repeated.get(reply.turn[-1].content, nothing)
                | Receipt(self.space, private=after_private)
            )
            after_private = found[reply.place].private
            checked_until = reply.place
        return found


def look_up(log: TurnLog, messages: Sequence[Message], fresh: int, told: Told) -> Shown:
    space = log.space
    replies = _new_replies(messages, [None] * len(messages))
    if not replies:
        return Shown(space.name)
    question = replies[-1].question
    issued = receipts.kept(space, question, log.thread)
    with space.read() as snapshot:
        with_private = receipts.spaces_with_private(snapshot, told.shared)
        known = told.receipt or (issued and issued.receipt)
        if known and not with_private:  # the usual case, which needs no more SQL
            return Shown(space.name, {question: known})
        replies = _new_replies(messages, log.recognise_rerun(snapshot, messages, fresh))
        is_prompt_known = told.receipt or (issued and not receipts.is_outdated(snapshot, issued))
        after_private = (
            bool(with_private) and not is_prompt_known and windows.holds_private(snapshot.db, log.key)
        )

    prompts = {}
    for reply in list({reply.question: reply for reply in replies}.values())[-_MOST_RECOVERED:]:
        if told.receipt and reply.question == question:
            prompts[question] = told.receipt
        elif with_private or reply.question == question:
            receipt = receipts.recover(space, reply.question, reply.turn[-1].content, log.thread, told.shared)
            prompts[reply.question] = receipt | Receipt(space.name, private=after_private)
    repeated = {}
    for reply in replies if with_private else ():
        # The steps are kept in the turn's episode, which is as private as the reply.
        written = "\n".join((reply.turn[-1].content, *steps_of(reply.turn)))
        repeated[reply.turn[-1].content] = receipts.repeated_in(space, written, reply.question, with_private)
    return Shown(space.name, prompts, repeated)


def _new_replies(messages: Sequence[Message], seen: Seen) -> list[_Reply]:
    replies = []
    question = ""
    turn_start = 0
    for place, message in enumerate(messages):
        if message.role == "user":
            question = message.content
            turn_start = place
        elif message.role == "assistant" and not seen[place] and is_spoken(message):
            replies.append(_Reply(place, question, messages[turn_start : place + 1]))
    return replies
