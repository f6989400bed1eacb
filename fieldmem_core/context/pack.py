"""Pack recalled memories into a block of a prompt, within a budget of tokens."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import groupby
from typing import NamedTuple

from fieldmem_core.recall.pipeline import distinct
from fieldmem_core.recall.statements.hits import JOINT
from fieldmem_core.text import markup, truncate
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.records import Hit, MemoryContext
from fieldmem_core.values.statements import Profile

_MAX_MISSES = 3  # hits that may fail to fit before the block counts as full
_LINE_BREAK_TOKENS = 1
_MIN_EXCERPT_CHARACTERS = 30  # fewer letters of a memory would mislead more than they tell


class Page(NamedTuple):
    """What a block is written for."""

    home: str
    """The space that was asked. A memory from another is labelled with that one's name."""
    now: datetime
    zone: tzinfo
    count: CountTokens
    profile: Profile
    """It comes first, and is not repeated. It may be empty."""
    needs_days: bool
    """The request asks when something happened, which the profile's months do not tell."""
    in_view: markup.InView


class _Line(NamedTuple):
    hit: Hit
    text: str
    """Empty if the profile or an earlier turn shows it."""
    undated: str = ""
    """For a passage that follows another of its day."""


def pack(hits: Sequence[Hit], budget: int, most: int, page: Page) -> MemoryContext:
    """The profile, and then the best `most` of the hits that fit.

    They are given, and returned, best first.
    """
    packer = _Packer(
        page, markup.sole_speaker(each for hit in hits for each in (hit, *hit._later) if each._statements)
    )
    groups = packer.groups_that_fit(hits, budget - page.count(packer.frame()), most)
    # A tokenizer may count the whole as more than its parts. Then the worst hits go until the block fits.
    while True:
        lines = _without_repeats([line for group in groups for line in group])
        text = packer.write(lines)
        tokens = page.profile.tokens if text == page.profile.text else page.count(text)
        if tokens <= budget or not groups:
            sizes = Counter[int]()
            for line in lines:
                sizes[line.hit._key] += page.count(line.text) if line.text else 0
            shown = [replace(hit, tokens=sizes[hit._key]) for hit in distinct(line.hit for line in lines)]
            return MemoryContext(text, shown, tokens, profile=page.profile.statements)
        groups.pop()


