"""Diffusion with decay on a graph: its steady state, and its course in time.

    L = diag(out-weight) − Wᵀ        what leaves one node arrives at the next

The functions are pure and take NumPy or JAX arrays alike.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

Array = Any
State = TypeVar("State")


class Edges(NamedTuple):
    source: Array
    target: Array
    weight: Array


class Dynamics(NamedTuple):
    """Rates are for a day."""

    diffusion: float  # D
    decay: float  # λ
    shielding: float  # α
    mask_decay: float  # β


def totals(nodes: Array, values: Array, size: int) -> Array:
    """The sum of `values` at each node."""
    if isinstance(values, np.ndarray):
        return np.bincount(nodes, values, size)
    return values.__array_namespace__().zeros(size, values.dtype).at[nodes].add(values)


def steady_state(edges: Edges, source: Array, decay: Array, sweeps: int) -> Array:
    """Solve (decay + L)·ψ = source by Jacobi sweeps.

    Each sweep shrinks the error by at least w / (decay + w), for the largest out-weight w.
    """
    leaving = decay + totals(edges.source, edges.weight, len(source))

    def sweep(field: Array) -> Array:
        return (source + totals(edges.target, edges.weight * field[edges.source], len(source))) / leaving

    return _repeat(sweep, sweeps, source / leaving)


def felt_time(mask: Array, days: Array, dynamics: Dynamics) -> Array:
    """∫ dt / (1 + α·I), as the mask I fades: how long these days are for a node."""
    xp, shield = mask.__array_namespace__(), dynamics.shielding * mask
    return (
        days + xp.log1p(shield * xp.expm1(-dynamics.mask_decay * days) / (1 + shield)) / dynamics.mask_decay
    )


def evolve(
    neighbours: Array, degree: Array, field: Array, mask: Array, days: Array, dynamics: Dynamics
) -> Array:
    """exp(−T·(λ + D·L))·φ, where T holds each node's felt time.

    By uniformisation: a Poisson-weighted sum of powers of a non-negative matrix, so it is stable and stays
    non-negative for any time. A neighbour of −1 is the last node, which must be a spare with no field.
    Rows of neighbours are gathered, as scattering along edges is several times slower.
    """
    xp, time = field.__array_namespace__(), felt_time(mask, days, dynamics)
    leaving = time * (dynamics.decay + dynamics.diffusion * degree)
    rate = leaving.max() + 1e-12
    stays, arrives = 1 - leaving / rate, time * dynamics.diffusion / rate

    def add_term(state: tuple[Array, ...]) -> tuple[Array, ...]:
        total, power, log_weight, k = state
        power = stays * power + arrives * sum(power[row] for row in neighbours)
        log_weight = log_weight + xp.log(rate / k)
        return total + xp.exp(log_weight) * power, power, log_weight, k + 1

    return _repeat(add_term, terms(rate), (xp.exp(-rate) * field, field, -rate, xp.ones_like(rate)))[0]


def terms(rate: Array) -> Array:
    """Enough to leave less than a millionth of the Poisson weights out."""
    return (rate + 6 * rate**0.5 + 3).astype("int32")


def _repeat(step: Callable[[State], State], times: Array, state: State) -> State:
    if isinstance(times, int | np.integer):
        for _ in range(times):
            state = step(state)
        return state
    from jax import lax

    result: State = lax.fori_loop(0, times, lambda _, value: step(value), state)
    return result
