"""Short names for array types, how vectors are stored, and helpers that several packages need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

STORED_FLOAT = np.dtype("<f4")
"""Little-endian on every machine, so that a store can move between them."""

_LEAST_ODDS = -80  # below which the exponential overflows 32 bits


def to_bytes(vectors: Floats) -> bytes:
    return vectors.astype(STORED_FLOAT, copy=False).tobytes()


def to_vector(data: bytes, dimensions: int = -1) -> Floats:
    """One stored vector or, with `dimensions`, the first of several."""
    return np.frombuffer(data, STORED_FLOAT, dimensions)


def to_matrix(data: bytes, dimensions: int) -> Floats:
    """Stored vectors, a row for each."""
    return to_vector(data).reshape(-1, dimensions)


def distinct(values: Ints) -> Ints:
    """`np.unique`, which takes several times as long on a few hundred values."""
    ordered = np.sort(values)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def logistic(odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-np.maximum(odds, _LEAST_ODDS)))
    return chance


def softmax(odds: Floats) -> Floats:
    """Along the last axis. Importing SciPy's would add a tenth to a cold start."""
    raised = np.exp(odds - odds.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
