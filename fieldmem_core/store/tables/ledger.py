"""Rows of the ledger: every candidate, with its evidence and its verdict."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from fieldmem_core.store.schema import candidate_sources, candidates
from fieldmem_core.store.sql.database import batches
from fieldmem_core.values.cases import Outcome
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Trial, Verdict

Row = Any

PENDING = "pending"

_c, _s = candidates.c, candidate_sources.c


def add(db: Connection, space: int, values: Mapping[str, Any], sources: Sequence[int]) -> Row:
    row = db.execute(
        insert(candidates).values({"space": space, "status": PENDING, **values}).returning(candidates)
    ).one()
    add_sources(db, row.key, sources)
    return row


def add_sources(db: Connection, key: int, sources: Sequence[int]) -> None:
    if new := set(sources) - set(sources_of(db, key)):
        db.execute(insert(candidate_sources), [{"candidate": key, "record": record} for record in new])


def sources_of(db: Connection, key: int) -> list[int]:
    return list(db.scalars(select(_s.record).where(_s.candidate == key)))


def change_pending(db: Connection, key: int, **values: Any) -> bool:
    """False if it was decided or forgotten meanwhile."""
    return (
        db.execute(update(candidates).where(_c.key == key, _c.status == PENDING).values(values)).rowcount > 0
    )


def select_rows(db: Connection, space: int, limit: int | None = None, **equal: Any) -> Sequence[Row]:
    """Newest first."""
    query = select(candidates).where(_c.space == space, *(_c[name] == value for name, value in equal.items()))
    return db.execute(query.order_by(_c.key.desc()).limit(limit)).all()


def remove(db: Connection, keys: Sequence[int]) -> None:
    for part in batches(keys):
        db.execute(delete(candidates).where(_c.key.in_(part)))


def remove_made_from(db: Connection, records: Sequence[int]) -> None:
    for part in batches(records):
        db.execute(delete(candidates).where(_c.key.in_(select(_s.candidate).where(_s.record.in_(part)))))


def encoded(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def to_verdict(row: Row) -> Verdict:
    plain = {
        name: getattr(row, name) for name in ("id", "text", "kind", "status", "weight", "gain", "chance")
    }
    trials = [
        Trial(each["case"], _outcome(each.get("control")), _outcome(each.get("treated")), _error(each))
        for each in json.loads(row.trials)
    ]
    more = {"calls": row.calls, "reason": row.reason, "trials": trials, "at": to_datetime(row.at)}
    return Verdict(**plain, **more, admitted=row.status == "admitted")


def _outcome(stored: object) -> Outcome | None:
    return Outcome(**stored) if isinstance(stored, dict) else None


def _error(trial: Mapping[str, Any]) -> str | None:
    return next((trial[arm] for arm in ("control", "treated") if isinstance(trial.get(arm), str)), None)
