"""A procedure, its text, and how far an episode follows it."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core.skills.steps import SLOT, ParsedEpisode, Step, bare, parse


class Procedure(NamedTuple):
    """A kind of task and the steps that solve it. Both may have slots, such as {item}."""

    task: str
    steps: tuple[str, ...]

    def text(self, cautions: Sequence[str] = ()) -> str:
        """As it is stored and shown: the task, a line for each step, and a line for each caution."""
        heading = self.task.rstrip(".?!") + ":"
        caution_lines = [f"Caution: {caution}" for caution in cautions]
        return "\n".join((heading, *self.steps, *caution_lines))

    def reached(self, run: ParsedEpisode, *, exact: bool = True) -> int:
        """How many of the steps, from the first on, the run takes in order. It may take others in between.

        Unless `exact`, only the actions are compared, and not their words or arguments.
        """
        fits = _fits if exact else _has_same_action
        remaining = iter(run.steps)  # each search goes on from where the last one stopped
        for number, text in enumerate(self.steps):
            pattern = parse(text)
            if not any(fits(pattern, step) for step in remaining):
                return number
        return len(self.steps)


def _has_same_action(pattern: Step, step: Step) -> bool:
    return pattern.action == step.action


def _fits(pattern: Step, step: Step) -> bool:
    if pattern.tokens:
        return _fits_text(pattern, step)
    return _fits_call(pattern, step)


def _fits_call(pattern: Step, step: Step) -> bool:
    """The same tool, with all of the pattern's arguments. A slot stands for any value."""
    if pattern.action != step.action:
        return False
    for key, value in pattern.arguments.items():
        if key not in step.arguments:
            return False
        if not SLOT.search(value) and step.arguments[key] != value:
            return False
    return True


def _fits_text(pattern: Step, step: Step) -> bool:
    """The step has all of the pattern's fixed words, in order."""
    remaining = map(bare, step.tokens)  # an iterator, so `in` goes on from the last word that it found
    return all(word in remaining for word in map(bare, pattern.tokens) if not SLOT.fullmatch(word))
