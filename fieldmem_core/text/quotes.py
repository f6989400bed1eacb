"""Finding and cutting out what one text quotes of others, in whatever case, spacing or JSON encoding.

A quote is a run of words that two texts share, and that weighs enough not to be chance (see `telling`). Every
such run is covered by its shortest heavy parts, here called phrases. A source has at most two phrases for
each of its words, and a phrase has a bounded length, so the work is linear in both texts.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from fieldmem_core.text import telling
from fieldmem_core.text.telling import PARTICULAR, Kind

MARKER = "[forgotten]"

_LONGEST_WHOLE = 48  # words; a longer text is heavy enough to be covered by its parts
_MOST = 0.6  # of a source's weight
_LEAST_WORDS = 3  # of a whole text that has no name, number or code
_LEAST_CHARACTERS = 4  # the same in a script without spaces


class Bar(NamedTuple):
    """What a run of words must weigh to be a quote."""

    part: float
    """If it is a part of its source."""
    most: float
    """If it is most of its source."""
    whole: float = 0
    """If it is all of its source."""


class Span(NamedTuple):
    start: int
    end: int


class Quotes:
    """The phrases of some sources. Each is known by a number, which holds within this process."""

    def __init__(self, sources: Iterable[str], bar: Bar) -> None:
        self._phrases: set[int] = set()
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # by first word
        self.unmistakable: set[int] = set()
        """The phrases that are a whole source, and weigh as much as a code does."""
        for source in sources:
            weighed = telling.weighed_words(source)
            words = [word for word, _ in weighed]
            weights = [kind.value for _, kind in weighed]
            for start, end in _shortest_runs(weights, min(bar.part, max(bar.most, _MOST * sum(weights)))):
                self._add(words[start:end])
            if len(words) <= _LONGEST_WHOLE and sum(weights) >= bar.whole and _tells_as_a_whole(weighed):
                phrase = self._add(words)
                if sum(weights) >= Kind.CODE.value:
                    self.unmistakable.add(phrase)

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def phrases_in(self, text: str) -> set[int]:
        return {phrase for phrase, _ in self._matches(telling.words(text))}

    def spans(self, text: str, spared: Container[int] = ()) -> list[Span]:
        """The characters that quotes take up, in order. Quotes that touch are one."""
        runs: list[Span] = []
        for phrase, run in self._matches(telling.words(text)):
            if phrase in spared:
                continue
            if runs and run.start <= runs[-1].end:
                runs[-1] = Span(runs[-1].start, max(run.end, runs[-1].end))
            else:
                runs.append(run)
        placed = telling.placed_words(text) if runs else []
        return [Span(placed[start].start, placed[end - 1].end) for start, end in runs]

    def _add(self, words: Sequence[str]) -> int:
        phrase = hash(tuple(words))
        self._phrases.add(phrase)
        self._lengths[words[0]].add(len(words))
        return phrase

    def _matches(self, words: Sequence[str]) -> Iterator[tuple[int, Span]]:
        """In the order of their first words."""
        words = tuple(words)
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                phrase = hash(words[start : start + length])
                if phrase in self._phrases and start + length <= len(words):
                    yield phrase, Span(start, start + length)


def cut(text: str, spans: Iterable[Span]) -> str:
    kept = []
    place = 0
    for start, end in spans:
        kept.append(text[place:start])
        place = end
    return MARKER.join((*kept, text[place:]))


def is_all_cut(text: str) -> bool:
    return MARKER in text and not telling.words(text.replace(MARKER, ""))


def _shortest_runs(weights: Sequence[float], least: float) -> Iterator[Span]:
    """The shortest run that starts at each word and weighs `least`, and the shortest that ends there."""
    yield from _runs_from_each(weights, least)
    count = len(weights)
    yield from (Span(count - end, count - start) for start, end in _runs_from_each(weights[::-1], least))


def _runs_from_each(weights: Sequence[float], least: float) -> Iterator[Span]:
    end = 0
    weight = 0.0
    for start in range(len(weights)):
        while weight < least - 1e-6 and end < len(weights):
            weight += weights[end]
            end += 1
        if weight < least - 1e-6:
            return
        yield Span(start, end)
        weight -= weights[start]


def _tells_as_a_whole(weighed: Sequence[tuple[str, Kind]]) -> bool:
    """The text "I am vegan" is worth cutting wherever it stands.

    "Continue", "password" and "thank you" are not.
    """
    kinds = [kind for _, kind in weighed]
    if any(kind in PARTICULAR for kind in kinds):
        return len(kinds) > 1 or kinds[0] is not Kind.NUMBER
    if Kind.PLAIN in kinds:
        return len(kinds) >= _LEAST_WORDS
    return Kind.CHARACTER in kinds and len(kinds) >= _LEAST_CHARACTERS
