"""Diffusion with decay on a graph: its steady state, and its course in time.

For edge weights W, the graph Laplacian is

    L = diag(out-weight) − Wᵀ

so what leaves one node arrives at the next. The functions are pure and take NumPy or JAX arrays alike.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

Array = Any
"""An array or a scalar of NumPy or JAX. The two share no type, and JAX must not be imported here."""

State = TypeVar("State")

NO_NEIGHBOUR = -1
"""An empty place in a table of neighbours. As an index it names the last node."""

_EPSILON = 1e-12  # keeps a divisor above zero


class Edges(NamedTuple):
    """A directed graph, as three arrays with an entry for each edge."""

    source: Array
    target: Array
    weight: Array


class Dynamics(NamedTuple):
    """The constants of the field equation. Rates are for a day."""

    diffusion: float
    """D: how fast the field spreads to neighbours."""
    decay: float
    """λ: how fast the field fades."""
    shielding: float
    """α: how much the importance mask slows both."""
    mask_decay: float
    """β: how fast the mask itself fades."""


class _Series(NamedTuple):
    """The sum in `evolve`, after some of its terms."""

    total: Array
    power: Array
    """The matrix's latest power, applied to the field."""
    log_weight: Array
    """The logarithm of that term's Poisson weight."""
    next_term: Array
    """The number of the term to add next."""


def totals(nodes: Array, values: Array, size: int) -> Array:
    """For each of `size` nodes, the sum of the `values` whose entry in `nodes` names it."""
    if isinstance(values, np.ndarray):
        return np.bincount(nodes, weights=values, minlength=size)
    xp = values.__array_namespace__()
    return xp.zeros(size, values.dtype).at[nodes].add(values)


def steady_state(edges: Edges, source: Array, decay: Array, sweeps: int) -> Array:
    """Solve (decay + L)·ψ = source by Jacobi sweeps.

    Each sweep shrinks the error by at least w / (decay + w), for the largest out-weight w.
    """
    size = len(source)
    loss_rate = decay + totals(edges.source, edges.weight, size)

    def sweep(field: Array) -> Array:
        inflow = totals(edges.target, edges.weight * field[edges.source], size)
        return (source + inflow) / loss_rate

    return _repeat(sweep, sweeps, source / loss_rate)


def felt_time(mask: Array, days: Array, dynamics: Dynamics) -> Array:
    """How many days' worth of decay and diffusion a node undergoes in `days`, given that its mask slows both.

    This is ∫ dt / (1 + α·I) in closed form, where the mask I fades as exp(−β·t).
    """
    xp = mask.__array_namespace__()
    shield = dynamics.shielding * mask
    shield_change = shield * xp.expm1(-dynamics.mask_decay * days)
    return days + xp.log1p(shield_change / (1 + shield)) / dynamics.mask_decay


def evolve(
    neighbours: Array, degree: Array, field: Array, mask: Array, days: Array, dynamics: Dynamics
) -> Array:
    """The field φ after some days: exp(−T·(λ + D·L))·φ, where T holds each node's felt time.

    The exponential is computed by uniformisation: a Poisson-weighted sum of powers of a non-negative matrix.
    So it is stable and stays non-negative for any length of time.

    Args:
        neighbours: A column for each node, which lists its neighbours. `NO_NEIGHBOUR` indexes the last node,
            which must therefore be a spare with no field.
        degree: How many neighbours each node has.
        field: φ at each node.
        mask: The importance mask I at each node.
        days: How much time passes.
        dynamics: The constants of the equation.
    """
    xp = field.__array_namespace__()
    time = felt_time(mask, days, dynamics)
    loss_rate = time * (dynamics.decay + dynamics.diffusion * degree)
    rate = loss_rate.max() + _EPSILON
    share_kept = 1 - loss_rate / rate
    share_received = time * dynamics.diffusion / rate

    def add_term(series: _Series) -> _Series:
        # Gathering rows of neighbours is several times faster than scattering along edges.
        around = sum(series.power[row] for row in neighbours)
        power = share_kept * series.power + share_received * around
        log_weight = series.log_weight + xp.log(rate / series.next_term)
        total = series.total + xp.exp(log_weight) * power
        return _Series(total, power, log_weight, series.next_term + 1)

    start = _Series(total=xp.exp(-rate) * field, power=field, log_weight=-rate, next_term=xp.ones_like(rate))
    return _repeat(add_term, terms(rate), start).total


def terms(rate: Array) -> Array:
    """How many terms of a Poisson series leave less than a millionth of its weight out.

    That is the mean, six standard deviations, and three more for small rates.
    """
    return (rate + 6 * rate**0.5 + 3).astype("int32")


def _repeat(step: Callable[[State], State], times: Array, state: State) -> State:
    """Apply `step` so many times: in a Python loop, or in JAX's own where `times` is a JAX value."""
    if isinstance(times, int | np.integer):
        for _ in range(times):
            state = step(state)
        return state
    from jax import lax

    result: State = lax.fori_loop(0, times, lambda _, value: step(value), state)
    return result
