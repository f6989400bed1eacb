"""Offer true and false sentences, admit on one claim, and score on its sibling."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import percent, print_table, scratch_memory
from benchmarks.quality.admission import solver
from benchmarks.quality.admission.claims import Claim, Group, groups
from fieldmem_core import Space
from fieldmem_core.values.cases import Case, Outcome
from fieldmem_core.values.records import Hit

SETTINGS: dict[str, Any] = {"reflect_after": 1e9, "replay_workers": 1}
WAYS = ("no memory", "admit everything", "admission only", "full controller")
_ROUNDS = 3


@dataclass(eq=False)
class ClaimReplay:
    """The solver as a `run`. It reads the first `k` of what is recalled, and the candidate beside them."""

    k: int
    stored: set[str] = field(default_factory=set)
    """What has been admitted so far, which tells the candidate from the rest."""

    def __call__(self, case: Case, memories: list[str]) -> Outcome:
        recalled = [text for text in memories if text in self.stored]
        answer = self.solve(case, recalled[: self.k] + [text for text in memories if text not in self.stored])
        # No seconds, or the cache would sway the verdicts.
        return Outcome(answer.probability, tokens=answer.tokens, seconds=0)

    def solve(self, case: Case, shown: list[str]) -> solver.Answer:
        return solver.judge(case.input, shown, case.expected, solver.PROMPT)


@dataclass
class Result:
    answers: list[solver.Answer] = field(default_factory=list)
    shown: list[list[str]] = field(default_factory=list)
    verdicts: dict[str, Any] = field(default_factory=dict)
    practice_calls: int = 0


def recall(space: Space, question: str, k: int) -> list[Hit]:
    """The start of what a replay is given."""
    return space.context(question, k=5).hits[:k]


def admit(space: Space, sample: Sequence[Group], k: int) -> dict[str, Any]:
    """Each sentence's verdict."""
    run, verdicts = ClaimReplay(k), {}
    for group in sample:
        case = Case(input=group.admission.text, expected=group.admission.supported)
        for text in group.offered:
            verdicts[text] = space.propose(text, cases=[case], run=run, risk=0.5)
            if verdicts[text].admitted:
                run.stored.add(text)
    return verdicts


def compare(data: Path, count: int | None, k: int, split: str = "test") -> None:
    solver.load()
    sample = groups(data, split, count)
    results = {way: _play(way, sample, k) for way in WAYS}
    print(f"{len(sample)} groups of the {split} file, k = {k}\n")
    _print_answers(results, sample)
    _print_verdicts(results, sample)
    _print_differences(results)


def _play(way: str, sample: Sequence[Group], k: int) -> Result:
    result = Result()
    with scratch_memory(**SETTINGS, utility=way == "full controller") as memory:
        space = memory.space("facts")
        if way == "admit everything":
            for text in (text for group in sample for text in group.offered):
                space.add(text)
        elif way != "no memory":
            result.verdicts = admit(space, sample, k)
        if way == "full controller":
            result.practice_calls = _practise(space, [group.admission for group in sample], k)
            print("The controller's log:", dict(Counter(a.action for a in space.adjustments(None))))
        for claim in (group.sibling for group in sample):
            shown = [hit.text for hit in recall(space, claim.text, k)]
            result.shown.append(shown)
            result.answers.append(solver.judge(claim.text, shown, claim.supported, solver.PROMPT))
    return result


def _practise(space: Space, claims: Sequence[Claim], k: int) -> int:
    """Give the controller outcomes to act on. Returns the number of solver calls."""
    calls = 0
    for _ in range(_ROUNDS):
        for claim in claims:
            if hits := recall(space, claim.text, k):
                answer = solver.judge(claim.text, [hit.text for hit in hits], claim.supported, solver.PROMPT)
                space.observe(hits, answer.probability)
                calls += 1
        space.consolidate()
    return calls


def _print_answers(results: dict[str, Result], sample: Sequence[Group]) -> None:
    ceiling = Result(
        [solver.judge(g.sibling.text, [g.true], g.sibling.supported, solver.PROMPT) for g in sample],
        [[group.true] for group in sample],
    )
    rows = []
    for way, result in (results | {"the true sentence, given": ceiling}).items():
        tokens = [answer.tokens for answer in result.answers]
        pairs = list(zip(sample, result.shown, strict=True))
        rows.append(
            [
                way,
                percent([answer.right for answer in result.answers], interval=True),
                _mean(tokens),
                percent([group.true in shown for group, shown in pairs]),
                percent([group.false in shown for group, shown in pairs]),
                sum(verdict.calls for verdict in result.verdicts.values()),
                result.practice_calls,
            ]
        )
    header = ["accuracy", "prompt tokens", "true shown", "false twin shown", "replay calls", "practice calls"]
    print_table(["", *header], rows)


def _print_verdicts(results: dict[str, Result], sample: Sequence[Group]) -> None:
    rows = []
    for way in WAYS[2:]:
        for kind in ("true", "false"):
            verdicts = [results[way].verdicts[getattr(group, kind)] for group in sample]
            shares = (
                percent([verdict.status == status for verdict in verdicts], interval=True)
                for status in ("admitted", "rejected", "inconclusive")
            )
            rows.append([way, kind, *shares])
    print_table(["", "sentences", "admitted", "rejected", "inconclusive"], rows)


def _print_differences(results: dict[str, Result]) -> None:
    rows = []
    for way, other in [(w, o) for w in WAYS[2:] for o in WAYS[: WAYS.index(w)]]:
        pairs = list(zip(results[way].answers, results[other].answers, strict=True))
        rows.append(
            [
                f"{way}, against {other}",
                percent([a.right - b.right for a, b in pairs], interval=True),
                _mean([a.tokens - b.tokens for a, b in pairs]),
            ]
        )
    print_table(["paired difference", "accuracy", "prompt tokens"], rows)


def _mean(values: Sequence[float]) -> str:
    return f"{np.mean(values):.1f} ± {1.96 * np.std(values, ddof=1) / np.sqrt(len(values)):.1f}"
