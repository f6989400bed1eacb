"""Admission: enter a candidate in the ledger, test it, and store it only if it helps."""

import inspect
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from fieldmem_core.errors import InputError, NotFoundError
from fieldmem_core.lessons import casebook, generalise
from fieldmem_core.lessons.significance import Decision
from fieldmem_core.lessons.trials import Plan, Trials
from fieldmem_core.memories import provenance
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import ledger, spaces
from fieldmem_core.store.tables.ledger import CandidateRow
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.cases import Case, Run
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.records import CandidateKind, Status, Verdict

_MOST_WEIGHT = 2.0  # at admission
_IMPORTANCE = 0.8
_STORED_HERE = ("lesson", "transfer")  # consolidation stores skills and reflections itself


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """The arguments of `Space.propose`, and what a transfer or a consolidation adds."""

    text: str = ""
    cases: object = None
    origin: object = None
    risk: float = 0.1
    budget: int = 128
    kind: CandidateKind = "lesson"
    item: Item = field(default_factory=Item)
    """Further arguments of `add`."""
    sources: Sequence[int] = ()
    """The records that it was made from, and is forgotten with."""
    without: Sequence[int] = ()
    """Records that neither arm is shown."""


def propose(space: SpaceHandle, proposal: Proposal, run: object, wait: bool) -> Verdict:
    replay = checked_run(run)
    checks.flag(wait, "wait")
    candidate = _enter(space, proposal)
    if wait:
        return _settle(space, candidate.id, replay)
    space.store.jobs.put(partial(_settle, space, candidate.id, replay))
    return candidate.to_verdict()


def transfer(space: SpaceHandle, id: str, target: str, proposal: Proposal, run: object) -> Verdict:
    with space.read() as snapshot:
        source = snapshot.require(id)
    if source.private and target != space.name:
        raise InputError(f"The memory {id!r} is private, so it stays in its space.", code="private")
    llm = space.store.llm
    text = generalise.by_llm(llm, source.text) if llm else generalise.with_slots(source.text)
    # The plan states its privacy too, since it may be exported and settled without its source.
    general = replace(
        proposal, text=text, kind="transfer", sources=[source.key], item=Item(private=source.private)
    )
    return propose(space.sibling(target), general, run, wait=True)


def judge_derived(space: SpaceHandle, proposal: Proposal, run: Run | None) -> Verdict | None:
    """The verdict on a skill or a reflection, or None where there is nothing to replay.

    None is tested twice.
    """
    if run is None or not casebook.listing(space, 1):
        return None
    with space.read() as snapshot:
        earlier = ledger.latest(snapshot.db, snapshot.key, 1, text=proposal.text)
    if earlier and earlier[0].status in ("admitted", "rejected"):
        return earlier[0].to_verdict()
    return propose(space, proposal, run, wait=True)


def resume(space: SpaceHandle, run: object) -> list[Verdict]:
    replay = checked_run(run)
    space.store.jobs.wait()
    return [_settle(space, pending.id, replay) for pending in reversed(listing(space, None, "pending"))]


def listing(space: SpaceHandle, limit: int | None, status: Status | None) -> list[Verdict]:
    only = {"status": status} if status else {}
    with space.read() as snapshot:
        return [row.to_verdict() for row in ledger.latest(snapshot.db, snapshot.key, limit, **only)]


def verdict(space: SpaceHandle, id: str) -> Verdict:
    return _candidate(space, checks.name(id, "id")).to_verdict()


def checked_run(run: Any) -> Run:
    if not callable(run) or inspect.iscoroutinefunction(run):
        raise InputError(
            "run must be a plain function of a case and a list of memories, that gives a reward."
        )
    checked: Run = run
    return checked


