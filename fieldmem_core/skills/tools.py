"""What a tool call does, as far as the tool's name tells: look something up, give up, or change something.

Which lookups an agent makes, and how often, varies from one attempt to the next. What it changes says which
task it solved.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from fieldmem_core.skills.steps import Step

_LOOKUP_VERBS = frozenset(
    "calculate describe fetch find get list look lookup query read retrieve search show think view".split()  # noqa: SIM905
)
_HAND_OFF = re.compile(r"\b(?:to (?:a )?humans?|hand ?off|escalate)\b")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_NAMESPACE = re.compile(r".*(?:[.:/]|__)(?=\w)")


@lru_cache(maxsize=1024)
def in_words(tool: str) -> str:
    """The name as plain words: "shop.refundOrder" gives "refund order"."""
    return _WORD_BREAK.sub(" ", _NAMESPACE.sub("", tool)).strip().lower()


def is_lookup(step: Step) -> bool:
    return not step.tokens and in_words(step.action).partition(" ")[0] in _LOOKUP_VERBS


def is_hand_off(step: Step) -> bool:
    return not step.tokens and bool(_HAND_OFF.search(in_words(step.action)))


def is_change(step: Step) -> bool:
    """A call of any other tool. A step in free text is none of the three."""
    return not (step.tokens or is_lookup(step) or is_hand_off(step))


def changes(steps: Iterable[Step]) -> list[str]:
    """The tools among the steps that change something, each once, in order."""
    return list(dict.fromkeys(step.action for step in steps if is_change(step)))


def changes_nothing(steps: Iterable[Step]) -> bool:
    return all(is_lookup(step) or is_hand_off(step) for step in steps)


def only_hands_off(steps: Iterable[Step]) -> bool:
    """Apart from lookups, the steps do nothing but pass the task to someone else."""
    rest = [step for step in steps if not is_lookup(step)]
    return bool(rest) and all(is_hand_off(step) for step in rest)
