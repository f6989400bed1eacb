"""The order of a conversation: each turn's neighbours, and the sitting that it belongs to.

A sitting is a stretch of a conversation without a long silence.
"""

from typing import NamedTuple

import numpy as np

from fieldmem_core.values.arrays import Ints, distinct

NONE = -1  # in place of a conversation or a neighbour
SITTING_GAP = 6 * 3600 * 10**6  # six hours, in microseconds; a longer silence starts a new sitting


class TurnOrder(NamedTuple):
    """Arrays with an entry for each node."""

    before: Ints
    """The turn before it, or NONE."""
    after: Ints
    """The turn after it, or NONE."""
    sitting: Ints
    """The first turn of its sitting."""


def link(conversation: Ints, at: Ints, key: Ints) -> TurnOrder:
    """Put the nodes of each conversation in order.

    Args:
        conversation: Each node's conversation. Nodes with NONE stand alone.
        at: When each was said, in microseconds.
        key: Orders the turns of one instant.
    """
    size = len(conversation)
    order = np.lexsort((key, at, conversation))
    earlier = order[:-1]
    later = order[1:]
    are_neighbours = (conversation[earlier] == conversation[later]) & (conversation[later] != NONE)

    before = np.full(size, NONE)
    before[later[are_neighbours]] = earlier[are_neighbours]
    after = np.full(size, NONE)
    after[earlier[are_neighbours]] = later[are_neighbours]

    opens_sitting = np.ones(size, bool)
    opens_sitting[1:] = ~are_neighbours | (at[later] - at[earlier] > SITTING_GAP)
    first_turns = order[opens_sitting]
    sitting_number = np.cumsum(opens_sitting) - 1
    sitting = np.empty(size, np.int64)
    sitting[order] = first_turns[sitting_number]
    return TurnOrder(before, after, sitting)


def around(nodes: Ints, before: Ints, after: Ints, steps: int) -> Ints:
    """The nodes and all turns within `steps` of them, sorted. `before` and `after` are those of `link`."""
    found = [nodes]
    for neighbour in (before, after):
        reached = nodes
        for _ in range(steps):
            reached = neighbour[reached]
            reached = reached[reached != NONE]
            found.append(reached)
    return distinct(np.concatenate(found))
