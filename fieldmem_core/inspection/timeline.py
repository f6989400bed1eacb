"""A space's memories, the newest first."""

from dataclasses import dataclass
from datetime import date, timedelta

from fieldmem_core.inspection import cards
from fieldmem_core.inspection.cards import Card
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import records, repairs
from fieldmem_core.values import checks


@dataclass(frozen=True, kw_only=True)
class Timeline:
    cards: list[Card]
    more: bool
    horizon: int
    """Given back, it keeps out what has been stored since, so that the list holds still while it is read."""
    newer: int
    """How many memories the horizon keeps out."""


def timeline(
    space: SpaceHandle, limit: int, now: str | None, day: date | None, horizon: int | None
) -> Timeline:
    """What had been said by `now`, and by the end of that `day`."""
    with space.read() as snapshot:
        ends = []
        if now:
            ends.append(checks.moment(now, "now", snapshot.zone))
        if day and day < date.max:
            ends.append(checks.moment(day + timedelta(days=1), "day", snapshot.zone) - 1)
        if horizon is None:
            horizon = repairs.newest_record(snapshot.db)
        until = min(ends, default=None)
        rows = records.newest(snapshot.db, snapshot.key, limit + 1, until=until, horizon=horizon)
        return Timeline(
            cards=[cards.of(snapshot, row) for row in rows[:limit]],
            more=len(rows) > limit,
            horizon=horizon,
            newer=records.count_after(snapshot.db, snapshot.key, horizon),
        )
