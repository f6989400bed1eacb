"""Share a token budget among instructions, core blocks, the summary, recall and recent turns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fieldmem_core.conversation import summary
from fieldmem_core.conversation import trim as turns
from fieldmem_core.text import markup
from fieldmem_core.text import truncate as cutting
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.messages import Message, last_turn_start

_SECTION_TOKENS = 2  # the blank line between two sections
_WARN_AT = 0.7


@dataclass(frozen=True)
class Layout:
    turns: list[Message]
    sections: list[str]
    """What goes before the recalled memories."""
    recall_tokens: int
    turn_tokens: int = 0
    """The room for turns. Past it they are folded into the summary,"""
    summary_tokens: int = 0
    """which has this much."""


def beside_history(blocks: Mapping[str, str], budget: int, count: CountTokens) -> Layout:
    """For a caller that keeps its own history: the budget is for our text alone."""
    pinned = _pinned(blocks, budget, count)
    return Layout([], [pinned], budget - _section_cost(pinned, count))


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
    """In order of claim: the current turn and the instructions, core blocks, recall, then earlier turns."""
    history = turns.valid([message for message in messages if message.role != "system"])
    split = last_turn_start(history)
    earlier, current = history[:split], history[split:]
    assured = min(turns.cost(current, count), budget // 2)

    system = turns.squeeze([m for m in messages if m.role == "system"], budget - assured, count)
    room = budget - turns.cost(system, count)
    pinned = _pinned(blocks, room - assured - turns.MESSAGE_TOKENS - _SECTION_TOKENS, count)
    if pinned:
        room -= _section_cost(pinned, count) + turns.MESSAGE_TOKENS
    for_recall, for_summary = min(recall_tokens, room // 3), room // 6
    for_turns = room - for_recall - for_summary

    current = turns.squeeze(current, room, count)
    room -= turns.cost(current, count) + (0 if pinned else turns.MESSAGE_TOKENS)
    start = turns.first_that_fits(earlier, room - for_recall, count)
    recap = ""
    if start or old_summary:
        start = turns.first_that_fits(earlier, room - for_recall - for_summary, count)
        recap = _recap(old_summary, earlier[:start], min(for_summary, room // 2), count)
    kept = earlier[start:] + current if current else []
    used = turns.cost(kept, count)
    room -= used - turns.cost(current, count) + _section_cost(recap, count)

    sections = [pinned, recap]
    if (
        warn
        and (start or used > _WARN_AT * for_turns)
        and (cost := _section_cost(markup.PRESSURE, count)) <= room
    ):
        sections.append(markup.PRESSURE)
        room -= cost
    return Layout(
        system + kept, sections, min(recall_tokens, room), for_turns, summary_room(for_summary, count)
    )


def summary_room(tokens: int, count: CountTokens) -> int:
    return tokens - _section_cost(markup.summary(""), count)


def _recap(old: str, evicted: Sequence[Message], budget: int, count: CountTokens) -> str:
    text = summary.extractive(old, evicted, summary_room(budget, count), count) if evicted else old
    return cutting.fit(
        lambda size: markup.summary(cutting.shorten(text, size)), len(text), budget - _SECTION_TOKENS, count
    )


def _pinned(blocks: Mapping[str, str], budget: int, count: CountTokens) -> str:
    def render(size: int) -> str:
        return markup.core_blocks({name: cutting.shorten(text, size) for name, text in blocks.items()})

    return cutting.fit(render, max(map(len, blocks.values()), default=0), budget, count)


def _section_cost(text: str, count: CountTokens) -> int:
    return count(text) + _SECTION_TOKENS if text else 0
