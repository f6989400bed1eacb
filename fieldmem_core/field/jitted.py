"""The operator under `jax.jit`, on JAX's default device. Shapes are padded, so growth seldom recompiles."""

import jax
import numpy as np

from fieldmem_core.field import operator
from fieldmem_core.field.operator import NO_NEIGHBOUR, Array, Dynamics, Edges
from fieldmem_core.values.arrays import Floats, Ints

_MIN_PADDING_STEP = 1024  # padded lengths are multiples of at least this

_steady_state = jax.jit(operator.steady_state)
_evolve = jax.jit(operator.evolve)


def steady_state(edges: Edges, source: Floats, decay: float, sweeps: int) -> Floats:
    """`operator.steady_state`, computed in single precision."""
    # Padded edges have no weight and padded nodes no source, so neither changes the result.
    padded_edges = Edges(
        source=_pad(edges.source, np.int32),
        target=_pad(edges.target, np.int32),
        weight=_pad(edges.weight, np.float32),
    )
    field = _steady_state(padded_edges, _pad(source, np.float32), np.float32(decay), np.int32(sweeps))
    return np.asarray(field, np.float64)[: len(source)]


def evolve(
    neighbours: Ints, degree: Floats, field: Floats, mask: Floats, days: float, dynamics: Dynamics
) -> Floats:
    """`operator.evolve`, computed in single precision. The padding supplies the spare node that it needs."""
    evolved = _evolve(
        _pad(neighbours, np.int32, NO_NEIGHBOUR),
        _pad(degree, np.float32),
        _pad(field, np.float32),
        _pad(mask, np.float32),
        # JAX would compile anew for an integer in place of a float.
        float(days),
        Dynamics(*map(float, dynamics)),
    )
    return np.asarray(evolved)[: len(field)]


def _pad(values: Array, dtype: type, filler: int = 0) -> Array:
    """Lengthen the last axis, by at least one, to one of four lengths for each doubling."""
    size = values.shape[-1]
    quarter_of_doubling = 1 << max(0, size.bit_length() - 3)
    step = max(_MIN_PADDING_STEP, quarter_of_doubling)
    padded_size = (size // step + 1) * step
    padded: Array = np.empty((*values.shape[:-1], padded_size), dtype)
    padded[..., :size] = values
    padded[..., size:] = filler
    return padded
