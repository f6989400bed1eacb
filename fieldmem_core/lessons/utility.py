"""The controller: outcomes move weights; lessons are merged, demoted and archived. All is logged."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.errors import NotFoundError
from fieldmem_core.lessons import relations
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import adjustments, records, spaces
from fieldmem_core.store.tables.adjustments import AMPLIFY, ARCHIVE, CONFLICT, DEMOTE, MERGE
from fieldmem_core.store.tables.records import Row
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.records import Adjustment

_LEAST, _ARCHIVE_BELOW, _MOST = 0.05, 0.2, 4.0  # weights
_RATE = 0.6
_USUAL_RATE, _USUAL_RANGE = 0.05, (0.25, 0.75)  # of the running mean of a space's rewards
_CLEARLY = 1.1  # times the other's weight, to win a conflict
_NEIGHBOURS = 8


def observe(
    db: Connection, space: SpaceRow, rows: Sequence[Row], reward: float, now: int, repair: int | None = None
) -> list[Adjustment]:
    """Credit goes by how far the reward lies above the usual one, so that mere presence earns little."""
    rows = [row for row in records.by_key(db, [row.key for row in rows]).values() if row.space == space.key]
    if not rows:
        return []
    usual = spaces.usual_reward(db, space.key)
    spaces.change(
        db, space.key, usual_reward=float(np.clip(usual + _USUAL_RATE * (reward - usual), *_USUAL_RANGE))
    )
    factor = math.exp(_RATE * (reward - usual))
    return [
        _scale(db, space, row, factor, action=AMPLIFY if factor > 1 else DEMOTE, at=now, repair=repair)
        for row in rows
    ]


def maintain(engine: Engine, space: str, now: int) -> list[Adjustment]:
    with engine.database.read() as db:
        if (start := spaces.find(db, space)) is None:
            return []
        rows = records.weighted(db, start.key, now)
    if not rows:
        return []
    pairs = list(_related(engine, start.key, [row for row in rows if not row.detail]))
    with engine.database.write(space) as db:
        if (found := spaces.find(db, space)) is None or found.key != start.key:
            return []
        row = spaces.advance(db, space)
        made = [each for pair in pairs if (each := _resolve(db, row, *pair, now))]
        for lesson in records.weighted(db, row.key, now):
            if lesson.weight < _ARCHIVE_BELOW and not lesson.pinned and not _was_spared(db, lesson):
                records.change(db, row, [lesson.key], archived=records.HARMFUL)
                made.append(adjustments.add(db, row.key, record=lesson.key, action=ARCHIVE, factor=1, at=now))
    return made


def listing(engine: Engine, space: str, limit: int | None) -> list[Adjustment]:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        return (
            list(map(adjustments.to_adjustment, adjustments.select_rows(db, row.key, limit))) if row else []
        )


def undo(engine: Engine, space: str, id: str) -> None:
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        if not (found := adjustments.select_rows(db, row.key, key=checks.serial(id, "adjustment"))):
            raise NotFoundError(f"There is no adjustment with the id {id!r} in this space.")
        take_back(db, row, found)


def take_back(db: Connection, space: SpaceRow, logged: Sequence[adjustments.Row]) -> None:
    for each in (each for each in logged if not each.undone):
        adjustments.mark_undone(db, each.key)
        row = records.by_key(db, [each.record])[each.record]
        records.change(db, space, [row.key], weight=float(np.clip(row.weight / each.factor, _LEAST, _MOST)))
        if (each.action, row.archived) == (MERGE, records.MERGED):
            records.change(db, space, [row.key], archived=None, successor=None)
            records.unlink(db, records.COPY, row.key)
        elif (each.action, row.archived) == (ARCHIVE, records.HARMFUL):
            records.change(db, space, [row.key], archived=None)


def _scale(db: Connection, space: SpaceRow, row: Row, factor: float, **values: object) -> Adjustment:
    old = row.weight or 1.0
    new = float(np.clip(old * factor, _LEAST, _MOST))
    records.change(db, space, [row.key], weight=new)
    return adjustments.add(db, space.key, record=row.key, factor=new / old, **values)


def _related(engine: Engine, space: int, rows: Sequence[Row]) -> Iterator[tuple[str, Row, Row]]:
    if len(rows) < 2:
        return
    found = engine.embedding.first_chunks(space, [row.key for row in rows])
    rows, anchors = [row for row in rows if row.key in found], engine.embedder.anchors()
    vectors = np.array([found[row.key] for row in rows])
    for part in batches(range(len(rows)), 512):
        for i, cosines in zip(part, vectors[part] @ vectors.T, strict=True):
            near = np.flatnonzero(cosines[:i] >= anchors.floor + relations.NEAR * (1 - anchors.floor))
            for j in near[np.argsort(-cosines[near])][:_NEIGHBOURS].tolist():
                one, other = rows[i], rows[j]
                alike = (one.private, one.metadata, one.expires) == (
                    other.private,
                    other.metadata,
                    other.expires,
                )
                if alike and relations.same(one.text, other.text, anchors.rescaled(float(cosines[j]))):
                    yield MERGE, one, other
                elif relations.conflict(one.text, other.text):
                    yield CONFLICT, one, other


def _resolve(
    db: Connection, space: SpaceRow, action: str, one: Row, other: Row, now: int
) -> Adjustment | None:
    current = records.by_key(db, [one.key, other.key])
    for row in (one, other):
        if row.key not in current or current[row.key].archived or current[row.key].revision != row.revision:
            return None
    weak, strong = sorted(current.values(), key=lambda row: (row.pinned, row.weight, row.key))
    log = [each for key in current for each in adjustments.select_rows(db, space.key, record=key)]
    earlier = [each for each in log if each.action == action and each.other in current]
    if weak.pinned or any(each.undone for each in earlier):
        return None
    if action == MERGE:
        records.change(db, space, [weak.key], archived=records.MERGED, successor=strong.key)
        records.link(db, records.COPY, [strong.key], [weak.key])
        return adjustments.add(
            db, space.key, record=weak.key, other=strong.key, action=MERGE, factor=1, at=now
        )
    # It is demoted again only on new evidence: wording alone cannot be sure of a conflict.
    news = not earlier or max(log, key=lambda each: each.key).action in (AMPLIFY, DEMOTE)
    if strong.weight < _CLEARLY * weak.weight or not news:
        return None
    return _scale(db, space, weak, 0.5, action=CONFLICT, other=strong.key, at=now)


def _was_spared(db: Connection, row: Row) -> bool:
    """It was archived and brought back, and nothing has been seen of it since."""
    return any(each.action == ARCHIVE for each in adjustments.select_rows(db, row.space, 1, record=row.key))
