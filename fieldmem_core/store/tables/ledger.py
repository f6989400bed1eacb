"""Rows of the ledger: every candidate lesson, with its evidence and its verdict."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import candidate_sources, candidates
from fieldmem_core.store.sql.database import batches
from fieldmem_core.values.cases import Outcome
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import CandidateKind, Status, Trial, Verdict


class CandidateRow(NamedTuple):
    key: int
    id: str
    at: int
    kind: CandidateKind
    status: Status
    weight: float
    gain: float
    chance: float
    calls: int
    reason: str
    text: str
    trials: str
    """As JSON: for each case its id, and for each arm that was replayed an outcome or an error."""
    plan: str | None
    """As JSON: its cases and options, while it is pending."""

    def to_verdict(self) -> Verdict:
        return Verdict(
            id=self.id,
            text=self.text,
            kind=self.kind,
            at=to_datetime(self.at),
            status=self.status,
            admitted=self.status == "admitted",
            weight=self.weight,
            gain=self.gain,
            chance=self.chance,
            calls=self.calls,
            reason=self.reason,
            trials=[_to_trial(trial) for trial in json.loads(self.trials)],
        )


class Progress(TypedDict, total=False):
    """The columns that testing a candidate fills in."""

    status: Status
    weight: float
    gain: float
    chance: float
    calls: int
    reason: str
    trials: str
    plan: str | None


_c = candidates.c
_s = candidate_sources.c
_COLUMNS = [_c[name] for name in CandidateRow._fields]


def add(
    db: Connection, space: int, id: str, text: str, kind: CandidateKind, at: int, **progress: Unpack[Progress]
) -> CandidateRow:
    values = {"space": space, "id": id, "text": text, "kind": kind, "at": at, "status": "pending", **progress}
    return CandidateRow(*db.execute(insert(candidates).values(values).returning(*_COLUMNS)).one())


def add_sources(db: Connection, key: int, sources: Sequence[int]) -> None:
    """The candidate is forgotten with any of these records."""
    if new := set(sources) - set(sources_of(db, key)):
        db.execute(insert(candidate_sources), [{"candidate": key, "record": record} for record in new])


def sources_of(db: Connection, key: int) -> list[int]:
    return list(db.scalars(select(_s.record).where(_s.candidate == key)))


def change_pending(db: Connection, key: int, **progress: Unpack[Progress]) -> bool:
    """False if it was decided or forgotten meanwhile."""
    pending = update(candidates).where(_c.key == key, _c.status == "pending")
    return db.execute(pending.values(**progress)).rowcount > 0


def latest(db: Connection, space: int, limit: int | None = None, **equal: Any) -> list[CandidateRow]:
    """Newest first. `equal` gives the values that columns must have."""
    query = select(*_COLUMNS).where(_c.space == space, *(_c[name] == value for name, value in equal.items()))
    return [CandidateRow(*row) for row in db.execute(query.order_by(_c.key.desc()).limit(limit))]


def remove(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(candidates).where(_c.key.in_(part)))


def remove_made_from(db: Connection, records: Sequence[int]) -> None:
    for part in batches(records):
        db.execute(delete(candidates).where(_c.key.in_(select(_s.candidate).where(_s.record.in_(part)))))


def _to_trial(stored: Mapping[str, Any]) -> Trial:
    arms = (stored.get("control"), stored.get("treated"))
    control, treated = (Outcome(**arm) if isinstance(arm, dict) else None for arm in arms)
    error = next((arm for arm in arms if isinstance(arm, str)), None)
    return Trial(stored["case"], control, treated, error)
