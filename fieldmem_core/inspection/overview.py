"""The few facts about a space that need no index, and are cheap enough to be polled."""

from dataclasses import dataclass
from datetime import datetime

from fieldmem_core.inspection import glimpse
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import couplings, records
from fieldmem_core.values.checks import to_datetime


@dataclass(frozen=True, kw_only=True)
class Overview:
    version: str
    """Differs after any write to the space, or to one that flows into it."""
    total: int
    now: datetime
    zone: str
    is_slow_to_load: bool
    """A `glimpse` is worth showing first."""


def overview(space: SpaceHandle) -> Overview:
    with space.read() as snapshot:
        versions = (
            snapshot.key,
            snapshot.row.version,
            *couplings.sources(snapshot.db, snapshot.key).values(),
        )
        total = records.count(snapshot.db, snapshot.key)
        now = to_datetime(snapshot.now)
    return Overview(
        version=".".join(map(str, versions)),
        total=total,
        now=now,
        zone=str(snapshot.zone),
        is_slow_to_load=total >= glimpse.WORTH_IT_FROM and not space.store.cache.holds(space.name),
    )
