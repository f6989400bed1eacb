"""What a skill warns of: how like tasks failed, and how often the right thing was to change nothing."""

from collections import Counter
from collections.abc import Sequence

from fieldmem_core.skills import tools
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import ParsedEpisode, Step, parse, stems

_MIN_SHARE = 0.25  # of the episodes in question, that a caution with a count must speak for
_MAX_SUCCESS_SHARE = 0.1  # of the successes, that may take an action which is warned of
_QUOTED_CHARACTERS = 160


def cautions(
    procedure: Procedure,
    successes: Sequence[ParsedEpisode],
    failures: Sequence[ParsedEpisode],
    declined: Sequence[ParsedEpisode],
) -> list[str]:
    """Whether the skill always applies, a missed step, an action that marks failures, and the usual outcome.

    `declined` are the successes on like tasks that changed nothing.
    """
    found = []
    like_tasks = len(declined) + len(successes)
    if len(declined) >= _MIN_SHARE * like_tasks:
        tally = f"{len(declined)} of {like_tasks}"
        found.append(f"{tally} like tasks rightly changed nothing; check that a change is allowed")
    counts_by_verb = {
        "missed": _missed_steps(procedure, failures),
        "tried": _stray_actions(successes, failures),
    }
    for verb, counts in counts_by_verb.items():
        for step, count in counts.most_common(1):
            if count >= _MIN_SHARE * len(failures):
                found.append(f'{count} of {len(failures)} failures {verb} "{step[:_QUOTED_CHARACTERS]}"')
    for outcome, _ in _outcomes(failures).most_common(1):
        found.append(f'a failure ended with "{outcome[:_QUOTED_CHARACTERS]}"')
    return found


def _missed_steps(procedure: Procedure, failures: Sequence[ParsedEpisode]) -> Counter[str]:
    """For each step of the procedure, how many failures got as far as that one and did not take it.

    Where tools change something, only those count, by name and in any order: lookups vary harmlessly.
    """
    missed = Counter[str]()
    needed = tools.changes(parse(step) for step in procedure.steps)
    for run in failures:
        if needed:
            called = {step.action for step in run.steps}
            missed.update([tool for tool in needed if tool not in called])
            continue
        reached = procedure.reached(run)
        if reached < len(procedure.steps):
            missed[procedure.steps[reached]] += 1
    return missed


def _stray_actions(successes: Sequence[ParsedEpisode], failures: Sequence[ParsedEpisode]) -> Counter[str]:
    """For each action that successes seldom take, how many failures took it. A lookup does no harm."""
    successes_taking = Counter[str]()
    for run in successes:
        successes_taking.update({step.action for step in run.steps})
    limit = _MAX_SUCCESS_SHARE * len(successes)
    strays = Counter[str]()
    for run in failures:
        steps = [step for step in run.steps if not tools.is_lookup(step)]
        names = [_action_as_written(step) for step in steps if successes_taking[step.action] <= limit]
        # Each counts once for a run. Unlike a set, a dictionary keeps the order, which breaks ties.
        for name in dict.fromkeys(names):
            strays[name] += 1
    return strays


def _outcomes(failures: Sequence[ParsedEpisode]) -> Counter[str]:
    """How often each outcome was reported. The latest is counted first, so that it wins a tie."""
    outcomes = Counter[str]()
    for run in reversed(failures):
        if run.episode.outcome:
            outcomes[" ".join(run.episode.outcome.split())] += 1
    return outcomes


def _action_as_written(step: Step) -> str:
    """The tool's name, or the verb of a step in free text."""
    if not step.tokens:
        return step.action
    for token in step.tokens:
        if stems(token):
            return token.strip()
    return step.tokens[0].strip()
