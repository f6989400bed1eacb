"""What a sentence's vector says: a weighted vote of fixed sentences, by their nearness to it.

The shipped head is for the default embedder. For another, `fit` makes one that imitates it.
"""

import io
from typing import NamedTuple, Self

import numpy as np

from fieldmem_core.values.arrays import Floats

_SHARPNESS = 2.0  # how quickly a voter's say falls with distance
_FEW_ROWS = 64
_RIDGES = (0.01, 0.1, 1, 10, 1000)


class Head(NamedTuple):
    centre: Floats
    """The mean vector. Around it, the cosines of all embedders have a like scale."""
    voters: Floats
    """Centred, and of unit length."""
    votes: Floats
    """A row for each of the reader's outputs, and a column for each voter."""
    bias: Floats

    def centred(self, vectors: Floats) -> Floats:
        return centred(vectors, self.centre)

    def odds(self, vectors: Floats) -> Floats:
        odds: Floats = products(nearness(self.centred(vectors), self.voters), self.votes) + self.bias
        return odds

    def to_bytes(self) -> bytes:
        np.savez(file := io.BytesIO(), *self)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            return cls(*stored.values())


def centred(vectors: Floats, centre: Floats) -> Floats:
    moved = vectors - centre
    unit: Floats = moved / np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), 1e-6)
    return unit


def products(rows: Floats, others: Floats) -> Floats:
    """`rows @ others.T`. For a few rows BLAS would start threads that spin on, and slow the embedder."""
    found: Floats = rows @ others.T if len(rows) > _FEW_ROWS else np.vecdot(rows[:, None], others)
    return found


def nearness(vectors: Floats, voters: Floats) -> Floats:
    near: Floats = np.exp(_SHARPNESS * (products(vectors, voters) - 1))
    return near


def fit(vectors: Floats, odds: Floats) -> Head:
    """Kernel ridge regression.

    The ridge is chosen by leaving each out, so a poor embedder gets little say.
    """
    centre = vectors.mean(axis=0)
    voters = centred(vectors, centre)
    bias = odds.mean(axis=0)
    sizes, directions = np.linalg.eigh(nearness(voters, voters).astype(np.float64))
    along = directions.T @ (odds - bias)

    def votes(ridge: float) -> Floats:
        solved: Floats = directions @ (along / (sizes + ridge)[:, None])
        return solved

    def error_when_left_out(ridge: float) -> float:
        return float(np.square(votes(ridge) / (np.square(directions) @ (1 / (sizes + ridge)))[:, None]).sum())

    return Head(
        centre, voters, np.ascontiguousarray(votes(min(_RIDGES, key=error_when_left_out)).T, np.float32), bias
    )
