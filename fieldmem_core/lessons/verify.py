"""With `learn="verified"`: testing drafted lessons by replay, within a daily budget of model calls."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

from fieldmem_core.lessons import propose
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.skills import advice
from fieldmem_core.store.tables import adjustments, allowance, cases, ledger, links, records
from fieldmem_core.store.tables.adjustments import Action
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import Archived, RecordRow
from fieldmem_core.text.telling import terms_in
from fieldmem_core.values import checks
from fieldmem_core.values.cases import ACCEPTED, FAILED_CALLS, Case, Replayer
from fieldmem_core.values.records import Verdict

log = logging.getLogger("fieldmem")

_LEAST_CASES = 3  # with fewer, a useless lesson cannot be rejected
_MOST_CASES = 8
_LATEST_CASES = 200  # among which they are looked for


class _Test(NamedTuple):
    lesson: RecordRow
    cases: list[Case]


def has_work(space: SpaceHandle) -> bool:
    return next(_tests(space), None) is not None


def drafts(space: SpaceHandle, replayer: Replayer) -> None:
    """A lesson that helps is marked verified, and a useless one is archived. Others wait for more cases."""
    for lesson, chosen in list(_tests(space)):
        if space.store.jobs.stopping.is_set():
            return
        run = replayer()
        # The most that it can cost is set aside first, so that no worker and no crash can overspend.
        while len(chosen) >= _LEAST_CASES and not _spend(space, most := 2 * sum(map(run.most_calls, chosen))):
            chosen.pop()
        if len(chosen) < _LEAST_CASES:
            log.info("Today's learn_budget is spent. Lessons stay unverified until tomorrow.")
            return
        proposal = propose.Proposal(
            text=lesson.text,
            cases=chosen,
            budget=2 * len(chosen),
            kind="draft",
            sources=[lesson.key],
            without=[lesson.key],
        )
        verdict = propose.propose(space, proposal, run, wait=True)
        if verdict.status != "pending":
            _spend(space, run.calls - most)
        _conclude(space, lesson, verdict)


def _tests(space: SpaceHandle) -> Iterator[_Test]:
    with space.read() as snapshot:
        waiting = [
            row
            for row in records.advice(snapshot.db, snapshot.key)
            if advice.kind_of(row) and not (row.verified or row.archived)
        ]
        recorded = cases.latest(snapshot.db, snapshot.key, _LATEST_CASES) if waiting else []
        earlier = [ledger.latest(snapshot.db, snapshot.key, 1, text=row.text) for row in waiting]
        origins = [set(links.sources(snapshot.db, [row.key], LinkKind.WRITTEN_FROM)) for row in waiting]
    for lesson, verdicts, origin in zip(waiting, earlier, origins, strict=True):
        # The turn that taught it has its very answer in it, and so proves nothing.
        others = [row for row in recorded if row.asked not in origin]
        if advice.kind_of(lesson) == advice.FROM_USER:  # before that, it was done the wrong way
            others = [row for row in others if (row.asked or 0) > lesson.key]
        fitting = [case for row in others if _can_test(lesson, case := row.to_case())][:_MOST_CASES]
        is_settled = bool(verdicts) and verdicts[0].status in ("admitted", "rejected")
        tried = len(verdicts[0].to_verdict().trials) if verdicts and verdicts[0].status != "pending" else 0
        if not is_settled and len(fitting) >= max(_LEAST_CASES, 2 * tried):
            yield _Test(lesson, fitting)


def _can_test(lesson: RecordRow, case: Case) -> bool:
    """It has a known right way, and the lesson bears on it."""
    if case.metadata.get(ACCEPTED) is False:
        return False
    tools = advice.tools_of(lesson)
    if not tools:
        return case.metadata.get(ACCEPTED) is True and not terms_in(lesson.text).isdisjoint(
            terms_in(case.question)
        )
    failed = case.metadata.get(FAILED_CALLS, ())
    return any(call.name in tools and place not in failed for place, call in enumerate(case.tool_calls))


def _spend(space: SpaceHandle, calls: int) -> bool:
    day = space.clock().now // checks.DAY
    with space.write(create=False, also=[allowance.LOCK]) as tx:
        return allowance.spend(tx.db, day, calls, space.settings.learn_budget)


def _conclude(space: SpaceHandle, lesson: RecordRow, verdict: Verdict) -> None:
    with space.write(create=False) as tx:
        if not tx.unchanged([lesson]):
            return
        if verdict.admitted:
            tx.change([lesson], verified=True, weight=verdict.weight)
        elif verdict.status == "rejected":
            tx.change([lesson], archived=Archived.HARMFUL)
            adjustments.add(tx.db, tx.key, lesson.key, Action.ARCHIVE, at=tx.now)
