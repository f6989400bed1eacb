"""A procedure, its text, and how far an episode follows it."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core.skills.steps import SLOT, ParsedEpisode, Step, bare, parse


class Procedure(NamedTuple):
    task: str
    steps: tuple[str, ...]

    def text(self, cautions: Sequence[str] = ()) -> str:
        return "\n".join((f"{self.task.rstrip('.?!')}:", *self.steps, *(f"Caution: {c}" for c in cautions)))

    def reached(self, run: ParsedEpisode, *, exact: bool = True) -> int:
        """How many of the steps, from the first on, the run takes in order; unless `exact`, by action."""
        rest = iter(run.steps)
        for number, pattern in enumerate(map(parse, self.steps)):
            if not any(_fits(pattern, step) if exact else pattern.action == step.action for step in rest):
                return number
        return len(self.steps)


def _fits(pattern: Step, step: Step) -> bool:
    if not pattern.tokens:
        return pattern.action == step.action and all(
            key in step.arguments and (SLOT.search(value) or step.arguments[key] == value)
            for key, value in pattern.arguments.items()
        )
    rest = map(bare, step.tokens)
    return all(token in rest for token in map(bare, pattern.tokens) if not SLOT.fullmatch(token))
