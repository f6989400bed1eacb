"""Pack recalled memories into a block of a prompt, within a budget of tokens."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

from fieldmem_core.text import markup, truncate
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.records import Hit, MemoryContext

_MAX_MISSES = 3  # hits that may fail to fit before the block counts as full
_LINE_BREAK_TOKENS = 1
_MIN_EXCERPT_CHARACTERS = 30  # fewer letters of a memory would mislead more than they tell


class _Line(NamedTuple):
    hit: Hit
    text: str


def pack(
    hits: Sequence[Hit], budget: int, count: CountTokens, *, home: str, now: datetime, zone: tzinfo
) -> MemoryContext:
    """The best hits that fit, written in the order of time. `hits` of the result stay best first.

    Args:
        hits: The candidates, best first.
        budget: The tokens for the whole block, with its tags.
        count: The tokenizer.
        home: The space that was asked. A memory from another is labelled with that one's name.
        now: The block opens with this date.
        zone: The time zone in which dates are written.
    """
    today = markup.day(now, zone)
    room = budget - count(markup.memories([], today))
    lines = _lines_that_fit(hits, room, count, home, zone)
    # A tokenizer may count the whole as more than its parts. Then the worst hits go until the block fits.
    while lines:
        in_time = sorted(lines, key=lambda line: (line.hit.at, line.hit._key))
        text = markup.memories([line.text for line in in_time], today)
        tokens = count(text)
        if tokens <= budget:
            return MemoryContext(text, [line.hit for line in lines], tokens)
        lines.pop()
    return MemoryContext("", [], 0)


def _lines_that_fit(
    hits: Sequence[Hit], room: int, count: CountTokens, home: str, zone: tzinfo
) -> list[_Line]:
    """Best first. A hit that is too long is skipped, unless it would be the first: that one is shortened."""
    lines: list[_Line] = []
    misses = 0
    for hit in hits:
        text = markup.memory_line(hit, hit.excerpt, zone, home)
        cost = count(text) + _LINE_BREAK_TOKENS
        if cost > room and not lines:
            text = _shortened_line(hit, room - _LINE_BREAK_TOKENS, count, home, zone)
            cost = room
        if text and cost <= room:
            lines.append(_Line(hit, text))
            room -= cost
        else:
            misses += 1
            if misses >= _MAX_MISSES:
                break
    return lines


def _shortened_line(hit: Hit, room: int, count: CountTokens, home: str, zone: tzinfo) -> str:
    """The hit's line within `room` tokens, or "" if too little of it would be left."""

    def render(size: int) -> str:
        return markup.memory_line(hit, truncate.shorten(hit.excerpt, size), zone, home)

    if count(render(_MIN_EXCERPT_CHARACTERS)) > room:
        return ""
    return truncate.fit(render, len(hit.excerpt), room, count)
