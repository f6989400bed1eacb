"""One user's or one agent's memories."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, timedelta, tzinfo
from typing import Any, Unpack, get_args

from fieldmem_core import checks
from fieldmem_core.cases import Case, Run
from fieldmem_core.errors import InputError
from fieldmem_core.index.engine import Engine
from fieldmem_core.recall.request import Filters, Request
from fieldmem_core.records import (
    Activation,
    Adjustment,
    Consolidation,
    Episode,
    Hit,
    ImportReport,
    Layer,
    MemoryContext,
    Ranking,
    Record,
    Repair,
    Revision,
    Skill,
    Solution,
    Status,
    Verdict,
)
from fieldmem_core.thread import Thread
from fieldmem_core.twins import twin
from fieldmem_core.workflows import (
    admitting,
    casebook,
    consolidating,
    controlling,
    core_blocks,
    coupling,
    episodes,
    forgetting,
    importing,
    reading,
    repairing,
    skill_finding,
    solving,
    upkeep,
    writing,
)


class Space:
    """Get one from `FieldMemory.space`. It is cheap, and safe to share between threads."""

    def __init__(self, engine: Engine, name: str) -> None:
        self.name = checks.name(name, "The space's name")
        self._engine = engine

    def __repr__(self) -> str:
        return f"Space({self.name!r})"

    @property
    def timezone(self) -> tzinfo:
        return self._engine.clock_of(self.name)[1]

    def now(self) -> datetime:
        """The time by the memory's clock, in the space's zone."""
        now, zone = self._engine.clock_of(self.name)
        return checks.to_datetime(now).astimezone(zone)

    def add(
        self,
        text: str,
        *,
        id: str | None = None,
        role: str | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        at: checks.When | None = None,
        metadata: Mapping[str, Any] | None = None,
        layer: Layer = "semantic",
        ttl: timedelta | float | None = None,
        verified: bool = True,
        importance: float | None = None,
        private: bool = False,
        supersedes: str | Collection[str] | None = None,
    ) -> Record:
        """Store a memory, durably. The same id with the same text again changes nothing."""
        item = {"text": text, "id": id, "role": role, "speaker": speaker, "thread": thread, "at": at}
        more = {"metadata": metadata, "layer": layer, "ttl": ttl, "verified": verified}
        fate = {"importance": importance, "private": private, "supersedes": supersedes}
        return writing.add(self._engine, self.name, item | more | fate)

    def add_many(self, items: Iterable[Mapping[str, Any]]) -> list[Record]:
        """Store all of the items, or none. Each has the arguments of `add` as its keys."""
        return writing.add_many(self._engine, self.name, items)

    def import_file(
        self, path: str | os.PathLike[str], *, progress: Callable[[int, int], object] | None = None
    ) -> ImportReport:
        """Store the memories of a JSON Lines file. `progress` is told how many are done, and of how many."""
        return importing.import_file(self._engine, self.name, checks.path(path), progress)

    def get(self, id: str) -> Record | None:
        return reading.get(self._engine, self.name, id)

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | float | None = None,
        verified: bool | None = None,
    ) -> Record:
        """Replace the text or the metadata; `history` keeps what they were. A new `ttl` runs from now."""
        return writing.update(self._engine, self.name, id, text, metadata, ttl, verified)

    def replace(
        self,
        id: str,
        text: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | float | None = None,
    ) -> Record:
        """Store a new memory under this id, in one step. Whatever had the id goes, with its history."""
        return forgetting.replace(
            self._engine, self.name, {"id": id, "text": text, "metadata": metadata, "ttl": ttl}
        )

    def history(self, id: str) -> list[Revision]:
        """Every version of a memory and of those that it superseded, the current one last."""
        return reading.history(self._engine, self.name, id)

    def count(self, *, deep: bool = False) -> int:
        """How many memories there are; with `deep`, archived and expired ones too."""
        return reading.count(self._engine, self.name, deep)

    def records(self, limit: int | None = 50, *, offset: int = 0, **filters: Unpack[Filters]) -> list[Record]:
        """Memories, newest first."""
        return reading.listing(
            self._engine, self.name, _limit(limit), checks.whole(offset, "offset", 0), filters
        )

    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        now: checks.When | None = None,
        ranking: Ranking | None = None,
        shared: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> list[Hit]:
        """The `k` memories that answer the question best, from this space and the `shared` ones."""
        return reading.recall(
            self._engine, self._with(shared), self._request(query, k, now, ranking, filters)
        )

    def context(
        self,
        query: str,
        max_tokens: int | None = None,
        *,
        k: int = checks.MAX_K,
        now: checks.When | None = None,
        ranking: Ranking | None = None,
        shared: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> MemoryContext:
        """Facts, like episodes and a skill for the question, as a marked block for a prompt."""
        request, budget = self._request(query, k, now, ranking, filters), self._budget(max_tokens)
        return reading.context(self._engine, self._with(shared), request, budget)

    def thread(self, name: str = "default") -> Thread:
        return Thread(self._engine, self.name, name)

    def blocks(self) -> dict[str, str]:
        """The core blocks, which `Thread.prepare` puts into every prompt."""
        return core_blocks.read(self._engine, self.name)

    def set_block(self, name: str, text: str) -> None:
        """Write a core block. Empty text removes it."""
        core_blocks.write(self._engine, self.name, name, text)

    def edit_block(self, name: str, new: str, *, old: str | None = None) -> None:
        """Replace `old` by `new` in a core block, or without `old` add a line."""
        core_blocks.edit(self._engine, self.name, name, new, old)

    def pin(self, id: str) -> None:
        """Keep a memory from fading and from expiring, and bring it back if it has."""
        writing.set_pinned(self._engine, self.name, id, True)

    def unpin(self, id: str) -> None:
        writing.set_pinned(self._engine, self.name, id, False)

    def reinforce(self, used: Iterable[Record | str], *, now: checks.When | None = None) -> int:
        """Count a use of these hits or ids. Returns how many of them this space holds."""
        return upkeep.reinforce(self._engine, self.name, used, now)

    def field(self, now: checks.When | None = None) -> dict[str, Activation]:
        """The standing field at `now`, by id. Stores nothing."""
        return upkeep.activations(self._engine, self.name, now)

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
        return repairing.listing(self._engine, self.name, _limit(limit))

    def undo(self, id: str) -> None:
        """Take back a repair or an adjustment. It stays in its log."""
        (controlling.undo if checks.serial(id, "adjustment") else repairing.undo)(self._engine, self.name, id)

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
        to: "Space | str",
        cases: Iterable[Case] | None = None,
        *,
        run: Run,
        risk: float = 0.1,
        budget: int = 128,
    ) -> Verdict:
        """Propose a lesson, without its particulars, in another space of this store."""
        if isinstance(to, Space) and to._engine.database.location != self._engine.database.location:
            raise InputError(
                "transfer reaches only spaces of the same store. Propose the text there instead."
            )
        target = to.name if isinstance(to, Space) else checks.name(to, "to")
        proposal = admitting.Proposal("", cases, risk=risk, budget=budget)
        return admitting.transfer(self._engine, self.name, id, target, proposal, run)

    def resume(self, run: Run) -> list[Verdict]:
        """Decide the pending candidates, going on from the replays that they have had."""
        return admitting.resume(self._engine, self.name, run)

    def verdict(self, id: str) -> Verdict:
        return admitting.verdict(self._engine, self.name, id)

    def ledger(self, limit: int | None = 50, *, status: Status | None = None) -> list[Verdict]:
        """Candidates and their verdicts, newest first."""
        chosen = None if status is None else checks.choice(status, "status", get_args(Status))
        return admitting.listing(self._engine, self.name, _limit(limit), chosen)

    def add_case(self, case: Case) -> None:
        """Store a case for later proposals. It takes the place of one with the same id."""
        casebook.add(self._engine, self.name, case)

    def cases(self, limit: int | None = 50) -> list[Case]:
        """The stored cases, newest first."""
        return casebook.listing(self._engine, self.name, _limit(limit))

    def observe(self, used: Iterable[Record | str], reward: float) -> list[Adjustment]:
        """Move the utility weights of these hits or ids by how their task went, from 0 to 1."""
        return repairing.observe(self._engine, self.name, used, reward)

    def adjustments(self, limit: int | None = 50) -> list[Adjustment]:
        """The controller's log, newest first."""
        return controlling.listing(self._engine, self.name, _limit(limit))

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

    def report(self, id: str, success: bool, outcome: str | None = None) -> Episode:
        """Say how an episode ended."""
        return episodes.report(self._engine, self.name, id, success, outcome)

    def skills(self, task: str | None = None, k: int | None = None) -> list[Skill]:
        """The skills that fit a task, best first; without a task, all of them."""
        task = None if task is None else checks.text(task, "The task")
        most = checks.MAX_K if k is None else checks.whole(k, "k", 1, checks.MAX_K)
        return skill_finding.find(self._engine, self.name, task, most, self._engine.clock_of(self.name)[0])

    def consolidate(
        self,
        now: checks.When | None = None,
        *,
        replay: Callable[[Skill, Episode], bool | float] | None = None,
        run: Run | None = None,
    ) -> Consolidation:
        """Distil skills, merge duplicates, reflect, and let fade. Safe beside reads and writes.

        `replay` tries a skill on an episode's task, and says whether it worked. With `run`, as in
        `propose`, skills and reflections must pass admission on the stored cases.
        """
        return consolidating.consolidate(self._engine, self.name, now, replay, run)

    def sources(self, id: str) -> list[Record]:
        """A reflection's evidence, or the duplicates that were merged into a memory."""
        return reading.sources(self._engine, self.name, id)

    def couplings(self) -> dict[str, float]:
        """The spaces that flow into this one, each with its trust."""
        return coupling.sources(self._engine, self.name)

    def archive(self, id: str) -> None:
        """Hide a memory from all but a deep recall, until `restore`."""
        writing.set_archived(self._engine, self.name, id, True)

    def restore(self, id: str) -> None:
        writing.set_archived(self._engine, self.name, id, False)

    def forget(self, id: str, *, cascade: bool = False) -> int:
        """Delete a memory for good; with `cascade`, the replies that it fed too. Returns how many went."""
        return forgetting.forget(self._engine, self.name, id, cascade)

    def erase(self) -> int:
        """Delete the whole space for good. Returns how many memories it had."""
        return forgetting.erase(self._engine, self.name)

    aadd = twin(add)
    aadd_many = twin(add_many)
    aadd_episode = twin(add_episode)
    aget = twin(get)
    aupdate = twin(update)
    arecall = twin(recall)
    acontext = twin(context)
    afeedback = twin(feedback)
    asolve = twin(solve)
    apropose = twin(propose)
    aobserve = twin(observe)
    askills = twin(skills)
    areinforce = twin(reinforce)
    aconsolidate = twin(consolidate)
    aforget = twin(forget)
    aerase = twin(erase)

    def _with(self, shared: Collection[str]) -> list[str]:
        return list(dict.fromkeys((self.name, *checks.names(shared, "shared"))))

    def _budget(self, max_tokens: int | None) -> int:
        default = self._engine.settings.context_tokens
        return default if max_tokens is None else checks.whole(max_tokens, "max_tokens", 0)

    def _request(
        self, query: str, k: int, now: checks.When | None, ranking: Ranking | None, filters: Filters
    ) -> Request:
        chosen = checks.choice(ranking or self._engine.settings.ranking, "ranking", get_args(Ranking))
        return Request(
            checks.text(query, "The query"), checks.whole(k, "k", 1, checks.MAX_K), chosen, now, filters
        )


def _limit(limit: int | None) -> int | None:
    return None if limit is None else checks.whole(limit, "limit", 0)
