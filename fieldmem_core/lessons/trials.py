"""Paired replays of one candidate, in rounds, until the answer is clear. Progress is saved as it is made."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from fieldmem_core.context import build as reading
from fieldmem_core.lessons import significance as deciding
from fieldmem_core.lessons.replay import Result, Threads
from fieldmem_core.lessons.significance import Decision
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import cases, ledger, records
from fieldmem_core.values.cases import Case, Outcome, Run

_RECALLED = 5  # memories beside the candidate
_CONTROL, _TREATED = "control", "treated"


class Trials:
    def __init__(self, engine: Engine, space: str, candidate: ledger.Row, run: Run) -> None:
        self._engine, self._space, self._candidate, self._run = engine, space, candidate, run
        self._plan = json.loads(candidate.plan)
        self._cases = [Case.from_json(text) for text in self._plan["cases"]]
        self._done: list[dict[str, Any]] = json.loads(candidate.trials)
        self._calls: int = candidate.calls
        self._memories: list[list[str]] = []
        self._standing = True

    def decide(self) -> Decision | None:
        """None if the memory was closed meanwhile, or the candidate decided or forgotten."""
        settings = self._engine.settings
        costs = deciding.Costs(settings.latency_cost, settings.token_cost, settings.least_gain)
        for count in deciding.looks(len(self._cases)):
            self._open(count)
            for confirmed in (False, True):
                self._replay(count)
                if self._stopped():
                    return None
                last = count == len(self._cases)
                decision = deciding.decide(self._pairs(count), costs, self._plan["risk"], last=last)
                # One unlucky control would let many useless lessons in, so none is admitted on a reused one.
                if confirmed or decision.status != "admitted" or not self._drop_reused(count):
                    break
            if decision.status != "pending":
                break
        errors = [
            trial[arm]
            for trial in self._done
            for arm in (_CONTROL, _TREATED)
            if isinstance(trial.get(arm), str)
        ]
        failed = [
            sum(isinstance(trial.get(arm), str) for trial in self._done) for arm in (_CONTROL, _TREATED)
        ]
        if decision.status == "admitted" and failed[1] - failed[0] > len(self._pairs(count)):
            decision = decision._replace(status="inconclusive", reason="Most runs with it did not finish.")
        note = f" {len(errors)} of the replays failed, the first with: {errors[0]}" if errors else ""
        return decision._replace(reason=decision.reason + note)

    def _open(self, count: int) -> None:
        """Recall for further cases. What was replayed beside other memories no longer counts."""
        for number in range(len(self._memories), count):
            case = self._cases[number]
            self._memories.append(self._recalled(case))
            mark = self._engine.database.digest(self._space, case.hash, self._memories[-1]).hex()
            trial: dict[str, Any] = {"case": case.id, "mark": mark}
            if number < len(self._done) and self._done[number]["mark"] == mark:
                continue
            if known := self._engine.controls.get((id(self._run), mark)):
                trial |= {_CONTROL: asdict(known[1]), "reused": True}
            self._done[number : number + 1] = [trial]

    def _recalled(self, case: Case) -> list[str]:
        """Not the turn that the case recorded, whose reply would give the answer away."""
        with self._engine.database.read() as db:
            row = cases.by_id(db, self._candidate.space, [case.id]).get(case.id)
            turn = [key for key in (row.asked, row.reply) if key] if row else []
            hidden = [*turn, *records.descendants(db, turn, [records.SEEN]), *self._plan["without"]]
        settings = self._engine.settings
        request = Request(case.question, _RECALLED, settings.ranking, exclude=hidden)
        packed = reading.context(self._engine, [self._space], request, settings.context_tokens)
        return [hit.excerpt for hit in packed.hits]

    def _replay(self, count: int) -> None:
        due = [(n, arm) for n in range(count) for arm in (_CONTROL, _TREATED) if arm not in self._done[n]]
        due = due[: max(0, self._plan["budget"] - self._calls)]
        jobs = [
            (self._cases[n], self._memories[n] + [self._candidate.text] * (arm == _TREATED)) for n, arm in due
        ]
        for job, result in _replayer(self._engine).results(self._run, jobs, self._stopped):
            self._note(*due[job], self._with_tokens(result, jobs[job][1]))

    def _with_tokens(self, result: Result, memories: Sequence[str]) -> Result:
        if isinstance(result, str) or result.tokens is not None:
            return result
        return replace(result, tokens=sum(map(self._engine.count_tokens, memories)))

    def _note(self, number: int, arm: str, result: Result) -> None:
        trial = self._done[number]
        trial[arm] = result if isinstance(result, str) else asdict(result)
        self._calls += 1
        if arm == _CONTROL and isinstance(result, Outcome):
            # The function is kept with it, so that no other can come to have its id.
            self._engine.controls.put((id(self._run), trial["mark"]), (self._run, result))
        with self._engine.database.write(self._space, derived=True) as db:
            values = {"trials": ledger.encoded(self._done), "calls": self._calls}
            self._standing = ledger.change_pending(db, self._candidate.key, **values)

    def _pairs(self, count: int) -> list[deciding.Pair]:
        arms = ((trial.get(_CONTROL), trial.get(_TREATED)) for trial in self._done[:count])
        return [(Outcome(**a), Outcome(**b)) for a, b in arms if isinstance(a, dict) and isinstance(b, dict)]

    def _drop_reused(self, count: int) -> bool:
        reused = [trial for trial in self._done[:count] if trial.pop("reused", False)]
        for trial in reused:
            del trial[_CONTROL]
        return bool(reused)

    def _stopped(self) -> bool:
        return not self._standing or self._engine.backlog.stopping.is_set()


def _replayer(engine: Engine) -> Threads:
    settings = engine.settings
    if settings.replay_backend == "threads":
        return Threads(settings.replay_workers, settings.replay_timeout)
    from fieldmem_core.lessons.replay_ray import OnRay

    if "ray" not in engine.lent:
        engine.lent.setdefault(
            "ray", OnRay(settings.replay_workers, settings.replay_timeout, settings.ray_address)
        )
    replayer: Threads = engine.lent["ray"]
    return replayer
