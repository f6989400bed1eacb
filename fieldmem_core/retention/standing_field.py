"""A space's standing field: the last stored state, carried on through the writes and uses since."""

import numpy as np

from fieldmem_core.config import Settings, has_jax
from fieldmem_core.field import standing
from fieldmem_core.field.operator import Dynamics
from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables import fields
from fieldmem_core.store.tables.fields import StoredField
from fieldmem_core.values.arrays import Floats, Ints, Mask
from fieldmem_core.values.checks import DAY

USE = 0.5  # what one use adds to the field and to the mask (γ); a write adds its importance
_JAX_FROM = 50_000  # memories; for fewer, importing JAX costs more than it can save


def dynamics(settings: Settings) -> Dynamics:
    decay = np.log(2) / settings.half_life_days
    return Dynamics(diffusion=0.4 * decay, decay=decay, shielding=2.0, mask_decay=decay / 3)


def current(view: View, *, may_use_jax: bool = False) -> tuple[StoredField, Ints]:
    """The field at the view's time, or the stored time if that is a little later, and each record's slot."""
    index = view.index
    stored = fields.read(view.db, view.key)
    if stored and stored.at - view.now > DAY:  # it was stored under a wrong clock, or the past is asked for
        return _replayed(view)
    now = view.now if stored is None else max(view.now, stored.at)
    field = np.zeros(len(index))
    mask = np.zeros(len(index))
    entered = np.zeros(len(index), bool)
    if stored:
        slots, alive = _slots(index, stored.keys)
        field[slots] = stored.field[alive]
        mask[slots] = stored.mask[alive]
        entered[slots] = True

    written = np.flatnonzero(index["live"] & index.own & ~entered & (index["at"] <= now))
    entered[written] = True
    used_keys, used_at = fields.uses(view.db, view.key)
    used, alive = _slots(index, used_keys[used_at <= now])
    amounts = np.concatenate((index["importance"][written], np.full(len(used), USE)))
    days = (np.concatenate((index["at"][written], used_at[used_at <= now][alive])) - now) / DAY
    injections = standing.Injections(np.concatenate((written, used)), days, amounts, amounts)

    start_day = (stored.at - now) / DAY if stored else float(days.min(initial=0))
    settings = view.store.settings
    evolve = _backend(settings, may_use_jax and len(index) >= _JAX_FROM)
    start = standing.State(start_day, field, mask)
    state = standing.advance(_neighbours(index, entered), start, injections, 0, dynamics(settings), evolve)
    slots = entered.nonzero()[0]
    return StoredField(now, index["key"][slots], state.field[slots], state.mask[slots]), slots


def amplitudes(view: View) -> Floats:
    """The field by slot, at any time. Before its stored state, it is replayed from the writes."""
    is_past = view.row.evolved is not None and view.row.evolved > view.now
    state, slots = _replayed(view) if is_past else current(view)
    field = np.zeros(len(view.index))
    field[slots] = state.field
    return field


def _replayed(view: View) -> tuple[StoredField, Ints]:
    index = view.index
    now = view.now
    said = index["live"] & index.own & (index["at"] <= now)
    written = np.flatnonzero(said)
    # The log of uses is gone by now, so a memory's uses count together, at the last of them.
    used = np.flatnonzero(said & (index["use"] > 0) & (index["used_at"] <= now))
    days = (np.concatenate((index["at"][written], index["used_at"][used])) - now) / DAY
    amounts = np.concatenate((index["importance"][written], index["use"][used]))
    injections = standing.Injections(np.concatenate((written, used)), days, amounts, amounts)
    start = standing.State(float(days.min(initial=0)), np.zeros(len(index)), np.zeros(len(index)))
    rates = dynamics(view.store.settings)
    state = standing.advance(_neighbours(index, said), start, injections, 0, rates, standing.on_numpy)
    return StoredField(now, index["key"][written], state.field[written], state.mask[written]), written


def _neighbours(index: SpaceIndex, said: Mask) -> Ints:
    """The turn before and the turn after each slot. Nothing flows into what is yet to be said."""
    neighbours = np.stack((index["before"], index["after"]))
    neighbours[~said[neighbours] | ~said] = NONE
    return neighbours


def _backend(settings: Settings, jax_would_pay: bool) -> standing.Evolve:
    if settings.field_backend == "jax" or (settings.field_backend == "auto" and jax_would_pay and has_jax()):
        from fieldmem_core.field.jitted import evolve

        return evolve
    return standing.on_numpy


def _slots(index: SpaceIndex, keys: Ints) -> tuple[Ints, Ints]:
    """The slots of those keys that are still there, and which of the keys they are."""
    live = index["live"].nonzero()[0]
    by_key = live[np.argsort(index["key"][live], kind="stable")]
    known = np.append(index["key"][by_key], -1)
    places = known[:-1].searchsorted(keys)
    found = np.flatnonzero(known[places] == keys)
    return by_key[places[found]], found
