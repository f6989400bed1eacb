"""Admission: enter a candidate in the ledger, test it, and store it only if it helps."""

import inspect
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from fieldmem_core.errors import InputError, NotFoundError
from fieldmem_core.lessons import casebook
from fieldmem_core.lessons import generalise as abstracting
from fieldmem_core.lessons.significance import Decision
from fieldmem_core.lessons.trials import Trials
from fieldmem_core.memories import draft as drafts
from fieldmem_core.memories import write as writing
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import ledger, records, spaces
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case, Run
from fieldmem_core.values.records import Verdict

_MOST_WEIGHT = 2.0  # at admission
_IMPORTANCE = 0.8
_STORED_HERE = ("lesson", "transfer")  # consolidation stores skills and reflections itself


@dataclass(frozen=True)
class Proposal:
    text: str
    cases: object = None
    origin: object = None
    risk: float = 0.1
    budget: int = 128
    kind: str = "lesson"
    item: Mapping[str, Any] = field(default_factory=dict)
    """Further keys of `add`."""
    sources: Sequence[int] = ()
    """The records that it was made from, and is forgotten with."""
    without: Sequence[int] = ()
    """Records that neither arm is shown."""


def propose(engine: Engine, space: str, proposal: Proposal, run: object, wait: bool) -> Verdict:
    replay = checked_run(run)
    candidate = _enter(engine, space, proposal)
    if checks.flag(wait, "wait"):
        return _settle(engine, space, candidate.id, replay)
    engine.backlog.put(partial(_settle, engine, space, candidate.id, replay))
    return ledger.to_verdict(candidate)


def transfer(engine: Engine, space: str, id: str, target: str, proposal: Proposal, run: object) -> Verdict:
    with engine.database.read() as db:
        source = writing.require(db, spaces.find(db, space), id)
    if source.private and target != space:
        raise InputError(f"The memory {id!r} is private, so it stays in its space.")
    llm = engine.settings.llm
    text = abstracting.by_llm(llm, source.text) if llm else abstracting.with_slots(source.text)
    item = {"private": bool(source.private)}
    general = replace(proposal, text=text, kind="transfer", sources=[source.key], item=item)
    return propose(engine, target, general, run, wait=True)


def gate(engine: Engine, space: str, proposal: Proposal, run: Run | None) -> Verdict | None:
    """The verdict on a derived text, or None where there is nothing to replay. None is tested twice."""
    if run is None or not casebook.listing(engine, space, 1):
        return None
    with engine.database.read() as db:
        row = spaces.find(db, space)
        earlier = ledger.select_rows(db, row.key, 1, text=proposal.text) if row else []
    if earlier and earlier[0].status in ("admitted", "rejected"):
        return ledger.to_verdict(earlier[0])
    return propose(engine, space, proposal, run, wait=True)


def resume(engine: Engine, space: str, run: object) -> list[Verdict]:
    replay = checked_run(run)
    engine.backlog.wait()
    return [_settle(engine, space, each.id, replay) for each in listing(engine, space, None, "pending")[::-1]]


def listing(engine: Engine, space: str, limit: int | None, status: str | None) -> list[Verdict]:
    with engine.database.read() as db:
        row, only = spaces.find(db, space), {"status": status} if status else {}
        return list(map(ledger.to_verdict, ledger.select_rows(db, row.key, limit, **only))) if row else []


def verdict(engine: Engine, space: str, id: str) -> Verdict:
    return ledger.to_verdict(_candidate(engine, space, checks.name(id, "id")))


def checked_run(run: Any) -> Run:
    if not callable(run) or inspect.iscoroutinefunction(run):
        raise InputError(
            "run must be a plain function of a case and a list of memories, that gives a reward."
        )
    checked: Run = run
    return checked


