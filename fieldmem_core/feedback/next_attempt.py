"""What to show next when all that is known is that earlier sets of memories were not enough.

Sets of evidence are drawn from the ranking's shares. Those that lie within a set that failed cannot be the
right one, and are struck out. The next set is the one that holds most of the others.
"""

from collections.abc import Collection, Sequence

import numpy as np

from fieldmem_core.values.arrays import Floats

_DRAWS = 8000
_SIZES = (0.1, 0.5, 0.25, 0.15)  # the chance that the evidence is one memory, two, three or four
_TEMPER = 0.8  # a ranking that has failed is less sure than its shares say


def depth(k: int) -> int:
    """How many candidates to choose among."""
    return k + min(max(4 * k, 20), 60)


def next_set(shares: Floats, failed: Sequence[Collection[int]], k: int) -> list[int]:
    """Places in the ranking, best first. `failed` are the sets shown before, as places too."""
    random, count = np.random.default_rng(0), len(shares)
    noisy = _TEMPER * np.log(shares + 1e-9) + random.gumbel(size=(_DRAWS, count))
    evidence = np.argsort(-noisy, axis=1)[:, : len(_SIZES)]
    # A smaller set repeats its first member.
    unused = np.arange(evidence.shape[1]) > random.choice(len(_SIZES), (_DRAWS, 1), p=_SIZES)
    evidence = np.where(unused, evidence[:, :1], evidence)
    possible = np.ones(_DRAWS, bool)
    for shown in failed:
        possible &= ~np.isin(evidence, list(shown)).all(axis=1)
    evidence, counted = evidence[possible], ~unused[possible]
    ties = 1e-6 * np.bincount(evidence[counted], minlength=count) - 1e-9 * np.arange(count)
    chosen = np.ones(count, bool)
    for _ in range(count - k):
        held = chosen[evidence].all(axis=1, keepdims=True)
        needed = np.bincount(evidence[held & counted], minlength=count) + ties
        chosen[np.where(chosen, needed, np.inf).argmin()] = False
    best = list(np.flatnonzero(chosen).tolist())
    if any(set(best) <= set(shown) for shown in failed):  # every draw has been struck out
        best[-1] = next((i for i in range(count) if not any(i in shown for shown in failed)), best[-1])
    return best
