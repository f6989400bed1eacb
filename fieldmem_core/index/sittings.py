"""The order of a conversation: each turn's neighbours, and the sitting that it belongs to."""

import numpy as np

from fieldmem_core.values.arrays import Ints, distinct

NONE = -1
SITTING_GAP = 6 * 3600 * 10**6  # a longer silence, in microseconds, starts a new sitting


def link(conversation: Ints, at: Ints, key: Ints) -> tuple[Ints, Ints, Ints]:
    """For each node: the turn before, the turn after, and the first turn of its sitting.

    Nodes whose conversation is NONE stand alone. Turns of one instant keep the order of their keys.
    """
    size = len(conversation)
    order = np.lexsort((key, at, conversation))
    earlier, later = order[:-1], order[1:]
    joined = (conversation[earlier] == conversation[later]) & (conversation[later] != NONE)
    before, after = np.full(size, NONE), np.full(size, NONE)
    before[later[joined]] = earlier[joined]
    after[earlier[joined]] = later[joined]
    opens = np.ones(size, bool)
    opens[1:] = ~joined | (at[later] - at[earlier] > SITTING_GAP)
    sitting = np.empty(size, np.int64)
    sitting[order] = order[opens][np.cumsum(opens) - 1]
    return before, after, sitting


def around(nodes: Ints, before: Ints, after: Ints, steps: int) -> Ints:
    """The nodes and all turns within `steps` of them, sorted."""
    found = [nodes]
    for neighbour in (before, after):
        reached = nodes
        for _ in range(steps):
            reached = neighbour[reached]
            reached = reached[reached != NONE]
            found.append(reached)
    return distinct(np.concatenate(found))