class _Packer:
    def __init__(self, page: Page, speaker: str | None) -> None:
        self._page = page
        self._speaker = speaker
        self._in_profile = {statement.id for statement in page.profile.statements}
        self._said_in_profile: dict[str, int] = {}  # characters, by memory
        for statement in page.profile.statements:
            self._said_in_profile[statement.source] = (
                self._said_in_profile.get(statement.source, 0) + len(statement.text) + 1
            )
        self._shown: dict[int, str] = {}  # by record
        self._headings: set[str] = set()
        self._days: set[str] = set()

    def frame(self, lines: Sequence[str] = ()) -> str:
        block = markup.memories(lines, markup.day(self._page.now, self._page.zone))
        return f"{self._page.profile.text}\n\n{block}" if self._page.profile.text else block

    def write(self, lines: Sequence[_Line]) -> str:
        """Statements, the newest first; and then whole passages in the order of time."""
        in_time = sorted((line for line in lines if line.text), key=lambda line: (line.hit.at, line.hit._key))
        statements = [(line.hit.at, line.text) for line in reversed(in_time) if line.hit._statements]
        written = [markup.statements_heading(self._speaker)] if statements else []
        written += markup.under_months(statements, self._page.zone)
        passages = (line for line in in_time if not line.hit._statements)
        for _, (first, *rest) in groupby(passages, self._day):
            written += [first.text, *(line.undated for line in rest)]
        return self.frame(written) if written else self._page.profile.text

    def groups_that_fit(self, hits: Sequence[Hit], room: int, most: int) -> list[list[_Line]]:
        """Best first, each hit with the later statements that it brings.

        A hit that is too long is skipped, unless it would be the first: that one is shortened.
        """
        groups: list[list[_Line]] = []
        misses = 0
        for hit in hits:
            group = [
                self._line(each)
                for each in (hit, *hit._later)
                if each.excerpt not in self._shown.get(each._key, "")
            ]
            if not groups and self._cost(group) > room:
                group = self._shortened(group, room)
            cost = self._cost(group)
            if cost <= room and len(self._shown.keys() | {line.hit._key for line in group}) <= most:
                groups.append(group)
                room -= cost
                self._note(group)
            else:
                misses += 1
                if misses >= _MAX_MISSES:
                    break
        return groups

    def _line(self, hit: Hit) -> _Line:
        if self._is_in_profile(hit) or self._is_in_view(hit):
            return _Line(hit, "")
        if hit._statements:
            return _Line(
                hit,
                markup.statement_line(
                    hit, hit.excerpt, hit.at, self._page.zone, self._speaker, replaced=bool(hit.superseded_by)
                ),
            )
        return self._passage(hit, hit.excerpt)

    def _passage(self, hit: Hit, text: str) -> _Line:
        page = self._page
        return _Line(
            hit,
            *(markup.memory_line(hit, text, page.zone, page.home, dated=dated) for dated in (True, False)),
        )

    def _day(self, line: _Line) -> str:
        return markup.day(line.hit.at, self._page.zone)

    def _is_in_profile(self, hit: Hit) -> bool:
        is_home = hit.space == self._page.home
        is_whole = is_home and self._said_in_profile.get(hit.id, 0) >= len(hit.text.strip())
        if hit._statements:
            return is_whole or self._in_profile.issuperset(hit._statements)
        return is_whole and not self._page.needs_days

    def _is_in_view(self, hit: Hit) -> bool:
        page = self._page
        if hit._statements:
            return all(page.in_view.shows(hit._key, part) for part in hit.excerpt.split(JOINT))
        return page.in_view.shows(hit._key, hit.excerpt, labelled=page.needs_days)

    def _shortened(self, group: list[_Line], room: int) -> list[_Line]:
        """With only the likeliest of its later statements, and less of its own text if that is not enough."""
        (hit, text, _), *later = group[:2]
        if self._cost(group[:2]) <= room or hit._statements or not text:
            return group[:2]
        count = self._page.count
        left = room - self._cost(later) - _LINE_BREAK_TOKENS

        def fits(size: int) -> bool:
            return count(self._passage(hit, truncate.shorten(hit.excerpt, size)).text) <= left

        if not fits(_MIN_EXCERPT_CHARACTERS):
            return group
        size = truncate.largest(truncate.longest_worth_trying(len(hit.excerpt), left), fits)
        return [self._passage(hit, truncate.shorten(hit.excerpt, size)), *later]

    def _cost(self, lines: Sequence[_Line]) -> int:
        written = (
            line.undated if line.undated and self._day(line) in self._days else line.text
            for line in lines
            if line.text
        )
        return sum(
            self._page.count(text) + _LINE_BREAK_TOKENS for text in (*written, *self._new_headings(lines))
        )

    def _new_headings(self, lines: Sequence[_Line]) -> set[str]:
        months = {
            markup.month(line.hit.at, self._page.zone) for line in lines if line.text and line.hit._statements
        }
        return {markup.statements_heading(self._speaker), *months} - self._headings if months else set()

    def _note(self, lines: Sequence[_Line]) -> None:
        self._headings |= self._new_headings(lines)
        self._days.update(self._day(line) for line in lines if line.undated)
        for line in lines:
            self._shown[line.hit._key] = f"{self._shown.get(line.hit._key, '')}\n{line.hit.excerpt}"


def _without_repeats(lines: Sequence[_Line]) -> list[_Line]:
    """A statement that was brought along may lie within a passage that was taken later."""
    last = {line.hit._key: line for line in lines if line.text}
    return [
        line
        for line in lines
        if last.get(line.hit._key, line) is line or line.hit.excerpt not in last[line.hit._key].hit.excerpt
    ]
