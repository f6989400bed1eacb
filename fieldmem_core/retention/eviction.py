"""Which memories leave for the archive."""

import numpy as np

from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.index.statements import IS_FIRM
from fieldmem_core.retention.importance import salience
from fieldmem_core.values.arrays import Floats, Ints, Mask
from fieldmem_core.values.statements import LASTS, SUPERSEDED

_ALIVE = 0.3  # what a full amplitude adds to a memory's salience
_ON_TOPIC = 0.3  # what one deviation of nearness to the topics in use adds to the logarithm of its worth
_FULL_HEAT = 3  # memories in use; one alone makes no topic
_FIRM = 1.0  # what an instruction or a matter of health adds to the worth of its memory, if it surely lasts
_OUTDATED = 0.3  # of its worth is left to a memory that has been superseded


def fading(
    index: SpaceIndex, slots: Ints, field: Floats, now: int, capacity: int | None, fade_below: float
) -> Ints:
    """`field` is the standing field at `slots`. Pinned memories never leave, but take up room."""
    held = index.visible(now, deep=False) & index.own
    amplitude = index["importance"].astype(float)  # what is dated in the future has not begun to fade
    amplitude[slots] = field
    stated, is_pinned = _statements(index)
    may_leave = held & ~index["pinned"] & ~is_pinned
    faded = may_leave & (stated < _FIRM * LASTS) & (amplitude < fade_below) & (index["at"] <= now)
    excess = 0 if capacity is None else np.count_nonzero(held & ~faded) - capacity
    if capacity and excess > 0:
        # Salience is what a memory is worth for good; the field adds for what is fresh or in use.
        alive = np.tanh(amplitude)
        worth = (salience(index) + _ALIVE * alive) * np.exp(_ON_TOPIC * _on_topic(index, alive, held))
        worth += stated
        worth[index["successor"] > 0] *= _OUTDATED
        candidates = np.flatnonzero(may_leave & ~faded)
        # A large space makes room for a while, so that not every write has to choose again.
        slack = capacity // 100 if capacity >= 1000 else 0
        faded[candidates[np.lexsort((index["key"][candidates], worth[candidates]))][: excess + slack]] = True
    return np.flatnonzero(faded)


def _statements(index: SpaceIndex) -> tuple[Floats, Mask]:
    """By slot: what its firm statements are worth, and whether one is pinned.

    A question is kept with its answer.
    """
    table = index.statements
    is_firm = table["live"] & ~table["dismissed"] & IS_FIRM[table["kind"]]
    is_firm[table.edges.old[table.edges.replaces >= SUPERSEDED]] = False
    worth = np.zeros(len(index))
    is_pinned = np.zeros(len(index), bool)
    for slots in (table["slot"], table["question_slot"]):
        np.maximum.at(worth, slots[is_firm], _FIRM * table["lasting"][is_firm].astype(float))
        is_pinned[slots[table["live"] & table["pinned"]]] = True
    return worth, is_pinned


def _on_topic(index: SpaceIndex, alive: Floats, held: Mask) -> Floats:
    """The field of the memories in use, spread by meaning: in standard deviations, and less as it fades."""
    known = held & index["embedded"]
    used = np.flatnonzero(known & (index["use"] > 0))
    heat = float(alive[used].sum())
    if index.vectors is None or not heat:
        return np.zeros(len(index))
    vectors = index.vectors.first_chunks(np.arange(len(index)))
    direction = np.average(vectors[used], 0, alive[used]) - vectors[known].mean(axis=0)
    nearness = np.vecdot(vectors, direction.astype(np.float32))
    spread = np.clip((nearness - nearness[known].mean()) / (nearness[known].std() + 1e-6), -3, 3)
    felt: Floats = spread * known * min(1.0, heat / _FULL_HEAT)
    return felt
