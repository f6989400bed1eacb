"""The 2D manifold of Field-Theoretic Memory (arXiv 2602.21220): the same field, on a square grid."""

import numpy as np

from fieldmem_core.values.arrays import Floats, Ints

SIDE = 128

_SIGMA, _REACH = 1.5, 3  # cells
_SAMPLE = 4096


def neighbours() -> Ints:
    cells = np.pad(np.arange(SIDE * SIDE).reshape(SIDE, SIDE), 1, constant_values=-1)
    return np.stack(
        [part.ravel() for part in (cells[:-2, 1:-1], cells[2:, 1:-1], cells[1:-1, :-2], cells[1:-1, 2:])]
    )


def project(vectors: Floats) -> Ints:
    """Each vector's cell, by the linear map that keeps most of their similarity: two principal components."""
    sample = vectors[:: max(1, len(vectors) // _SAMPLE)]
    centred = sample - sample.mean(axis=0)
    plane = vectors @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    plane -= plane.min(axis=0)
    places = np.rint(plane / (plane.max(axis=0) + 1e-9) * (SIDE - 1)).astype(np.int64)
    cells: Ints = places[:, 0] * SIDE + places[:, -1]
    return cells


def gaussians(cells: Ints) -> tuple[Ints, Ints, Floats]:
    """A Gaussian around each cell: whose it is, the cell that it reaches, and its height there."""
    down, across = (each.ravel() for each in np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1])
    rows, columns = cells[:, None] // SIDE + down, cells[:, None] % SIDE + across
    owner, offset = ((rows >= 0) & (rows < SIDE) & (columns >= 0) & (columns < SIDE)).nonzero()
    height = np.exp(-(down**2 + across**2) / (2 * _SIGMA**2))
    return owner, (rows * SIDE + columns)[owner, offset], height[offset]
