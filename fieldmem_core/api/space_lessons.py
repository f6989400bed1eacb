"""Cases, proposals and utility weights."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.space_base import Base
from fieldmem_core.errors import InputError
from fieldmem_core.feedback import repairs as repairing
from fieldmem_core.lessons import casebook
from fieldmem_core.lessons import propose as admitting
from fieldmem_core.lessons import utility as controlling
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case, Run
from fieldmem_core.values.records import Adjustment, Record, Status, Verdict


class Admission(Base):
    def propose(
        self,
        text: str,
        cases: Iterable[Case] | None = None,
        *,
        run: Run,
        origin: Case | str | None = None,
        wait: bool = True,
        risk: float = 0.1,
        budget: int = 128,
        id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        private: bool = False,
    ) -> Verdict:
        """Store a lesson only if replay shows that it helps.

        Args:
            cases: By default, the nearest stored ones.
            run: Replays a case with a list of memories, and gives a reward or an `Outcome`.
            origin: The case that the lesson came from. It is left out if there are others.
            wait: False queues the lesson, and gives a pending verdict.
            risk: The most chance that a useless lesson gets in.
            budget: The most calls of `run`.
        """
        item = {"id": id, "metadata": metadata, "private": private}
        proposal = admitting.Proposal(text, cases, origin, risk, budget, item=item)
        return admitting.propose(self._engine, self.name, proposal, run, wait)

    def transfer(
        self,
        id: str,
        to: Base | str,
        cases: Iterable[Case] | None = None,
        *,
        run: Run,
        risk: float = 0.1,
        budget: int = 128,
    ) -> Verdict:
        """Propose a lesson, without its particulars, in another space of this store."""
        if isinstance(to, Base) and to._engine.database.location != self._engine.database.location:
            raise InputError(
                "transfer reaches only spaces of the same store. Propose the text there instead."
            )
        target = to.name if isinstance(to, Base) else checks.name(to, "to")
        proposal = admitting.Proposal("", cases, risk=risk, budget=budget)
        return admitting.transfer(self._engine, self.name, id, target, proposal, run)

    def resume_proposals(self, run: Run) -> list[Verdict]:
        """Decide the pending candidates, going on from the replays that they have had."""
        return admitting.resume(self._engine, self.name, run)

    def verdict(self, id: str) -> Verdict:
        return admitting.verdict(self._engine, self.name, id)

    def ledger(self, limit: int | None = 50, *, status: Status | None = None) -> list[Verdict]:
        """Candidates and their verdicts, newest first."""
        chosen = None if status is None else checks.choice(status, "status", get_args(Status))
        return admitting.listing(self._engine, self.name, checks.limit(limit), chosen)

    def add_case(self, case: Case) -> None:
        """Store a case for later proposals. It takes the place of one with the same id."""
        casebook.add(self._engine, self.name, case)

    def cases(self, limit: int | None = 50) -> list[Case]:
        """The stored cases, newest first."""
        return casebook.listing(self._engine, self.name, checks.limit(limit))

    def observe(self, used: Iterable[Record | str], reward: float) -> list[Adjustment]:
        """Move the utility weights of these hits or ids by how their task went, from 0 to 1."""
        return repairing.observe(self._engine, self.name, used, reward)

    def adjustments(self, limit: int | None = 50) -> list[Adjustment]:
        """The controller's log, newest first."""
        return controlling.listing(self._engine, self.name, checks.limit(limit))

    apropose = in_thread(propose)
    aobserve = in_thread(observe)
