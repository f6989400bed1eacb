"""The standing field φ and its importance mask I, over time.

    dφ/dt = (−D·Lφ − λ·φ) / (1 + α·I) + S        dI/dt = −β·I + γ·A

The sources S and γ·A come as `Injections`; `Dynamics` names the other letters. Times are in days. The graph
is a table with a column for each node, which lists its neighbours and is filled up with `NO_NEIGHBOUR`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fieldmem_core.field import operator
from fieldmem_core.field.operator import NO_NEIGHBOUR, Dynamics
from fieldmem_core.values.arrays import Floats, Ints

FLOOR = 1e-5  # below this a node is not active, and counts as 0

_STEP_DAYS = 6  # a stretch without injections is crossed in steps of at most this length
_MAX_STEPS = 12  # a stretch that would need more steps gets longer ones
_GROUP_DAYS = 0.25  # injections within one such window are made at once
_MAX_GROUPS = 48  # the window is widened until there are no more groups than this

Evolve = Callable[[Ints, Floats, Floats, Floats, float, Dynamics], Floats]
"""`on_numpy` or `jitted.evolve`."""


class Injections(NamedTuple):
    """Additions to the field, as arrays with an entry for each."""

    node: Ints
    day: Floats
    amount: Floats
    """What the field rises by."""
    importance: Floats
    """What the mask rises by."""


class State(NamedTuple):
    """The field and the mask at each node, on one day."""

    day: float
    field: Floats
    mask: Floats


def advance(
    neighbours: Ints, state: State, injections: Injections, day: float, dynamics: Dynamics, evolve: Evolve
) -> State:
    """The state at the later `day`, with the injections made on the way.

    An injection from before the state's own day enters as faded as it would be by then.
    """
    moments = _injection_moments(injections.day, state.day, day)
    moment_of_injection = moments.searchsorted(injections.day)
    for number, moment in enumerate(moments.tolist()):
        state = _evolve_until(neighbours, state, moment, dynamics, evolve)
        is_due = moment_of_injection == number
        due = Injections(*(column[is_due] for column in injections))
        state = _inject(state, due, dynamics)
    return state


def _inject(state: State, injections: Injections, dynamics: Dynamics) -> State:
    """Add the injections, each faded by the time between its own day and the state's."""
    size = len(state.field)
    age = state.day - injections.day
    felt_age = operator.felt_time(injections.importance, age, dynamics)
    amount = injections.amount * np.exp(-dynamics.decay * felt_age)
    importance = injections.importance * np.exp(-dynamics.mask_decay * age)
    return State(
        day=state.day,
        field=state.field + np.bincount(injections.node, weights=amount, minlength=size),
        mask=state.mask + np.bincount(injections.node, weights=importance, minlength=size),
    )


def _injection_moments(days: Floats, start: float, end: float) -> Floats:
    """When injections are made: at the last of each group of them, and in any case at the end."""
    days = np.sort(np.maximum(days, start))
    window = _GROUP_DAYS
    while True:
        group = (days - start) // window
        last_of_groups = np.flatnonzero(np.diff(group, append=np.inf))
        if len(last_of_groups) <= _MAX_GROUPS:
            return np.unique(np.append(days[last_of_groups], end))
        window *= 2


def _evolve_until(neighbours: Ints, state: State, day: float, dynamics: Dynamics, evolve: Evolve) -> State:
    """The state at `day`, if nothing is injected meanwhile."""
    days = day - state.day
    field = state.field
    mask = state.mask
    if days <= 0 or not len(field):
        return state._replace(day=day)

    # Diffusion never raises the peak, so after a long enough gap nothing is left to compute.
    least_felt_time = operator.felt_time(mask.max(), days, dynamics)
    if field.max() * np.exp(-dynamics.decay * least_felt_time) < FLOOR:
        return State(day, np.zeros_like(field), mask * np.exp(-dynamics.mask_decay * days))

    steps = min(_MAX_STEPS, int(days // _STEP_DAYS) + 1)
    for _ in range(steps):
        field = _step(neighbours, field, mask, days / steps, dynamics, evolve)
        mask = mask * np.exp(-dynamics.mask_decay * days / steps)
    return State(day, field, mask)


def _step(
    neighbours: Ints, field: Floats, mask: Floats, days: float, dynamics: Dynamics, evolve: Evolve
) -> Floats:
    """Evolve the active nodes, and those that they can reach in this step. All others become 0."""
    active = np.append(field > FLOOR, False)  # the extra entry is the one that NO_NEIGHBOUR indexes
    diffusion_length = (dynamics.diffusion * days) ** 0.5  # in edges; little gets several times as far
    for _ in range(int(3 + 4 * diffusion_length)):
        active[:-1] |= active[neighbours].any(axis=0)
    nodes = active.nonzero()[0]

    # The active nodes are numbered anew from 0, to make a small graph of their own.
    new_number = np.full(len(active), NO_NEIGHBOUR, np.int32)
    new_number[nodes] = np.arange(len(nodes))
    table = neighbours[:, nodes]
    degree = np.count_nonzero(table >= 0, axis=0).astype(np.float32)

    evolved = np.zeros_like(field)
    evolved[nodes] = evolve(new_number[table], degree, field[nodes], mask[nodes], days, dynamics)
    return evolved


def on_numpy(
    neighbours: Ints, degree: Floats, field: Floats, mask: Floats, days: float, dynamics: Dynamics
) -> Floats:
    """`operator.evolve` on NumPy. It adds the spare last node that the operator needs, and drops it again."""
    evolved: Floats = operator.evolve(
        np.pad(neighbours, ((0, 0), (0, 1)), constant_values=NO_NEIGHBOUR),
        np.append(degree, 0),
        np.append(field, 0),
        np.append(mask, 0),
        days,
        dynamics,
    )
    return evolved[:-1]
