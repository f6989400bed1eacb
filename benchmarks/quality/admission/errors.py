"""How often a useless lesson and a good one are admitted, by simulation. Needs no solver and no data.

The trials call the decision rule directly, for speed. The first of each cell is also put through `propose`.
"""

import random
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from benchmarks.harness import percent, print_table, scratch_memory
from fieldmem_core import Space
from fieldmem_core.config import Settings
from fieldmem_core.lessons import significance
from fieldmem_core.values.cases import Case, Outcome

Reward = Callable[[random.Random, float], float]
"""Draws one reward, given what the lesson adds to its mean."""

_LESSON = "Check the date before answering."
_CASES = (2, 4, 8, 16, 32, 64, 128)
_RISK = 0.1


def rates(trials: int) -> None:
    cells: list[tuple[str, Reward, int]] = [("0.5, noise 0.1", _noisy, 8)]
    cells += [(f"pass or fail, base {b}", partial(_passes, b), n) for b in (0.2, 0.5) for n in _CASES]
    defaults, rows = Settings(), []
    costs = significance.Costs(defaults.latency_cost, defaults.token_cost, defaults.least_gain)
    with scratch_memory(reflect_after=1e9, replay_workers=1) as memory:
        for name, reward, count in cells:
            row: list[object] = [name, count]
            for gain in (0.0, 0.3):
                chance = random.Random(f"{name} {count} {gain}")
                drawn = [[_pair(reward, gain, chance) for _ in range(count)] for _ in range(trials)]
                found = [_decided(pairs, costs) for pairs in drawn]
                if _proposed(memory.space(f"{len(rows)}-{gain}"), drawn[0]) != found[0]:
                    raise SystemExit(f"The simulation and propose disagree: {name}, {count} cases.")
                statuses, calls = zip(*found, strict=True)
                row += [
                    percent([status == "admitted" for status in statuses], interval=True),
                    percent([status == "inconclusive" for status in statuses]),
                    f"{np.mean(calls):.1f}",
                ]
            rows.append(row)
    header = [f"{kind}: {c}" for kind in ("useless", "+0.3") for c in ("admitted", "inconclusive", "calls")]
    print_table([f"reward ({trials} trials a cell)", "cases", *header], rows)


def _decided(pairs: Sequence[significance.Pair], costs: significance.Costs) -> tuple[str, int]:
    for count in significance.looks(len(pairs)):
        status = significance.decide(pairs[:count], costs, _RISK, last=count == len(pairs)).status
        if status != "pending":
            break
    return status, 2 * count


def _proposed(space: Space, pairs: Sequence[significance.Pair]) -> tuple[str, int]:
    def run(case: Case, memories: list[str]) -> Outcome:
        return pairs[case.seed][_LESSON in memories]

    cases = [Case(input=f"Task {n}", seed=n) for n in range(len(pairs))]
    verdict = space.propose(_LESSON, cases=cases, run=run, risk=_RISK, budget=2 * len(cases))
    return verdict.status, verdict.calls


def _pair(reward: Reward, gain: float, chance: random.Random) -> significance.Pair:
    return _outcome(reward(chance, 0)), _outcome(reward(chance, gain))


def _outcome(reward: float) -> Outcome:
    return Outcome(reward, tokens=0, seconds=0)


def _noisy(chance: random.Random, gain: float) -> float:
    return chance.gauss(0.5 + gain, 0.1)


def _passes(base: float, chance: random.Random, gain: float) -> float:
    return float(chance.random() < base + gain)
