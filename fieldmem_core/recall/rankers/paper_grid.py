"""The 2D manifold of Field-Theoretic Memory (arXiv 2602.21220): the same field, on a square grid.

A cell is numbered `row * SIDE + column`.
"""

from typing import NamedTuple

import numpy as np

from fieldmem_core.field.operator import NO_NEIGHBOUR
from fieldmem_core.values.arrays import Floats, Ints

SIDE = 128  # cells

_SIGMA = 1.5  # the width of a memory's Gaussian, in cells
_REACH = 3  # cells from its centre, beyond which it is cut off
_SAMPLE = 4096  # about so many vectors are enough to find the principal components


class Gaussians(NamedTuple):
    """Arrays with an entry for each cell that each Gaussian reaches."""

    owner: Ints
    """Which of the Gaussians."""
    cell: Ints
    height: Floats


def neighbours() -> Ints:
    """The grid as a table of neighbours: a column for each cell, with those on its four sides."""
    grid = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    padded = np.pad(grid, 1, constant_values=NO_NEIGHBOUR)
    above = padded[:-2, 1:-1]
    below = padded[2:, 1:-1]
    left = padded[1:-1, :-2]
    right = padded[1:-1, 2:]
    return np.stack([side.ravel() for side in (above, below, left, right)])


def project(vectors: Floats) -> Ints:
    """Each vector's cell, by the linear map that keeps most of their similarity: two principal components."""
    sample = vectors[:: max(1, len(vectors) // _SAMPLE)]
    centred = sample - sample.mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -2:]  # the largest come last
    plane = vectors @ components
    plane -= plane.min(axis=0)
    places = np.rint(plane / (plane.max(axis=0) + 1e-9) * (SIDE - 1)).astype(np.int64)
    cells: Ints = places[:, 0] * SIDE + places[:, -1]
    return cells


def gaussians(cells: Ints) -> Gaussians:
    """A Gaussian of height 1 around each of these cells, less what falls off the grid."""
    offsets = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
    down = offsets[0].ravel()
    across = offsets[1].ravel()
    heights = np.exp(-(down**2 + across**2) / (2 * _SIGMA**2))

    rows = cells[:, None] // SIDE + down
    columns = cells[:, None] % SIDE + across
    on_grid = (rows >= 0) & (rows < SIDE) & (columns >= 0) & (columns < SIDE)
    owner, offset = on_grid.nonzero()
    reached = rows * SIDE + columns
    return Gaussians(owner, cell=reached[owner, offset], height=heights[offset])