def _enter(space: SpaceHandle, proposal: Proposal) -> CandidateRow:
    redact = space.store.redact
    text = checks.text(redact(proposal.text), "The lesson")
    budget = checks.whole(proposal.budget, "budget", 2, 2 * checks.MAX_CASES)
    if not 0 < checks.fraction(proposal.risk, "risk") <= 0.5:
        raise InputError(f"risk must be above 0 and at most 0.5, not {proposal.risk!r}.")
    item = {key: value for key, value in redact.item(proposal.item).items() if value is not None}
    draft = make_draft({**item, "text": text}, *space.clock())  # checks it now, long before it is stored
    plan = Plan(
        cases=[case.to_json() for case in _cases(space, proposal)[: budget // 2]],
        risk=proposal.risk,
        budget=budget,
        item={**item, "metadata": json.loads(draft.content.metadata)},
        without=list(proposal.without),
    )
    with space.write(also=_owners(space, proposal.sources)) as tx:
        for pending in ledger.latest(tx.db, tx.key, text=text, status="pending"):
            if pending.plan == to_json(plan):  # an interrupted call, made again
                return pending
        if tx.find(draft.id) or ledger.latest(tx.db, tx.key, id=draft.id):
            raise InputError(f"The id {draft.id!r} already names a memory or a candidate.", code="id_taken")
        if len(tx.by_key(proposal.sources)) < len(set(proposal.sources)):
            raise NotFoundError("What the candidate was made from has been forgotten.")
        candidate = ledger.add(tx.db, tx.key, draft.id, text, proposal.kind, tx.now, plan=to_json(plan))
        ledger.add_sources(tx.db, candidate.key, proposal.sources)
        return candidate


def _owners(space: SpaceHandle, sources: Sequence[int]) -> list[str]:
    """The spaces of a candidate's sources. A forget there must not miss what is being made from them here."""
    with space.read() as snapshot:
        keys = {row.space for row in snapshot.by_key(sources).values()}
        return [spaces.name_of(snapshot.db, key) for key in keys]


def _cases(space: SpaceHandle, proposal: Proposal) -> list[Case]:
    given = proposal.cases
    if given is None:
        found = casebook.nearest(space, proposal.text, proposal.budget // 2 + 1)
    else:
        if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
            given = islice(given, checks.MAX_CASES)  # it may be endless
        found = [casebook.checked(space, case) for case in checks.items(given, "cases", "Case")]
    found = list({case.hash: case for case in found}.values())  # one case twice is no more evidence
    origin = proposal.origin
    origin_id = origin.id if isinstance(origin, Case) else checks.optional_name(origin, "origin")
    return [case for case in found if case.id != origin_id] or found


def _candidate(space: SpaceHandle, id: str) -> CandidateRow:
    with space.read() as snapshot:
        found = ledger.latest(snapshot.db, snapshot.key, id=id)
    if not found:
        raise NotFoundError(f"There is no candidate with the id {id!r} in this space.")
    return found[0]


def _settle(space: SpaceHandle, id: str, run: Run) -> Verdict:
    candidate = _candidate(space, id)
    if candidate.status == "pending" and (decision := Trials(space, candidate, run).decide()):
        with space.read() as snapshot:
            sources = ledger.sources_of(snapshot.db, candidate.key)
        with space.write(create=False, also=_owners(space, sources)) as tx:
            _conclude(tx, candidate, decision)
    return verdict(space, id)


def _conclude(tx: Transaction, candidate: CandidateRow, decision: Decision) -> None:
    if decision.status == "admitted" and tx.find(candidate.id):
        decision = decision._replace(
            status="inconclusive", reason="It helped, but another memory took its id."
        )
    admitted = decision.status == "admitted"
    weight = min(1 + decision.gain, _MOST_WEIGHT) if admitted else 0
    was_pending = ledger.change_pending(tx.db, candidate.key, **decision._asdict(), weight=weight, plan=None)
    if not (was_pending and admitted and candidate.kind in _STORED_HERE):
        return
    plan: Plan = json.loads(candidate.plan or "")
    item = {**plan["item"], "id": candidate.id, "text": candidate.text, "importance": _IMPORTANCE}
    draft = replace(make_draft(item, tx.now, tx.zone), weight=weight)
    sources = tx.by_key(ledger.sources_of(tx.db, candidate.key))
    lesson = provenance.derive(tx, draft, Sources(written_from=list(sources.values())))
    ledger.add_sources(tx.db, candidate.key, [lesson.key])
    upkeep.after_write(tx)
