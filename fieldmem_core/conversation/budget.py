"""Share a token budget among instructions, core blocks, the summary, recall and recent turns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldmem_core.conversation import summary, trim
from fieldmem_core.text import markup, truncate
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.messages import Message, last_turn_start
from fieldmem_core.values.receipt import Room

_SECTION_TOKENS = 2  # the blank line between two sections
_LEAST_FOR_A_TURN = 300  # tokens of recall
_NEARLY_FULL = 0.1  # of the budget is left
_NO_ROOM = Room(0, 0)
_WARN_AT = 0.7  # the share of the turns' room, past which the model is told that old turns will soon go


@dataclass(frozen=True)
class Layout:
    """What goes into a prompt, and how much room is left for recalled memories."""

    turns: list[Message]
    """The system messages, and then the turns that fit."""
    sections: list[str]
    """What goes before the recalled memories. Some may be empty."""
    recall_tokens: int
    """The room for recalled memories."""
    room: Room = _NO_ROOM
    """Past it, turns are folded into the summary."""
    left_out: int = 0
    """How many messages of earlier turns did not fit."""
    summary: str = ""
    """The section that stands for those, and for the folded ones."""
    summary_tokens: int = 0
    """What that section was fitted to."""


class _Shares(NamedTuple):
    instructions: list[Message]
    core: str
    left: int
    """The tokens after those two, of which the next three are promised."""
    recall: int
    summary: int
    turns: int

    def room(self, count: CountTokens) -> Room:
        return Room(max(self.turns, 0), max(summary_room(self.summary, count), 0))

    def is_nearly_full(self, turn_tokens: int) -> bool:
        return turn_tokens > _WARN_AT * self.turns


class Spare(NamedTuple):
    """The room at the end of a prompt that grows."""

    used: int
    left: int
    """For all that this turn adds."""
    recall: int
    """What it may recall, even if the prompt must be built anew for that."""
    first_recall: int
    """What a first turn could."""
    warning: str = ""
    room: Room = _NO_ROOM


def beside_history(blocks: Mapping[str, str], budget: int, count: CountTokens) -> Layout:
    """For a caller that keeps its own history: the budget is for core blocks and recall alone."""
    core = core_section(blocks, budget, count)
    return Layout(turns=[], sections=[core], recall_tokens=budget - section_cost(core, count))


def whole_window(
    messages: Sequence[Message],
    blocks: Mapping[str, str],
    old_summary: str,
    *,
    budget: int,
    recall_tokens: int,
    warn: bool,
    grows: bool,
    count: CountTokens,
) -> Layout:
    """Lay out the whole prompt.

    In order of claim: the current turn and the instructions, core blocks, recall, then earlier turns.

    Args:
        messages: The instructions and the conversation, which ends with the current turn.
        blocks: The core blocks, by name.
        old_summary: The summary of the turns that have already left the window.
        budget: The tokens for everything.
        recall_tokens: The most that recalled memories may take.
        warn: Whether to tell the model when turns are about to leave the window.
        grows: Later prompts will extend this one. So if turns must leave, half of them do.
        count: The tokenizer.
    """
    instructions, history = trim.parted(messages)
    current_start = last_turn_start(history)
    earlier = history[:current_start]
    current = history[current_start:]
    lasting: list[Message] = []
    first_kept = 0
    while True:
        share = _shares([*instructions, *lasting], current, blocks, budget, recall_tokens, count)
        # The current turn may break the shares' promises, since it has the first claim.
        squeezed = trim.squeeze(current, share.left, count)
        room = share.left - trim.cost(squeezed, count) - (0 if share.core else trim.MESSAGE_TOKENS)
        # Earlier turns may use the summary's room for as long as there is nothing to summarise.
        if old_summary or trim.first_that_fits(earlier, room - share.recall, count):
            for_earlier = room - share.recall - share.summary
            if grows and trim.first_that_fits(earlier, for_earlier, count):
                for_earlier //= 2
            first_kept = max(first_kept, trim.first_that_fits(earlier, for_earlier, count))
        if trim.lasting(earlier[:first_kept]) == lasting:
            break
        lasting = trim.lasting(earlier[:first_kept])  # they take room, so more turns may have to go

    summary_tokens = min(share.summary, room // 2)
    recap = summary_section(old_summary, earlier[:first_kept], summary_tokens, count)
    kept = earlier[first_kept:] + squeezed if squeezed else []
    kept_cost = trim.cost(kept, count)
    room -= kept_cost - trim.cost(squeezed, count)
    room -= section_cost(recap, count)

    sections = [share.core, recap]
    if warn and (first_kept > 0 or share.is_nearly_full(kept_cost)):
        warning_cost = section_cost(markup.PRESSURE, count)
        if warning_cost <= room:
            sections.append(markup.PRESSURE)
            room -= warning_cost

    return Layout(
        turns=share.instructions + kept,
        sections=sections,
        recall_tokens=min(recall_tokens, room),
        room=share.room(count),
        left_out=first_kept,
        summary=recap,
        summary_tokens=summary_tokens,
    )


def spare(
    turns: Sequence[Message],
    blocks: Mapping[str, str],
    inserted: int,
    *,
    budget: int,
    recall_tokens: int,
    warn: bool,
    count: CountTokens,
) -> Spare | None:
    """After these turns, and the tokens `inserted` for them. None if they are over the budget."""
    used = inserted + trim.cost(turns, count)
    if used > budget:
        return None
    instructions, said = trim.parted(turns)
    share = _shares(instructions, said[last_turn_start(said) :], blocks, budget, recall_tokens, count)
    said_tokens = trim.cost(said, count)
    left = budget - used - trim.MESSAGE_TOKENS
    room = share.room(count)
    # A full prompt must soon be built anew. If the turns would soon be folded too, once does for both.
    if left < _NEARLY_FULL * budget and said_tokens > share.turns // 2:
        room = room._replace(turns=min(room.turns, said_tokens))
    # What a turn recalls stays, so it leaves most of the room to the turns after it.
    recall = min(share.recall, max(left // 3, _LEAST_FOR_A_TURN))
    is_warned = warn and (share.is_nearly_full(said_tokens) or room.turns < share.turns)
    warning = markup.PRESSURE if is_warned and section_cost(markup.PRESSURE, count) <= left else ""
    return Spare(used, left, recall, share.recall, warning, room)


def _shares(
    instructions: Sequence[Message],
    current: Sequence[Message],
    blocks: Mapping[str, str],
    budget: int,
    recall_tokens: int,
    count: CountTokens,
) -> _Shares:
    # Neither the instructions nor the core blocks may push the current turn under half of the budget.
    for_current = min(trim.cost(current, count), budget // 2)
    squeezed = trim.squeeze(instructions, budget - for_current, count)
    room = budget - trim.cost(squeezed, count)

    # Our sections make one more message. Its overhead is paid with the core blocks, if there are any.
    core = core_section(blocks, room - for_current - trim.MESSAGE_TOKENS - _SECTION_TOKENS, count)
    if core:
        room -= section_cost(core, count) + trim.MESSAGE_TOKENS

    # Of the rest, recall is promised up to a third and the summary a sixth.
    for_recall = min(recall_tokens, room // 3)
    for_summary = room // 6
    return _Shares(squeezed, core, room, for_recall, for_summary, room - for_recall - for_summary)


def summary_room(tokens: int, count: CountTokens) -> int:
    """How many of a section's tokens are left for the summary's text, once its tags are paid for."""
    return tokens - section_cost(markup.summary(""), count)


def summary_section(old_summary: str, evicted: Sequence[Message], budget: int, count: CountTokens) -> str:
    """The summary in its tags, extended by the turns that did not fit; or "" if there is no room for it."""
    text = old_summary
    if evicted:
        text = summary.extractive(old_summary, evicted, summary_room(budget, count), count)

    def render(size: int) -> str:
        return markup.summary(truncate.shorten(text, size))

    return truncate.fit(render, len(text), budget - _SECTION_TOKENS, count)


def core_section(blocks: Mapping[str, str], budget: int, count: CountTokens) -> str:
    """The core blocks in their tags, the longest shortened first; or "" if there is no room for them."""

    def render(size: int) -> str:
        return markup.core_blocks({name: truncate.shorten(text, size) for name, text in blocks.items()})

    longest = max((len(text) for text in blocks.values()), default=0)
    return truncate.fit(render, longest, budget, count)


def section_cost(text: str, count: CountTokens) -> int:
    if not text:
        return 0
    return count(text) + _SECTION_TOKENS
