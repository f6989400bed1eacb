"""`ranking="paper"`: Field-Theoretic Memory as published. Its amplitude is blind to the question."""

from weakref import WeakKeyDictionary

import numpy as np

from fieldmem_core.config import Paper
from fieldmem_core.errors import ConfigError
from fieldmem_core.field import standing
from fieldmem_core.field.operator import Dynamics
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.rankers import baselines as controls
from fieldmem_core.recall.rankers import paper_grid as grid
from fieldmem_core.recall.scores import top
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.checks import DAY

_CANDIDATES = 100
_MASK_DECAY = np.log(2) / 90
_RECENCY_DAYS = 30
_HOUR = DAY // 24

_last: WeakKeyDictionary[SpaceIndex, tuple[object, Floats]] = WeakKeyDictionary()


def rank(match: Match, k: int, paper: Paper) -> list[Ranked]:
    index = match.index
    if match.meaning is None:
        return controls.vector(match, k)
    hour = (match.now // _HOUR + 1) * _HOUR
    stamp = (index.changes, hour, match.visible.tobytes())
    if index not in _last or _last[index][0] != stamp:
        _last[index] = stamp, _amplitudes(match, hour, paper)
    idle = np.maximum(match.now - np.maximum(index["at"], index["used_at"]), 0) / DAY
    scores = (
        paper.similarity * match.meaning.cosine
        + paper.field * _last[index][1]
        + paper.importance * index["importance"]
        + paper.recency * np.exp(-idle / _RECENCY_DAYS)
    )
    candidates = np.zeros(len(index), bool)
    candidates[top(match.meaning.cosine, match.allowed, max(_CANDIDATES, k))] = True
    return controls.ranked(scores, candidates, k)


def _amplitudes(match: Match, now: int, paper: Paper) -> Floats:
    """|φ| at each memory's cell, as a share of the peak."""
    index = match.index
    if index.vectors is None:
        raise ConfigError('ranking="paper" needs all vectors in memory; raise hold_limit.')
    slots = np.flatnonzero(match.visible & index["embedded"])
    if paper.projection == "learned":
        cells = grid.project(index.vectors.first_chunks(slots))
    else:
        cells = np.random.default_rng(0).integers(grid.SIDE**2, size=len(slots))
    # A write is an event, and so are a memory's uses, taken together at the last of them.
    used = np.flatnonzero(index["use"][slots])
    times = np.concatenate((index["at"][slots], index["used_at"][slots[used]]))
    amounts = np.concatenate((index["importance"][slots], index["use"][slots[used]]))
    event, cell, height = grid.gaussians(np.concatenate((cells, cells[used])))
    days = np.minimum(times[event] - now, 0) / DAY
    injections = standing.Injections(cell, days, amounts[event] * height, amounts[event] * (height == 1))
    empty = np.zeros(grid.SIDE**2)
    dynamics = Dynamics(paper.diffusion, paper.decay, paper.shielding, _MASK_DECAY)
    start = standing.State(float(days.min()), empty, empty)
    field = standing.advance(grid.neighbours(), start, injections, 0, dynamics, standing.on_numpy).field
    amplitudes = np.zeros(len(index))
    amplitudes[slots] = field[cells] / (field.max() or 1)
    return amplitudes
