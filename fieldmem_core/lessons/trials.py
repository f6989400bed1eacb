"""Paired replays of one candidate, in rounds, until the answer is clear. Progress is saved as it is made."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from enum import StrEnum
from functools import partial
from typing import Any, TypedDict

from fieldmem_core.context import build
from fieldmem_core.lessons import significance
from fieldmem_core.lessons.replay import Result, Threads
from fieldmem_core.lessons.significance import Decision
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import cases, ledger, links
from fieldmem_core.store.tables.ledger import CandidateRow
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.values.cases import Case, Outcome, Run
from fieldmem_core.values.plain import to_json

_RECALLED = 5  # memories beside the candidate


class Plan(TypedDict):
    """How a pending candidate is to be tested, and stored if it helps."""

    cases: list[str]
    """Each as JSON."""
    risk: float
    budget: int
    item: dict[str, Any]
    """Further arguments of `add`."""
    without: list[int]
    """The records that neither arm is shown."""


class Arm(StrEnum):
    CONTROL = "control"
    """Without the candidate."""
    TREATED = "treated"


class Trials:
    def __init__(self, space: SpaceHandle, candidate: CandidateRow, run: Run) -> None:
        self._space = space
        self._store = space.store
        self._candidate = candidate
        self._run = run
        self._plan: Plan = json.loads(candidate.plan or "")
        self._cases = [Case.from_json(text) for text in self._plan["cases"]]
        self._trials: list[dict[str, Any]] = json.loads(candidate.trials)
        """For each case: its id, a digest of what was recalled for it, and by arm an outcome or an error."""
        self._calls = candidate.calls
        self._memories: list[list[str]] = []
        """What was recalled for each case so far."""
        self._is_pending = True

    def decide(self) -> Decision | None:
        """None if the memory was closed meanwhile, or the candidate decided or forgotten."""
        for count in significance.looks(len(self._cases)):
            self._recall_for(count)
            decision = self._look(count)
            # One unlucky control would let many useless lessons in, so none is admitted on a reused one.
            if decision and decision.status == "admitted" and self._drop_reused(count):
                decision = self._look(count)
            if decision is None:
                return None
            if decision.status != "pending":
                break
        assert decision is not None
        return self._with_failures(decision, count)

    def _look(self, count: int) -> Decision | None:
        """Replay what is missing of the first cases, and look at the evidence."""
        self._replay(count)
        if self._stopped():
            return None
        settings = self._store.settings
        costs = significance.Costs(settings.latency_cost, settings.token_cost, settings.least_gain)
        return significance.decide(
            self._pairs(count), costs, self._plan["risk"], last=count == len(self._cases)
        )

    def _with_failures(self, decision: Decision, count: int) -> Decision:
        failures = [
            (arm, trial[arm]) for trial in self._trials for arm in Arm if isinstance(trial.get(arm), str)
        ]
        if not failures:
            return decision
        treated = sum(arm is Arm.TREATED for arm, _ in failures)
        control = len(failures) - treated
        if decision.status == "admitted" and treated - control > len(self._pairs(count)):
            decision = decision._replace(status="inconclusive", reason="Most runs with it did not finish.")
        note = f"{len(failures)} of the replays failed, the first with: {failures[0][1]}"
        return decision._replace(reason=f"{decision.reason} {note}")

    def _recall_for(self, count: int) -> None:
        """Recall for further cases. What was replayed beside other memories no longer counts."""
        for number in range(len(self._memories), count):
            case = self._cases[number]
            self._memories.append(self._recalled(case))
            digest = self._store.database.digest(self._space.name, case.hash, self._memories[-1]).hex()
            if number < len(self._trials) and self._trials[number]["mark"] == digest:
                continue
            trial: dict[str, Any] = {"case": case.id, "mark": digest}
            if known := self._store.controls.get((id(self._run), digest)):
                trial |= {Arm.CONTROL: asdict(known[1]), "reused": True}
            self._trials[number : number + 1] = [trial]

    def _recalled(self, case: Case) -> list[str]:
        """Not the turn that the case recorded, whose reply would give the answer away."""
        with self._space.read() as snapshot:
            row = cases.by_id(snapshot.db, snapshot.key, [case.id]).get(case.id)
            turn = [key for key in (row.asked, row.reply) if key] if row else []
            hidden = [
                *turn,
                *links.descendants(snapshot.db, turn, [LinkKind.WRITTEN_FROM]),
                *self._plan["without"],
            ]
        settings = self._store.settings
        request = Request(case.question, _RECALLED, settings.ranking, exclude=hidden)
        return [hit.excerpt for hit in build.context(self._space, request, settings.context_tokens).hits]

    def _replay(self, count: int) -> None:
        due = [(number, arm) for number in range(count) for arm in Arm if arm not in self._trials[number]]
        due = due[: max(0, self._plan["budget"] - self._calls)]
        jobs = [(self._cases[number], self._shown(number, arm)) for number, arm in due]
        for job, result in _replayer(self._store).results(self._run, jobs, self._stopped):
            self._note(*due[job], self._with_tokens(result, jobs[job][1]))

    def _shown(self, number: int, arm: Arm) -> list[str]:
        if arm is Arm.TREATED:
            return [*self._memories[number], self._candidate.text]
        return self._memories[number]

    def _with_tokens(self, result: Result, memories: Sequence[str]) -> Result:
        if isinstance(result, str) or result.tokens is not None:
            return result
        return replace(result, tokens=sum(map(self._store.count_tokens, memories)))

    def _note(self, number: int, arm: Arm, result: Result) -> None:
        trial = self._trials[number]
        trial[arm] = result if isinstance(result, str) else asdict(result)
        self._calls += 1
        if arm is Arm.CONTROL and isinstance(result, Outcome):
            # The function is kept with it, so that no other can come to have its id.
            self._store.controls.put((id(self._run), trial["mark"]), (self._run, result))
        with self._space.write(create=False, durable=False) as tx:
            self._is_pending = ledger.change_pending(
                tx.db, self._candidate.key, trials=to_json(self._trials), calls=self._calls
            )

    def _pairs(self, count: int) -> list[significance.Pair]:
        """The outcomes of those of the first cases that ended in both arms."""
        ended = (
            trial for trial in self._trials[:count] if all(isinstance(trial.get(arm), dict) for arm in Arm)
        )
        return [(Outcome(**trial[Arm.CONTROL]), Outcome(**trial[Arm.TREATED])) for trial in ended]

    def _drop_reused(self, count: int) -> bool:
        reused = [trial for trial in self._trials[:count] if trial.pop("reused", False)]
        for trial in reused:
            del trial[Arm.CONTROL]
        return bool(reused)

    def _stopped(self) -> bool:
        return not self._is_pending or self._store.jobs.stopping.is_set()


def _replayer(store: OpenStore) -> Threads:
    settings = store.settings
    if settings.replay_backend == "threads":
        return Threads(settings.replay_workers, settings.replay_timeout)
    from fieldmem_core.lessons.replay_ray import OnRay

    return store.part(
        "ray", partial(OnRay, settings.replay_workers, settings.replay_timeout, settings.ray_address)
    )
