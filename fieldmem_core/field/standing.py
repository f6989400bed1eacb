"""The standing field φ and its importance mask I, over time.

    dφ/dt = (−D·Lφ − λ·φ) / (1 + α·I) + S        dI/dt = −β·I + γ·A

Times are in days. The graph is a table with a column for each node, which lists its neighbours, or −1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fieldmem_core.field import operator
from fieldmem_core.field.operator import Dynamics
from fieldmem_core.values.arrays import Floats, Ints

FLOOR = 1e-5  # below this a node is not active, and counts as 0

_STEP_DAYS, _MOST_STEPS = 6, 12  # for a stretch without injections
_SAME_MOMENT, _MOST_MOMENTS = 0.25, 48  # days; injections so close together are made at once

Evolve = Callable[[Ints, Floats, Floats, Floats, float, Dynamics], Floats]


class Injections(NamedTuple):
    node: Ints
    day: Floats
    amount: Floats
    importance: Floats
    """What the mask rises by."""


class State(NamedTuple):
    day: float
    field: Floats
    mask: Floats


def advance(
    neighbours: Ints, state: State, injections: Injections, day: float, dynamics: Dynamics, evolve: Evolve
) -> State:
    """The state at a later day. An injection from before the state's own day enters as old as it is."""
    moments = _moments(injections.day, state.day, day)
    due = moments.searchsorted(injections.day)
    for number, moment in enumerate(moments.tolist()):
        state = _idle(neighbours, state, moment, dynamics, evolve)
        now = Injections(*(values[due == number] for values in injections))
        age, size = moment - now.day, len(state.field)
        left = np.exp(-dynamics.decay * operator.felt_time(now.importance, age, dynamics))
        state = State(
            moment,
            state.field + np.bincount(now.node, now.amount * left, size),
            state.mask + np.bincount(now.node, now.importance * np.exp(-dynamics.mask_decay * age), size),
        )
    return state


def _moments(days: Floats, start: float, end: float) -> Floats:
    """When injections are made: at the last of each group of them, and in any case at the end."""
    days = np.sort(np.maximum(days, start))
    width = _SAME_MOMENT
    while len(last := np.flatnonzero(np.diff((days - start) // width, append=np.inf))) > _MOST_MOMENTS:
        width *= 2
    return np.unique(np.append(days[last], end))


def _idle(neighbours: Ints, state: State, day: float, dynamics: Dynamics, evolve: Evolve) -> State:
    days, field, mask = day - state.day, state.field, state.mask
    if days <= 0 or not len(field):
        return state._replace(day=day)
    # Diffusion never raises the peak, so after a long enough gap nothing is left to compute.
    if field.max() * np.exp(-dynamics.decay * operator.felt_time(mask.max(), days, dynamics)) < FLOOR:
        return State(day, np.zeros_like(field), mask * np.exp(-dynamics.mask_decay * days))
    steps = min(_MOST_STEPS, int(days // _STEP_DAYS) + 1)
    for _ in range(steps):
        field = _step(neighbours, field, mask, days / steps, dynamics, evolve)
        mask = mask * np.exp(-dynamics.mask_decay * days / steps)
    return State(day, field, mask)


def _step(
    neighbours: Ints, field: Floats, mask: Floats, days: float, dynamics: Dynamics, evolve: Evolve
) -> Floats:
    """Evolve the active nodes, and those that they can reach in this step."""
    active = np.append(field > FLOOR, False)  # the last stands for −1
    for _ in range(int(3 + 4 * (dynamics.diffusion * days) ** 0.5)):
        active[:-1] |= active[neighbours].any(axis=0)
    nodes = active.nonzero()[0]
    place = np.full(len(active), -1, np.int32)
    place[nodes] = np.arange(len(nodes))
    table, evolved = neighbours[:, nodes], np.zeros_like(field)
    degree = np.count_nonzero(table >= 0, axis=0).astype(np.float32)
    evolved[nodes] = evolve(place[table], degree, field[nodes], mask[nodes], days, dynamics)
    return evolved


def on_numpy(
    neighbours: Ints, degree: Floats, field: Floats, mask: Floats, days: float, dynamics: Dynamics
) -> Floats:
    table = np.pad(neighbours, ((0, 0), (0, 1)), constant_values=-1)
    degree, field, mask = (np.append(values, 0) for values in (degree, field, mask))
    evolved: Floats = operator.evolve(table, degree, field, mask, days, dynamics)
    return evolved[:-1]
