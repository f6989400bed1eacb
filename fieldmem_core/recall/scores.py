"""Small operations on arrays of scores."""

import math

import numpy as np

from fieldmem_core.values.arrays import Floats, Ints, Mask


def top(scores: Floats | Ints, mask: Mask, count: int, keys: Ints | None = None) -> Ints:
    """The best slots among those of the mask, best first.

    Of equals, the one with the higher of `keys` wins, or else the later slot. The order of slots depends on
    when a process loaded the space, so whatever decides the hits passes the records' keys.
    """
    # The best of a sample set a floor under the best of all, which spares most of the sorting.
    stride = math.isqrt(len(scores) // count)
    if stride > 3:
        sample = scores[::stride][mask[::stride]]
        if len(sample) > count:
            mask = mask & (scores >= np.partition(sample, -count)[-count])
    slots = mask.nonzero()[0]
    if len(slots) > count:
        values = scores[slots]
        slots = slots[values >= np.partition(values, -count)[-count]]
    worst_first = np.lexsort((slots if keys is None else keys[slots], scores[slots]))
    return slots[worst_first[: -count - 1 : -1]]


def standardised(scores: Floats, mask: Mask) -> Floats:
    """In standard deviations from the mean of the masked scores."""
    among = scores if mask.all() else scores[mask]
    z: Floats = (scores - among.mean()) / max(float(among.std()), 1e-6)
    return z


def places_in_groups(groups: Ints) -> Ints:
    """For each entry, how many before it are of its group."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places
