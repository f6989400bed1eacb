"""The operator under `jax.jit`. Shapes are padded to powers of two, so a growing graph seldom recompiles."""

import jax
import numpy as np

from fieldmem_core.arrays import Floats
from fieldmem_core.field import operator
from fieldmem_core.field.operator import Array, Edges

_steady_state = jax.jit(operator.steady_state)
_evolve = jax.jit(operator.evolve)


def steady_state(edges: Edges, source: Floats, decay: float, sweeps: int) -> Floats:
    field = _steady_state(_padded(edges), _pad(source, np.float32), np.float32(decay), np.int32(sweeps))
    return np.asarray(field, np.float64)[: len(source)]


def evolve(edges: Edges, field: Floats, decay: float, time: float) -> Floats:
    evolved = _evolve(_padded(edges), _pad(field, np.float32), np.float32(decay), np.float32(time))
    return np.asarray(evolved, np.float64)[: len(field)]


def _padded(edges: Edges) -> Edges:
    # Padded edges have no weight and padded nodes no source, so neither changes the result.
    return Edges(_pad(edges.source, np.int32), _pad(edges.target, np.int32), _pad(edges.weight, np.float32))


def _pad(values: Array, dtype: type) -> Array:
    padded: Array = np.zeros(max(1024, 1 << (len(values) - 1).bit_length()), dtype)
    padded[: len(values)] = values
    return padded
