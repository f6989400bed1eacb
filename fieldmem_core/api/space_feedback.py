"""Feedback, episodes and skills."""

from collections.abc import Iterable, Mapping
from typing import Any

from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.space_base import Base
from fieldmem_core.feedback import repairs as repairing
from fieldmem_core.feedback import solve as solving
from fieldmem_core.lessons import utility as controlling
from fieldmem_core.skills import episodes
from fieldmem_core.skills import find as skill_finding
from fieldmem_core.values import checks
from fieldmem_core.values.records import Episode, Record, Repair, Skill, Solution


class Learning(Base):
    def feedback(
        self,
        question: str,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        *,
        passed: bool | None = None,
        text: str | None = None,
        shown: Iterable[Record | str] | None = None,
        now: checks.When | None = None,
    ) -> Repair:
        """Repair what this question, and any like it, recalls.

        Args:
            helpful: Hits or ids to recall for it from now on.
            harmful: Hits or ids to leave out.
            passed: Whether what was recalled was enough.
            text: What was wrong, such as "nothing about the deadline".
            shown: What `passed` and `text` speak of; by default what was last recalled for the question.
        """
        given = repairing.Feedback(question, helpful, harmful, passed, text, shown, now)
        return repairing.give(self._engine, self.name, given)

    def solve(
        self,
        question: str,
        attempt: solving.Attempt,
        verify: solving.Verify,
        *,
        rounds: int = 5,
        k: int = 10,
        max_tokens: int | None = None,
        now: checks.When | None = None,
    ) -> Solution:
        """Attempt with what `context` recalls, and after each failure repair it and try again.

        `verify` takes what `attempt` returned, and gives True or False, or a pair of that and what was wrong.
        """
        request, budget = self._request(question, k, now, None, {}), self._budget(max_tokens)
        most = checks.whole(rounds, "rounds", 1, 100)
        return solving.solve(self._engine, self.name, request, budget, attempt, verify, most)

    def repairs(self, limit: int | None = 50) -> list[Repair]:
        """The log of feedback, newest first."""
        return repairing.listing(self._engine, self.name, checks.limit(limit))

    def undo(self, id: str) -> None:
        """Take back a repair or an adjustment. It stays in its log."""
        (controlling.undo if checks.serial(id, "adjustment") else repairing.undo)(self._engine, self.name, id)

    def add_episode(
        self,
        task: str,
        steps: Iterable[str],
        success: bool | None = None,
        *,
        outcome: str | None = None,
        facts: Iterable[Record | str] | None = None,
        id: str | None = None,
        at: checks.When | None = None,
        metadata: Mapping[str, Any] | None = None,
        private: bool = False,
    ) -> Episode:
        """Store an attempt at a task. `facts` are by default what was last recalled for that task."""
        parts = {"task": task, "steps": steps, "success": success, "outcome": outcome}
        item = {"id": id, "at": at, "metadata": metadata, "private": private}
        return episodes.add(self._engine, self.name, parts, item, facts)

    def episode(self, id: str) -> Episode | None:
        return episodes.get(self._engine, self.name, id)

    def report_episode(self, id: str, success: bool, outcome: str | None = None) -> Episode:
        """Say how an episode ended."""
        return episodes.report(self._engine, self.name, id, success, outcome)

    def skills(self, task: str | None = None, k: int | None = None) -> list[Skill]:
        """The skills that fit a task, best first; without a task, all of them."""
        task = None if task is None else checks.text(task, "The task")
        most = checks.MAX_K if k is None else checks.whole(k, "k", 1, checks.MAX_K)
        return skill_finding.find(self._engine, self.name, task, most, self._engine.clock_of(self.name)[0])

    afeedback = in_thread(feedback)
    asolve = in_thread(solve)
    aadd_episode = in_thread(add_episode)
    askills = in_thread(skills)
