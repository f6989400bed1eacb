"""Reading an episode: each step's action and arguments, and which words of the task are mere values."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from fieldmem_core.text.terms import STOP_WORDS, word_term, words
from fieldmem_core.values.records import Episode

_CALL = regex.compile(r"([\w.:/-]+)\((|[\w-]+=.*)\)", regex.DOTALL)
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ARGUMENT = regex.compile(rf'([\w-]+)=((?:{_QUOTED}|([\[{{](?:{_QUOTED}|[^\[\]{{}}"]|(?3))*+[\]}}])|[^,])*+)')
_TOKEN = regex.compile(r"\s*(?:\{\w+\}|[\p{Han}\p{Hiragana}\p{Katakana}]|\w+(?:[-./@'’:]\w+)*|\S)")
SLOT = regex.compile(r"\{\w+\}")

LONGEST_VALUE = 80  # characters; a longer argument is prose or data

# They bound the cost of aligning.
_MOST_STEPS = 200
_MOST_TOKENS = 60
_MOST_CHARACTERS = 2000


class Step(NamedTuple):
    action: str
    """The tool's name, or the stem of the first word that says something."""
    tokens: tuple[str, ...]
    """Free text, each token with the space before it. Empty for a tool call."""
    arguments: dict[str, str]
    terms: frozenset[str]
    """The stems of all but the action."""


def tokens(text: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(" " + " ".join(text[:_MOST_CHARACTERS].split()))[:_MOST_TOKENS])


def bare(token: str) -> str:
    return token.strip().casefold()


def stem(word: str) -> str:
    """A short mark that the forms of a word share."""
    return format(word_term(word) >> 3 & 0xFFFFFFFFFF, "x")


def stems(text: str) -> list[str]:
    """Without stop words and numbers."""
    return [stem(w) for w in words(text[:_MOST_CHARACTERS]) if w not in STOP_WORDS and not w.isdigit()]


def parse(text: str) -> Step:
    if call := _CALL.fullmatch(text.strip()):
        arguments = {found[1]: found[2] for found in _ARGUMENT.finditer(call[2][:_MOST_CHARACTERS])}
        short = " ".join(value for value in arguments.values() if len(value) <= LONGEST_VALUE)
        return Step(call[1], (), arguments, frozenset(stems(short)))
    action, *rest = stems(SLOT.sub(" ", text)) or [bare(text)]
    return Step(action, tokens(text), {}, frozenset(rest))


@dataclass(eq=False)
class ParsedEpisode:
    """An episode, read."""

    episode: Episode

    @cached_property
    def steps(self) -> list[Step]:
        texts = self.episode.steps
        if len(texts) > _MOST_STEPS:
            texts = texts[: _MOST_STEPS // 2] + texts[-_MOST_STEPS // 2 :]
        return [parse(text) for text in texts]

    @cached_property
    def task(self) -> list[str]:
        return stems(self.episode.task)

    @cached_property
    def values(self) -> frozenset[str]:
        """What the task hands to its steps. Its first word and the names of actions are no values."""
        handed = {term for step in self.steps for term in step.terms}
        actions = {part for action in {step.action for step in self.steps} for part in stems(action)[:1]}
        return frozenset(handed.intersection(self.task) - actions - set(self.task[:1]))

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """The task without its values."""
        return tuple(sorted(set(self.task) - self.values))
