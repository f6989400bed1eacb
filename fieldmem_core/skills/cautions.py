"""What failed episodes warn of."""

from collections import Counter
from collections.abc import Sequence

from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import ParsedEpisode, Step, stems

_COMMON = 0.25  # share of the failures that a caution must speak for
_RARE = 0.1  # share of the successes that may take an action which is warned of
_CHARACTERS = 160


def cautions(
    procedure: Procedure, successes: Sequence[ParsedEpisode], failures: Sequence[ParsedEpisode]
) -> list[str]:
    """At most three: the step most often missed, the action that marks failures, and the usual outcome."""
    found = []
    reached = (procedure.reached(run) for run in failures)
    missed = Counter(procedure.steps[n] for n in reached if n < len(procedure.steps))
    usual = Counter(action for run in successes for action in {step.action for step in run.steps})
    strays = Counter(
        name
        for run in failures
        for name in dict.fromkeys(_name(s) for s in run.steps if usual[s.action] <= _RARE * len(successes))
    )
    for counts, verb in ((missed, "missed"), (strays, "tried")):
        for what, count in counts.most_common(1):
            if count >= _COMMON * len(failures):
                found.append(f'{count} of {len(failures)} failures {verb} "{what[:_CHARACTERS]}"')
    outcomes = Counter(" ".join(text.split()) for run in reversed(failures) if (text := run.episode.outcome))
    return [*found, *(f'a failure ended with "{text[:_CHARACTERS]}"' for text, _ in outcomes.most_common(1))]


def _name(step: Step) -> str:
    """The action as it was written, without its arguments."""
    if not step.tokens:
        return step.action
    return next((token for token in step.tokens if stems(token)), step.tokens[0]).strip()
