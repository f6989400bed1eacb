"""A space's standing field: the last stored state, carried on through the writes and uses since."""

import numpy as np
from sqlalchemy import Connection

from fieldmem_core.config import Settings
from fieldmem_core.field import standing
from fieldmem_core.field.operator import Dynamics
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.store.tables import fields
from fieldmem_core.values.arrays import Ints
from fieldmem_core.values.checks import DAY

USE = 0.5  # what one use adds to the field and to the mask (γ); a write adds its importance

_JAX_FROM = 50_000  # memories; for fewer, importing JAX costs more than it can save


def dynamics(settings: Settings) -> Dynamics:
    decay = np.log(2) / settings.half_life_days
    return Dynamics(diffusion=0.4 * decay, decay=decay, shielding=2.0, mask_decay=decay / 3)


def at_time(
    db: Connection, index: SpaceIndex, now: int, settings: Settings, *, may_use_jax: bool = False
) -> tuple[fields.Stored, Ints]:
    """The field at `now`, or at the stored time if that is later, with the slot of each of its records."""
    stored, (used, used_at) = fields.read(db, index.key), fields.uses(db, index.key)
    now = now if stored is None else max(now, stored.at)
    field, mask, entered = np.zeros(len(index)), np.zeros(len(index)), np.zeros(len(index), bool)
    if stored:
        slots, alive = _slots(index, stored.keys)
        field[slots], mask[slots], entered[slots] = stored.field[alive], stored.mask[alive], True
    written = np.flatnonzero(index["live"] & index.own & ~entered & (index["at"] <= now))
    entered[written] = True
    used_slots, alive = _slots(index, used[used_at <= now])
    amounts = np.concatenate((index["importance"][written], np.full(len(used_slots), USE)))
    days = (np.concatenate((index["at"][written], used_at[used_at <= now][alive])) - now) / DAY
    injections = standing.Injections(np.concatenate((written, used_slots)), days, amounts, amounts)
    start = standing.State((stored.at - now) / DAY if stored else float(days.min(initial=0)), field, mask)
    neighbours = np.stack((index["before"], index["after"]))
    neighbours[~entered[neighbours] | ~entered] = -1  # nothing flows into what is yet to be said
    evolve: standing.Evolve = standing.on_numpy
    if settings.field_backend == "jax" or (
        settings.field_backend == "auto" and may_use_jax and len(index) >= _JAX_FROM
    ):
        from fieldmem_core.field.jitted import evolve
    state = standing.advance(neighbours, start, injections, 0, dynamics(settings), evolve)
    slots = entered.nonzero()[0]
    return fields.Stored(now, index["key"][slots], state.field[slots], state.mask[slots]), slots


def _slots(index: SpaceIndex, keys: Ints) -> tuple[Ints, Ints]:
    """The slots of those keys that are still there, and which of the keys they are."""
    live = index["live"].nonzero()[0]
    by_key = live[np.argsort(index["key"][live], kind="stable")]
    known = np.append(index["key"][by_key], -1)
    places = known[:-1].searchsorted(keys)
    found = np.flatnonzero(known[places] == keys)
    return by_key[places[found]], found
