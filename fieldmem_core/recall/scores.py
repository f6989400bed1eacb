"""Small operations on arrays of scores."""

import numpy as np

from fieldmem_core.values.arrays import Floats, Ints, Mask


def top(scores: Floats | Ints, mask: Mask, count: int) -> Ints:
    """The best slots among those of the mask, best first. Of equals, the later slot wins."""
    # The best of a sample set a floor under the best of all, which spares most of the sorting.
    stride = max(1, len(scores) // (16 * count))
    if stride > 1 and len(sample := scores[::stride][mask[::stride]]) > count:
        mask = mask & (scores >= np.partition(sample, -count)[-count])
    slots = mask.nonzero()[0]
    if len(slots) > count:
        values = scores[slots]
        slots = slots[values >= np.partition(values, -count)[-count]]
    return slots[np.argsort(scores[slots], kind="stable")[: -count - 1 : -1]]


def standardised(scores: Floats, mask: Mask) -> Floats:
    among = scores if mask.all() else scores[mask]
    z: Floats = (scores - among.mean()) / max(float(among.std()), 1e-6)
    return z
