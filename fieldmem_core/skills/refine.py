"""PEMS: test a procedure on episodes that it was not made from, score it, refine it, and keep the best."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fieldmem_core.models.llm import Llm
from fieldmem_core.skills import prompts as prompting
from fieldmem_core.skills.alignment import align
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import ParsedEpisode
from fieldmem_core.values.arrays import Floats

AGREEMENTS = (0.0, 0.5, 0.7, 0.85, 0.95)
"""Round by round, the share of the episodes that must take a step for it to stay."""

_EPSILON = 0.01
_PATIENCE = 2  # rounds without a gain
_WORKS = 0.8  # success; under it, a round without a gain is no sign of maturity
_FOLDS = 3
_SAMPLE = 60  # the latest episodes of a skill, which bounds its cost

Test = Callable[[Procedure, Sequence[ParsedEpisode], Sequence[ParsedEpisode]], list[float]]
"""How a procedure, made from the first runs, does on the second."""


class Version(NamedTuple):
    procedure: Procedure
    success: float
    maturity: float = 0.0


def follows(
    procedure: Procedure, made_from: Sequence[ParsedEpisode], held_out: Sequence[ParsedEpisode]
) -> list[float]:
    exact = len(made_from) > 1  # one run cannot show which words vary
    return [float(procedure.reached(run, exact=exact) == len(procedure.steps)) for run in held_out]


def pems(success: float, length: int, change: float) -> float:
    return success / math.log(max(length, 3)) * (1 - change)  # from 3 on, the logarithm is over 1


def best(versions: Iterator[Version], embed: Callable[[str], Floats]) -> Version:
    """Draws versions until the score has stopped rising."""
    scored: list[Version] = []
    before, idle = None, 0
    for version in versions:
        text = version.procedure.text()
        vector = embed(text)
        change = 0.0 if before is None else min(max(1 - float(vector @ before), 0.0), 1.0)
        score = pems(version.success, len(text.split()), change)
        top = max((each.maturity for each in scored), default=0.0)
        idle = idle + 1 if version.success >= _WORKS and score < top + _EPSILON else 0
        scored.append(version._replace(maturity=score))
        before = vector
        if idle == _PATIENCE:
            break
    # Where none has worked, the most refined claims least.
    return max(reversed(scored), key=lambda version: version.maturity)


def aligned(runs: Sequence[ParsedEpisode], test: Test) -> Iterator[Version]:
    """Ever stricter alignments. Each is made from all the runs, and its success is cross-validated."""
    runs = runs[-_SAMPLE:]
    folds = [_split(runs, n) for n in range(min(_FOLDS, len(runs)))]
    results: dict[tuple[Procedure, int], list[float]] = {}
    last = None
    for agreement in AGREEMENTS:
        scores = []
        for n, (made_from, held_out) in enumerate(folds):
            trial = align(made_from, agreement)
            if (trial, n) not in results:  # a replay may be dear
                results[trial, n] = test(trial, made_from, held_out)
            scores += results[trial, n]
        version = Version(align(runs, agreement), sum(scores) / len(scores))
        if version != last:
            yield version
        last = version


def written(runs: Sequence[ParsedEpisode], test: Test, llm: Llm) -> Iterator[Version]:
    """The LLM's versions. It never sees the episodes that they are tested on."""
    made_from, held_out = _split(runs[-_SAMPLE:], 0)
    procedure = prompting.write(llm, made_from)
    for rounds_left in reversed(range(len(AGREEMENTS))):
        scores = test(procedure, made_from, held_out)
        success = sum(scores) / len(scores)
        yield Version(procedure, success)
        if (
            not rounds_left
            or (rewritten := prompting.rewrite(llm, made_from, procedure, success)) == procedure
        ):
            return
        procedure = rewritten


def _split(runs: Sequence[ParsedEpisode], fold: int) -> tuple[list[ParsedEpisode], list[ParsedEpisode]]:
    return [run for n, run in enumerate(runs) if n % _FOLDS != fold], list(runs[fold::_FOLDS])
