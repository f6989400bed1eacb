"""`ranking="paper"`: Field-Theoretic Memory as published. Its amplitude is blind to the question."""

from weakref import WeakKeyDictionary

import numpy as np

from fieldmem_core.config import Paper
from fieldmem_core.errors import ConfigError
from fieldmem_core.field import standing
from fieldmem_core.field.operator import Dynamics
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.rankers import baselines, paper_grid
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.checks import DAY

_CANDIDATES = 100
_MASK_DECAY = np.log(2) / 90
_RECENCY_DAYS = 30
_HOUR = DAY // 24

_latest_amplitudes: WeakKeyDictionary[SpaceIndex, tuple[object, Floats]] = WeakKeyDictionary()
"""For each index, with what they depend on. They are kept for an hour, or until the space changes."""


def rank(candidates: Candidates, k: int) -> list[Ranked]:
    paper = candidates.view.store.settings.paper or Paper()
    index = candidates.index
    if candidates.dense is None:
        return baselines.vector(candidates, k)
    hour = (candidates.now // _HOUR + 1) * _HOUR
    stamp = (index.changes, hour, candidates.visible.tobytes())
    if index not in _latest_amplitudes or _latest_amplitudes[index][0] != stamp:
        _latest_amplitudes[index] = stamp, _amplitudes(candidates, hour, paper)
    idle = np.maximum(candidates.now - np.maximum(index["at"], index["used_at"]), 0) / DAY
    scores = (
        paper.similarity * candidates.dense.cosine
        + paper.field * _latest_amplitudes[index][1]
        + paper.importance * index["importance"]
        + paper.recency * np.exp(-idle / _RECENCY_DAYS)
    )
    nearest = np.zeros(len(index), bool)
    nearest[top(candidates.dense.cosine, candidates.allowed, max(_CANDIDATES, k))] = True
    return baselines.by_score(candidates, scores, nearest, k)


def _amplitudes(candidates: Candidates, now: int, paper: Paper) -> Floats:
    """|φ| at each memory's cell, as a share of the peak."""
    index = candidates.index
    if index.vectors is None:
        raise ConfigError('ranking="paper" needs all vectors in memory; raise hold_limit.')
    slots = np.flatnonzero(candidates.visible & index["embedded"])
    if paper.projection == "learned":
        cells = paper_grid.project(index.vectors.first_chunks(slots))
    else:
        cells = np.random.default_rng(0).integers(paper_grid.SIDE**2, size=len(slots))
    # A write is an event, and so are a memory's uses, taken together at the last of them.
    used = np.flatnonzero(index["use"][slots])
    times = np.concatenate((index["at"][slots], index["used_at"][slots[used]]))
    amounts = np.concatenate((index["importance"][slots], index["use"][slots[used]]))
    event, cell, height = paper_grid.gaussians(np.concatenate((cells, cells[used])))
    days = np.minimum(times[event] - now, 0) / DAY
    injections = standing.Injections(cell, days, amounts[event] * height, amounts[event] * (height == 1))
    empty = np.zeros(paper_grid.SIDE**2)
    dynamics = Dynamics(paper.diffusion, paper.decay, paper.shielding, _MASK_DECAY)
    start = standing.State(float(days.min()), empty, empty)
    field = standing.advance(paper_grid.neighbours(), start, injections, 0, dynamics, standing.on_numpy).field
    amplitudes = np.zeros(len(index))
    amplitudes[slots] = field[cells] / (field.max() or 1)
    return amplitudes
