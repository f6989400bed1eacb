"""The operator under `jax.jit`, on JAX's default device. Shapes are padded, so growth seldom recompiles."""

import jax
import numpy as np

from fieldmem_core.field import operator
from fieldmem_core.field.operator import Array, Dynamics, Edges
from fieldmem_core.values.arrays import Floats, Ints

_steady_state = jax.jit(operator.steady_state)
_evolve = jax.jit(operator.evolve)


def steady_state(edges: Edges, source: Floats, decay: float, sweeps: int) -> Floats:
    # Padded edges have no weight and padded nodes no source, so neither changes the result.
    padded = Edges(_pad(edges.source, np.int32), _pad(edges.target, np.int32), _pad(edges.weight, np.float32))
    field = _steady_state(padded, _pad(source, np.float32), np.float32(decay), np.int32(sweeps))
    return np.asarray(field, np.float64)[: len(source)]


def evolve(
    neighbours: Ints, degree: Floats, field: Floats, mask: Floats, days: float, dynamics: Dynamics
) -> Floats:
    values = (_pad(each, np.float32) for each in (degree, field, mask))
    rates = Dynamics(*map(float, dynamics))
    return np.asarray(_evolve(_pad(neighbours, np.int32, -1), *values, float(days), rates))[: len(field)]


def _pad(values: Array, dtype: type, filler: int = 0) -> Array:
    """To one of four sizes for each doubling, always with room to spare."""
    size = values.shape[-1]
    step = max(1024, 1 << max(0, size.bit_length() - 3))
    padded: Array = np.empty((*values.shape[:-1], (size // step + 1) * step), dtype)
    padded[..., :size], padded[..., size:] = values, filler
    return padded
