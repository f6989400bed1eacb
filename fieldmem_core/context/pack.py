"""Pack hits into a budget."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from fieldmem_core.text import markup
from fieldmem_core.text import truncate as cutting
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.records import Hit, MemoryContext

_MISSES = 3  # hits that may fail to fit before the block counts as full


def pack(
    hits: Sequence[Hit], budget: int, count: CountTokens, *, home: str, now: datetime, zone: tzinfo
) -> MemoryContext:
    """The best hits that fit, in the order of time. `hits` of the result stay best first."""
    today = markup.day(now, zone)
    room = budget - count(markup.memories([], today))
    chosen: list[tuple[Hit, str]] = []
    misses = 0
    for hit in hits:
        line = markup.memory_line(hit, hit.excerpt, zone, home)
        cost = count(line) + 1
        if cost > room and not chosen:
            line, cost = _cut_line(hit, room - 1, count, home, zone), room
        if line and cost <= room:
            chosen.append((hit, line))
            room -= cost
        elif (misses := misses + 1) >= _MISSES:
            break
    while chosen:
        in_time = sorted(chosen, key=lambda pair: (pair[0].at, pair[0]._key))
        text = markup.memories([line for _, line in in_time], today)
        if (tokens := count(text)) <= budget:
            return MemoryContext(text, [hit for hit, _ in chosen], tokens)
        chosen.pop()
    return MemoryContext("", [], 0)


def _cut_line(hit: Hit, room: int, count: CountTokens, home: str, zone: tzinfo) -> str:
    def render(size: int) -> str:
        return markup.memory_line(hit, cutting.shorten(hit.excerpt, size), zone, home)

    # A few letters of a memory would mislead more than they tell.
    return cutting.fit(render, len(hit.excerpt), room, count) if count(render(30)) <= room else ""
