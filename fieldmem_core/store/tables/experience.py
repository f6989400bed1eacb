"""Rows of episodes and skills: records whose `detail` holds their parts as JSON."""

import json
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, select

from fieldmem_core.store.schema import links, records
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables.records import WHOLE, Row, alive
from fieldmem_core.values.checks import to_datetime
from fieldmem_core.values.records import Episode

_c = records.c


def standing(db: Connection, space: int, layer: str, now: int, *, deep: bool = False) -> Sequence[Row]:
    """Oldest first."""
    query = WHOLE.where(_c.space == space, _c.layer == layer, _c.detail.is_not(None))
    return db.execute(query.where(*(() if deep else alive(now))).order_by(_c.key)).all()


def linked(db: Connection, kind: str, targets: Sequence[int]) -> dict[int, list[str]]:
    """The ids of the records that link to each target."""
    query = select(links.c.target, _c.id).join(records, _c.key == links.c.source).where(links.c.kind == kind)
    found: dict[int, list[str]] = defaultdict(list)
    for part in batches(targets):
        for row in db.execute(query.where(links.c.target.in_(part)).order_by(_c.key)):
            found[row.target].append(row.id)
    return found


def to_episode(row: Row, facts: Sequence[str] = ()) -> Episode:
    detail = json.loads(row.detail)
    return Episode(
        id=row.id,
        task=detail["task"],
        steps=detail["steps"],
        success=detail["success"],
        outcome=detail["outcome"],
        at=to_datetime(row.at),
        facts=list(facts),
    )
