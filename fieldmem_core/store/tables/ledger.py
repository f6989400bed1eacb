"""Rows of the ledger: every candidate lesson, with its evidence and its verdict."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import candidate_sources, candidates
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import texts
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
_WORDS = ("id", "text", "reason", "trials", "plan")
_NUMBERS = ("at", "kind", "status", "weight", "gain", "chance", "calls")
_ROWS = select(_c.key, *(_c[name] for name in _NUMBERS), texts.of(_c.body).label("body"))


def add(
    db: Connection, space: int, id: str, text: str, kind: CandidateKind, at: int, **progress: Unpack[Progress]
) -> CandidateRow:
    untested = CandidateRow(
        0, id, at, kind, "pending", 0, 0, 1, 0, "It has not been tested yet.", text, "[]", None
    )
    row = untested._replace(**progress)
    return row._replace(
        key=db.execute(
            insert(candidates).values(space=space, **_columns(db, row)).returning(_c.key)
        ).scalar_one()
    )


def rewrite(db: Connection, row: CandidateRow) -> None:
    db.execute(update(candidates).where(_c.key == row.key).values(**_columns(db, row)))


def add_sources(db: Connection, key: int, sources: Sequence[int]) -> None:
    """The candidate is forgotten with any of these records."""
    if new := set(sources) - set(sources_of(db, key)):
        db.execute(insert(candidate_sources), [{"candidate": key, "record": record} for record in new])


def sources_of(db: Connection, key: int) -> list[int]:
    return list(db.scalars(select(_s.record).where(_s.candidate == key)))


def change_pending(db: Connection, key: int, **progress: Unpack[Progress]) -> bool:
    """False if it was decided or forgotten meanwhile."""
    pending = _typed(db.execute(_ROWS.where(_c.key == key, _c.status == "pending")))
    for row in pending:
        rewrite(db, row._replace(**progress))
    return bool(pending)


def latest(
    db: Connection,
    space: int,
    limit: int | None = None,
    *,
    id: str | None = None,
    text: str | None = None,
    status: Status | None = None,
) -> list[CandidateRow]:
    """Newest first, and only those with the given id, text or status."""
    query = _ROWS.where(_c.space == space)
    if id is not None:
        query = query.where(_c.id_digest == texts.digest(id))
    if text is not None:
        query = query.where(_c.text_digest == texts.digest(text))
    if status is not None:
        query = query.where(_c.status == status)
    return _typed(db.execute(query.order_by(_c.key.desc()).limit(limit)))


def made_from(db: Connection, records: Sequence[int]) -> set[int]:
    """The keys of the candidates that go with these records."""
    return {
        key
        for part in batches(records)
        for key in db.scalars(select(_s.candidate).where(_s.record.in_(part)))
    }


def remove(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(candidates).where(_c.key.in_(part)))


def remove_made_from(db: Connection, records: Sequence[int]) -> None:
    for part in batches(records):
        db.execute(delete(candidates).where(_c.key.in_(select(_s.candidate).where(_s.record.in_(part)))))


def _columns(db: Connection, row: CandidateRow) -> dict[str, Any]:
    digests = {"id_digest": texts.digest(row.id), "text_digest": texts.digest(row.text)}
    body = texts.put(db, *(getattr(row, name) for name in _WORDS))
    return {**digests, **{name: getattr(row, name) for name in _NUMBERS}, "body": body}


def _typed(found: Iterable[Any]) -> list[CandidateRow]:
    rows = []
    for key, at, kind, status, weight, gain, chance, calls, body in found:
        id, text, reason, trials, plan = texts.unpack(body, len(_WORDS))
        rows.append(
            CandidateRow(
                key, id, at, kind, status, weight, gain, chance, calls, reason, text, trials, plan or None
            )
        )
    return rows


def _to_trial(stored: Mapping[str, Any]) -> Trial:
    arms = (stored.get("control"), stored.get("treated"))
    control, treated = (Outcome(**arm) if isinstance(arm, dict) else None for arm in arms)
    error = next((arm for arm in arms if isinstance(arm, str)), None)
    return Trial(stored["case"], control, treated, error)