def _enter(engine: Engine, space: str, proposal: Proposal) -> ledger.Row:
    text = checks.text(engine.redact(proposal.text), "The lesson")
    budget = checks.whole(proposal.budget, "budget", 2, 2 * checks.MAX_CASES)
    if not 0 < checks.fraction(proposal.risk, "risk") <= 0.5:
        raise InputError(f"risk must be above 0 and at most 0.5, not {proposal.risk!r}.")
    item = {key: value for key, value in engine.redact.item(proposal.item).items() if value is not None}
    draft = drafts.draft({**item, "text": text}, *engine.clock_of(space))
    chosen = _cases(engine, space, proposal)[: budget // 2]
    plan = {"cases": [case.to_json() for case in chosen], "risk": proposal.risk, "budget": budget}
    more = {"item": {**item, "metadata": json.loads(draft["metadata"])}, "without": list(proposal.without)}
    values = {
        "id": draft["id"],
        "text": text,
        "kind": proposal.kind,
        "plan": ledger.encoded(plan | more),
    }
    with engine.database.write() as db:
        row = spaces.advance(db, space)
        for same in ledger.select_rows(db, row.key, text=text, status=ledger.PENDING):
            if same.plan == values["plan"]:  # an interrupted call, made again
                return same
        if records.find(db, row, draft["id"]) or ledger.select_rows(db, row.key, id=draft["id"]):
            raise InputError(f"The id {draft['id']!r} already names a memory or a candidate.")
        if len(records.by_key(db, proposal.sources)) < len(set(proposal.sources)):
            raise NotFoundError("What the candidate was made from has been forgotten.")
        return ledger.add(db, row.key, values | {"at": engine.now(row)}, proposal.sources)


def _cases(engine: Engine, space: str, proposal: Proposal) -> list[Case]:
    given, origin = proposal.cases, proposal.origin
    if given is None:
        found = casebook.nearest(engine, space, proposal.text, proposal.budget // 2 + 1)
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        found = [casebook.checked(engine, case) for case in islice(given, checks.MAX_CASES)]
    else:
        raise InputError(f"cases must be a list of Case, not {type(given).__name__}.")
    found = list({case.hash: case for case in found}.values())  # one case twice is no more evidence
    origin = origin.id if isinstance(origin, Case) else checks.optional_name(origin, "origin")
    return [case for case in found if case.id != origin] or found


def _candidate(engine: Engine, space: str, id: str) -> ledger.Row:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        if not (row and (found := ledger.select_rows(db, row.key, id=id))):
            raise NotFoundError(f"There is no candidate with the id {id!r} in this space.")
    return found[0]


def _settle(engine: Engine, space: str, id: str, run: Run) -> Verdict:
    candidate = _candidate(engine, space, id)
    if candidate.status == ledger.PENDING and (decision := Trials(engine, space, candidate, run).decide()):
        with engine.database.write() as db:
            row = spaces.advance(db, space)
            _conclude(engine, db, row, candidate, decision)
        upkeep.after_write(engine, space, row, [])
    return verdict(engine, space, id)


def _conclude(
    engine: Engine, db: Connection, space: spaces.SpaceRow, candidate: ledger.Row, decision: Decision
) -> None:
    if decision.status == "admitted" and records.find(db, space, candidate.id):
        decision = decision._replace(
            status="inconclusive", reason="It helped, but another memory took its id."
        )
    admitted = decision.status == "admitted"
    weight = min(1 + decision.gain, _MOST_WEIGHT) if admitted else 0
    if not ledger.change_pending(db, candidate.key, **decision._asdict(), weight=weight, plan=None):
        return
    if admitted and candidate.kind in _STORED_HERE:
        item = {**json.loads(candidate.plan)["item"], "id": candidate.id, "text": candidate.text}
        draft = drafts.draft(item | {"importance": _IMPORTANCE}, engine.now(space), engine.zone(space))
        key = records.add(db, space, [draft | {"weight": weight}])[candidate.id]
        records.link(db, records.SEEN, ledger.sources_of(db, candidate.key), [key])
        ledger.add_sources(db, candidate.key, [key])
