"""Utility weights: outcomes move them, and lessons are merged, demoted and archived by them.

All is logged.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.errors import NotFoundError
from fieldmem_core.lessons import relations
from fieldmem_core.memories import read, states
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import adjustments, records, spaces
from fieldmem_core.store.tables.adjustments import Action, AdjustmentRow
from fieldmem_core.store.tables.records import Archived, RecordRow
from fieldmem_core.values import checks
from fieldmem_core.values.records import Adjustment

_WEIGHTS = (0.05, 4.0)  # the least and the most
_ARCHIVE_BELOW = 0.2
_RATE = 0.6  # of a weight's logarithm, for each unit of reward above the usual
_USUAL_RATE = 0.05  # of the running mean of a space's rewards
_USUAL_RANGE = (0.25, 0.75)
_CLEARLY = 1.1  # times the other's weight, to win a conflict
_NEIGHBOURS = 8  # lessons that each is compared with
_UNDONE_STATE = {Action.MERGE: Archived.MERGED, Action.ARCHIVE: Archived.HARMFUL}


class _Pair(NamedTuple):
    """Two lessons that say the same, or that conflict."""

    action: Action
    one: RecordRow
    other: RecordRow


def observe(space: SpaceHandle, used: object, reward: object) -> list[Adjustment]:
    rows = read.named(space, used, "used")
    value = checks.fraction(float(reward) if isinstance(reward, bool) else reward, "reward")
    with space.write(create=False) as tx:
        return credit(tx, rows, value)


def credit(
    tx: Transaction, rows: Sequence[RecordRow], reward: float, repair: int | None = None
) -> list[Adjustment]:
    """Credit goes by how far the reward lies above the usual one, so that mere presence earns little."""
    own = [row for row in tx.by_key([row.key for row in rows]).values() if row.space == tx.key]
    if not own:
        return []
    usual = spaces.find(tx.db, tx.name).usual_reward  # this transaction may have moved it already
    spaces.change(
        tx.db, tx.key, usual_reward=float(np.clip(usual + _USUAL_RATE * (reward - usual), *_USUAL_RANGE))
    )
    factor = math.exp(_RATE * (reward - usual))
    action = Action.AMPLIFY if factor > 1 else Action.DEMOTE
    return [
        adjustments.add(
            tx.db, tx.key, row.key, action, at=tx.now, factor=_scale(tx, row, factor), repair=repair
        )
        for row in own
    ]


def maintain(space: SpaceHandle, now: checks.When) -> list[Adjustment]:
    """Merge lessons that say the same, demote the weaker of two that conflict, and archive the harmful."""
    with space.read(now) as start:
        weighted = records.weighted(start.db, start.key, start.now)
    if not weighted:
        return []
    pairs = list(_related(space, start.key, [row for row in weighted if not row.detail]))
    with space.write(now, create=False) as tx:
        made = [adjustment for pair in pairs if (adjustment := _resolve(tx, pair))]
        for lesson in records.weighted(tx.db, tx.key, tx.now):
            if _weight(lesson) < _ARCHIVE_BELOW and not lesson.pinned and not _was_spared(tx, lesson):
                tx.change([lesson], archived=Archived.HARMFUL)
                made.append(adjustments.add(tx.db, tx.key, lesson.key, Action.ARCHIVE, at=tx.now))
    return made


def listing(space: SpaceHandle, limit: int | None) -> list[Adjustment]:
    with space.read() as snapshot:
        return [row.to_adjustment() for row in adjustments.latest(snapshot.db, snapshot.key, limit)]


def undo(space: SpaceHandle, id: str) -> None:
    with space.write() as tx:
        found = adjustments.latest(tx.db, tx.key, key=checks.serial(id, "adjustment"))
        if not found:
            raise NotFoundError(f"There is no adjustment with the id {id!r} in this space.")
        take_back(tx, found)


def take_back(tx: Transaction, logged: Sequence[AdjustmentRow]) -> None:
    for adjustment in logged:
        if adjustment.undone:
            continue
        adjustments.mark_undone(tx.db, adjustment.key)
        row = tx.by_key([adjustment.record])[adjustment.record]
        _scale(tx, row, 1 / adjustment.factor)
        if row.archived and row.archived is _UNDONE_STATE.get(adjustment.action):
            states.restore(tx, row)


def _weight(row: RecordRow) -> float:
    return row.weight or 1.0


def _scale(tx: Transaction, row: RecordRow, factor: float) -> float:
    """Returns the factor that was applied, within the bounds on weights."""
    new = float(np.clip(_weight(row) * factor, *_WEIGHTS))
    tx.change([row], weight=new)
    return new / _weight(row)


def _related(space: SpaceHandle, key: int, rows: Sequence[RecordRow]) -> Iterator[_Pair]:
    if len(rows) < 2:
        return
    found = space.store.embed_queue.first_chunks(key, [row.key for row in rows])
    rows = [row for row in rows if row.key in found]
    vectors = np.array([found[row.key] for row in rows])
    anchors = space.store.embedder.anchors()
    least_cosine = anchors.floor + relations.NEAR * (1 - anchors.floor)
    for part in batches(range(len(rows)), 512):
        for place, cosines in zip(part, vectors[part] @ vectors.T, strict=True):
            near = np.flatnonzero(cosines[:place] >= least_cosine)
            for earlier in near[np.argsort(-cosines[near])][:_NEIGHBOURS].tolist():
                one = rows[place]
                other = rows[earlier]
                may_merge = (one.private, one.metadata, one.expires) == (
                    other.private,
                    other.metadata,
                    other.expires,
                )
                if may_merge and relations.same(
                    one.text, other.text, anchors.rescaled(float(cosines[earlier]))
                ):
                    yield _Pair(Action.MERGE, one, other)
                elif relations.conflict(one.text, other.text):
                    yield _Pair(Action.CONFLICT, one, other)


def _resolve(tx: Transaction, pair: _Pair) -> Adjustment | None:
    if not tx.unchanged([pair.one, pair.other]):
        return None
    current = tx.by_key([pair.one.key, pair.other.key])
    weak, strong = sorted(current.values(), key=lambda row: (row.pinned, _weight(row), row.key))
    log = [each for key in current for each in adjustments.latest(tx.db, tx.key, record=key)]
    earlier = [each for each in log if each.action is pair.action and each.other in current]
    if weak.pinned or any(each.undone for each in earlier):
        return None
    if pair.action is Action.MERGE:
        states.merge(tx, [weak], strong)
        return adjustments.add(tx.db, tx.key, weak.key, Action.MERGE, at=tx.now, other=strong.key)
    # It is demoted again only on new evidence: wording alone cannot be sure of a conflict.
    has_news = not earlier or max(log, key=lambda each: each.key).action in (Action.AMPLIFY, Action.DEMOTE)
    if _weight(strong) < _CLEARLY * _weight(weak) or not has_news:
        return None
    factor = _scale(tx, weak, 0.5)
    return adjustments.add(
        tx.db, tx.key, weak.key, Action.CONFLICT, at=tx.now, factor=factor, other=strong.key
    )


def _was_spared(tx: Transaction, row: RecordRow) -> bool:
    """It was archived and brought back, and nothing has been seen of it since."""
    return any(each.action is Action.ARCHIVE for each in adjustments.latest(tx.db, tx.key, 1, record=row.key))
