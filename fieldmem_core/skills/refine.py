"""Refine a procedure: test it on episodes that it was not made from, score it, try again, keep the best.

`aligned` and `written` each yield versions of a procedure, one by alignment and the other by an LLM. `best`
draws from either until the maturity score, PEMS, has stopped rising.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fieldmem_core.models.llm import Llm
from fieldmem_core.skills import prompts
from fieldmem_core.skills.alignment import align
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import ParsedEpisode
from fieldmem_core.values.arrays import Floats

AGREEMENTS = (0.0, 0.5, 0.7, 0.85, 0.95)
"""Round by round, the share of the episodes that must take a step for it to stay."""

_MIN_GAIN = 0.01  # a smaller rise of the score is no gain
_PATIENCE = 2  # rounds in a row without a gain, after which refining stops
_MIN_SUCCESS = 0.8  # under this success rate, a round without a gain is no sign of maturity
_MIN_LENGTH = 3  # words; from here on the logarithm is over 1, which keeps the score under 1
_FOLDS = 3  # of the cross-validation
_MAX_EPISODES = 60  # only the latest episodes of a skill are used, which bounds its cost

Test = Callable[[Procedure, Sequence[ParsedEpisode], Sequence[ParsedEpisode]], list[float]]
"""Given a procedure, the runs that it was made from and held-out runs: its scores on those, from 0 to 1."""


class Version(NamedTuple):
    """A procedure as one round left it."""

    procedure: Procedure
    success: float
    """Its mean score on held-out episodes."""
    maturity: float = 0.0
    """Its PEMS, which `best` fills in."""


class _Fold(NamedTuple):
    made_from: list[ParsedEpisode]
    held_out: list[ParsedEpisode]


def follows(
    procedure: Procedure, made_from: Sequence[ParsedEpisode], held_out: Sequence[ParsedEpisode]
) -> list[float]:
    """The `Test` that needs no replay: 1 for each held-out run that takes all the steps, and 0 for others."""
    exact = len(made_from) > 1  # one run cannot show which words vary
    return [float(procedure.reached(run, exact=exact) == len(procedure.steps)) for run in held_out]


def pems(success: float, length: int, change: float) -> float:
    """The maturity score, from 0 to 1. It is high for a procedure that works, is short and has settled.

    Args:
        success: Its success rate.
        length: Its number of words.
        change: Its cosine distance from the version before it.
    """
    return success / math.log(max(length, _MIN_LENGTH)) * (1 - change)


def best(versions: Iterator[Version], embed: Callable[[str], Floats]) -> Version:
    """Draw versions until the score has stopped rising, and return the most mature."""
    scored: list[Version] = []
    previous_vector = None
    rounds_without_gain = 0
    for version in versions:
        text = version.procedure.text()
        vector = embed(text)
        change = 0.0
        if previous_vector is not None:
            distance = 1 - float(vector @ previous_vector)
            change = min(max(distance, 0.0), 1.0)
        previous_vector = vector

        score = pems(version.success, len(text.split()), change)
        best_score = max((earlier.maturity for earlier in scored), default=0.0)
        scored.append(version._replace(maturity=score))
        if version.success >= _MIN_SUCCESS and score < best_score + _MIN_GAIN:
            rounds_without_gain += 1
        else:
            rounds_without_gain = 0
        if rounds_without_gain == _PATIENCE:
            break
    # A tie goes to the latest version: where none has worked, the most refined claims least.
    return max(reversed(scored), key=lambda version: version.maturity)


def aligned(runs: Sequence[ParsedEpisode], test: Test) -> Iterator[Version]:
    """Ever stricter alignments. Each is made from all the runs, and its success is cross-validated."""
    runs = runs[-_MAX_EPISODES:]
    folds = [_fold(runs, number) for number in range(min(_FOLDS, len(runs)))]
    # A test may be a costly replay, so no procedure is tested twice on one fold.
    tested: dict[tuple[Procedure, int], list[float]] = {}
    previous = None
    for agreement in AGREEMENTS:
        scores = []
        for number, fold in enumerate(folds):
            trial = align(fold.made_from, agreement)
            if (trial, number) not in tested:
                tested[trial, number] = test(trial, fold.made_from, fold.held_out)
            scores += tested[trial, number]
        version = Version(align(runs, agreement), success=sum(scores) / len(scores))
        if version != previous:
            yield version
        previous = version


def written(runs: Sequence[ParsedEpisode], test: Test, llm: Llm) -> Iterator[Version]:
    """The LLM's versions, until it repeats itself. It never sees the episodes that they are tested on."""
    fold = _fold(runs[-_MAX_EPISODES:], 0)
    procedure = prompts.write(llm, fold.made_from)
    max_rounds = len(AGREEMENTS)  # as many as alignment gets
    for round_number in range(1, max_rounds + 1):
        scores = test(procedure, fold.made_from, fold.held_out)
        success = sum(scores) / len(scores)
        yield Version(procedure, success)
        if round_number == max_rounds:
            return
        rewritten = prompts.rewrite(llm, fold.made_from, procedure, success)
        if rewritten == procedure:
            return
        procedure = rewritten


def _fold(runs: Sequence[ParsedEpisode], number: int) -> _Fold:
    """Hold out one run in `_FOLDS`, starting with the run of this number."""
    return _Fold(
        made_from=[run for index, run in enumerate(runs) if index % _FOLDS != number],
        held_out=list(runs[number::_FOLDS]),
    )
