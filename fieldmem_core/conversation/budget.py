"""Share a token budget among instructions, core blocks, the summary, recall and recent turns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fieldmem_core.conversation import summary, trim
from fieldmem_core.text import markup, truncate
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.messages import Message, last_turn_start

_SECTION_TOKENS = 2  # the blank line between two sections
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
    turn_tokens: int = 0
    """The room for turns. Past it they are folded into the summary."""
    summary_tokens: int = 0
    """The room for the summary's text."""


def beside_history(blocks: Mapping[str, str], budget: int, count: CountTokens) -> Layout:
    """For a caller that keeps its own history: the budget is for core blocks and recall alone."""
    core = _core_section(blocks, budget, count)
    return Layout(turns=[], sections=[core], recall_tokens=budget - _section_cost(core, count))


def whole_window(
    messages: Sequence[Message],
    blocks: Mapping[str, str],
    old_summary: str,
    *,
    budget: int,
    recall_tokens: int,
    warn: bool,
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
        count: The tokenizer.
    """
    instructions = [message for message in messages if message.role == "system"]
    history = trim.valid([message for message in messages if message.role != "system"])
    current_start = last_turn_start(history)
    earlier = history[:current_start]
    current = history[current_start:]

    # Neither the instructions nor the core blocks may push the current turn under half of the budget.
    for_current = min(trim.cost(current, count), budget // 2)
    instructions = trim.squeeze(instructions, budget - for_current, count)
    room = budget - trim.cost(instructions, count)

    # Our sections make one more message. Its overhead is paid with the core blocks, if there are any.
    core = _core_section(blocks, room - for_current - trim.MESSAGE_TOKENS - _SECTION_TOKENS, count)
    if core:
        room -= _section_cost(core, count) + trim.MESSAGE_TOKENS

    # Of the rest, recall is promised up to a third and the summary a sixth.
    for_recall = min(recall_tokens, room // 3)
    for_summary = room // 6
    for_turns = room - for_recall - for_summary

    # The current turn may break those promises, since it has the first claim.
    current = trim.squeeze(current, room, count)
    current_cost = trim.cost(current, count)
    room -= current_cost
    if not core:
        room -= trim.MESSAGE_TOKENS

    # Earlier turns may use the summary's room for as long as there is nothing to summarise.
    first_kept = trim.first_that_fits(earlier, room - for_recall, count)
    recap = ""
    if first_kept > 0 or old_summary:
        first_kept = trim.first_that_fits(earlier, room - for_recall - for_summary, count)
        recap = _summary_section(old_summary, earlier[:first_kept], min(for_summary, room // 2), count)
    kept = earlier[first_kept:] + current if current else []
    kept_cost = trim.cost(kept, count)
    room -= kept_cost - current_cost
    room -= _section_cost(recap, count)

    sections = [core, recap]
    is_nearly_full = first_kept > 0 or kept_cost > _WARN_AT * for_turns
    if warn and is_nearly_full:
        warning_cost = _section_cost(markup.PRESSURE, count)
        if warning_cost <= room:
            sections.append(markup.PRESSURE)
            room -= warning_cost

    return Layout(
        turns=instructions + kept,
        sections=sections,
        recall_tokens=min(recall_tokens, room),
        turn_tokens=for_turns,
        summary_tokens=summary_room(for_summary, count),
    )


def summary_room(tokens: int, count: CountTokens) -> int:
    """How many of a section's tokens are left for the summary's text, once its tags are paid for."""
    return tokens - _section_cost(markup.summary(""), count)


def _summary_section(old_summary: str, evicted: Sequence[Message], budget: int, count: CountTokens) -> str:
    """The summary in its tags, extended by the turns that did not fit; or "" if there is no room for it."""
    text = old_summary
    if evicted:
        text = summary.extractive(old_summary, evicted, summary_room(budget, count), count)

    def render(size: int) -> str:
        return markup.summary(truncate.shorten(text, size))

    return truncate.fit(render, len(text), budget - _SECTION_TOKENS, count)


def _core_section(blocks: Mapping[str, str], budget: int, count: CountTokens) -> str:
    """The core blocks in their tags, the longest shortened first; or "" if there is no room for them."""

    def render(size: int) -> str:
        return markup.core_blocks({name: truncate.shorten(text, size) for name, text in blocks.items()})

    longest = max((len(text) for text in blocks.values()), default=0)
    return truncate.fit(render, longest, budget, count)


def _section_cost(text: str, count: CountTokens) -> int:
    if not text:
        return 0
    return count(text) + _SECTION_TOKENS
