"""The graph Laplacian, and the steady state of the field that it drives.

    L = diag(out-weight) − Wᵀ        what leaves one node arrives at the next
    (λ + L)·ψ = S                    the diffusion constant is part of the edge weights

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


def totals(nodes: Array, values: Array, size: int) -> Array:
    """The sum of `values` at each node."""
    if isinstance(values, np.ndarray):
        return np.bincount(nodes, values, size)
    return values.__array_namespace__().zeros(size, values.dtype).at[nodes].add(values)


def inflow(edges: Edges, field: Array) -> Array:
    return totals(edges.target, edges.weight * field[edges.source], len(field))


def laplacian(edges: Edges, field: Array) -> Array:
    return totals(edges.source, edges.weight, len(field)) * field - inflow(edges, field)


def steady_state(edges: Edges, source: Array, decay: Array, sweeps: int) -> Array:
    """Solve (decay + L)·ψ = source by Jacobi sweeps.

    Each sweep shrinks the error by at least w / (decay + w), for the largest out-weight w.
    """
    leaving = decay + totals(edges.source, edges.weight, len(source))
    return repeat(lambda field: (source + inflow(edges, field)) / leaving, sweeps, source / leaving)


def evolve(edges: Edges, field: Array, decay: Array, time: Array) -> Array:
    """The field after `time` under dφ/dt = −(decay + L)·φ.

    By uniformisation: a Poisson-weighted sum of powers of 1 − L/rate, which is stable for any time.
    """
    xp = field.__array_namespace__()
    rate = totals(edges.source, edges.weight, len(field)).max() + 1e-9
    mean = rate * time + 1e-30

    def add_term(state: tuple[Array, ...]) -> tuple[Array, ...]:
        total, power, log_weight, k = state
        moved = power - laplacian(edges, power) / rate
        return total + xp.exp(log_weight) * power, moved, log_weight + xp.log(mean / k), k + 1

    terms = xp.astype(mean + 6 * xp.sqrt(mean) + 6, xp.int32)
    return repeat(add_term, terms, (0 * field, field, -mean, xp.ones_like(mean)))[0] * xp.exp(-decay * time)


def repeat(step: Callable[[State], State], times: Array, state: State) -> State:
    if isinstance(times, int | np.integer):
        for _ in range(times):
            state = step(state)
        return state
    from jax import lax

    result: State = lax.fori_loop(0, times, lambda _, value: step(value), state)
    return result
