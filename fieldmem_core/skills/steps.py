"""Parse an episode: each step's action and arguments, and which words of the task are mere values.

A step is either a tool call, `book(city="Oslo", nights=2)`, or free text, "put the mug on the shelf".
"""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from fieldmem_core.text.terms import KIND_BITS, STOP_WORDS, word_term, words
from fieldmem_core.values.lazy import cached_property
from fieldmem_core.values.records import Episode

# Two groups: the tool's name, and all of its arguments.
_CALL = regex.compile(r"([\w.:/-]+)\((|[\w-]+=.*)\)", regex.DOTALL)
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
# Two groups: the key and the value. The value ends at a comma outside quotes and brackets; (?3) recurses
# into nested brackets.
_ARGUMENT = regex.compile(rf'([\w-]+)=((?:{_QUOTED}|([\[{{](?:{_QUOTED}|[^\[\]{{}}"]|(?3))*+[\]}}])|[^,])*+)')
# With the space before it: a slot, a Chinese or Japanese character, a word such as "a.txt", or a sign.
_TOKEN = regex.compile(r"\s*(?:\{\w+\}|[\p{Han}\p{Hiragana}\p{Katakana}]|\w+(?:[-./@'’:]\w+)*|\S)")
SLOT = regex.compile(r"\{\w+\}")

LONGEST_VALUE = 80  # characters; a longer argument is prose or data

# These bound the cost of aligning.
_MAX_STEPS = 200  # of an episode; those in the middle are left out
_MAX_TOKENS = 60  # of a text
_MAX_CHARACTERS = 2000  # of a text

_STEM_MASK = 2**40 - 1  # so much of a word's hash is kept


class Step(NamedTuple):
    """One step, parsed."""

    action: str
    """The tool's name, or the stem of the first word that says something."""
    tokens: tuple[str, ...]
    """Free text, each token with the space before it. Empty for a tool call."""
    arguments: dict[str, str]
    """A tool call's arguments, with their values as they were written. Empty for free text."""
    terms: frozenset[str]
    """The stems of all but the action."""


def tokens(text: str) -> tuple[str, ...]:
    """Words and signs, each with the space before it, so that joining them gives the text again."""
    single_spaced = " " + " ".join(text[:_MAX_CHARACTERS].split())
    return tuple(_TOKEN.findall(single_spaced)[:_MAX_TOKENS])


def bare(token: str) -> str:
    """The token as it is compared: without its space, and without case."""
    return token.strip().casefold()


def stem(word: str) -> str:
    """A short hash, in hexadecimal, that the forms of a word share. Skills are stored with these."""
    without_kind = word_term(word) >> KIND_BITS.bit_length()
    return format(without_kind & _STEM_MASK, "x")


def stems(text: str) -> list[str]:
    """The stem of each word that is neither a stop word nor a number."""
    found = words(text[:_MAX_CHARACTERS])
    return [stem(word) for word in found if word not in STOP_WORDS and not word.isdigit()]


def parse(text: str) -> Step:
    """Read a step of an episode or of a procedure."""
    if call := _CALL.fullmatch(text.strip()):
        arguments = {found[1]: found[2] for found in _ARGUMENT.finditer(call[2][:_MAX_CHARACTERS])}
        short_values = " ".join(value for value in arguments.values() if len(value) <= LONGEST_VALUE)
        return Step(action=call[1], tokens=(), arguments=arguments, terms=frozenset(stems(short_values)))
    word_stems = stems(SLOT.sub(" ", text))
    action = word_stems[0] if word_stems else bare(text)
    return Step(action=action, tokens=tokens(text), arguments={}, terms=frozenset(word_stems[1:]))


@dataclass(eq=False)
class ParsedEpisode:
    """An episode, parsed on demand. It compares by identity, so it can be the key of a dictionary."""

    episode: Episode

    @cached_property
    def steps(self) -> list[Step]:
        """Its steps; of a very long episode, only the first and the last ones."""
        texts = self.episode.steps
        if len(texts) > _MAX_STEPS:
            half = _MAX_STEPS // 2
            texts = texts[:half] + texts[-half:]
        return [parse(text) for text in texts]

    @cached_property
    def task(self) -> list[str]:
        """The stems of its task."""
        return stems(self.episode.task)

    @cached_property
    def values(self) -> frozenset[str]:
        """The stems that the task hands to its steps, such as "mug" in "wash the mug".

        The task's first word and the names of actions are no values.
        """
        in_steps = {term for step in self.steps for term in step.terms}
        verbs = set(self.task[:1])
        for action in {step.action for step in self.steps}:
            verbs.update(stems(action)[:1])
        return frozenset(in_steps.intersection(self.task) - verbs)

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """The stems of the task without its values, sorted."""
        return tuple(sorted(set(self.task) - self.values))
