"""Telling a second try at a failed call from another job for the same tool."""

import re
from collections.abc import Sequence

from fieldmem_core.skills import steps, tools
from fieldmem_core.text import terms
from fieldmem_core.values.attempts import Attempt

_REFUSAL = re.compile(r"declined|denied|rejected|insufficient|not allowed", re.IGNORECASE)
_MOST_LATER = 20  # calls among which the second try is looked for, so that a long turn costs linear time


def that_worked(attempts: Sequence[Attempt], place: int, request: str) -> int | None:
    """The place of the call that made good the failed one at `place`."""
    failed = attempts[place]
    for later, each in enumerate(attempts[place + 1 : place + 1 + _MOST_LATER], place + 1):
        # Calls of one round were all made before any result was seen.
        is_after = each.tool == failed.tool and each.round > failed.round
        if is_after and not each.error and not _is_another_job(failed, each, request):
            return later
    return None


def changed(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """The names of the arguments that differ."""
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def _is_another_job(failed: Attempt, later: Attempt, request: str) -> bool:
    before, after = (steps.parse(each.step).arguments for each in (failed, later))
    replaced = [name for name in changed(before, after) if name in before and name in after]
    asked = set(terms.words(request))
    for name in replaced:
        old, new = set(terms.words(before[name])), set(terms.words(after[name]))
        if old - new and new - old and old ^ new <= asked:  # "pay Anna and Bob"
            return True
    # A refusal is of the job itself, unless it blames an argument: "card declined".
    blamed = set(terms.keywords(failed.error))
    is_blamed = any(blamed.intersection(tools.in_words(name).split()) for name in replaced)
    return bool(replaced and _REFUSAL.search(failed.error)) and not is_blamed
