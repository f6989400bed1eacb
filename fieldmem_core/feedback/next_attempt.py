"""What to show next when all that is known is that earlier sets of memories were not enough.

The evidence is the set of memories that the task really needs. Guesses at it are drawn from the ranking's
shares. Those that lie within a set that failed cannot be right, and are struck out. The next set is the one
that holds most of the others.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.values.arrays import Floats, Ints, Mask

_DRAWS = 8000
_SIZE_CHANCES = (0.1, 0.5, 0.25, 0.15)  # that the evidence is one memory, two, three or four
_SHARE_EXPONENT = 0.8  # flattens the shares: a ranking that has failed is less sure than they say

# How many candidates there are beyond the k that are shown.
_EXTRA_PER_HIT = 4
_MIN_EXTRA = 20
_MAX_EXTRA = 60


class _Guesses(NamedTuple):
    """Guesses at the evidence, a row for each."""

    members: Ints
    """Places in the ranking. A guess with fewer members than there are columns repeats its first."""
    is_real: Mask
    """False for those repeats."""


def depth(k: int) -> int:
    """Among how many candidates to choose the next k."""
    extra = min(max(_EXTRA_PER_HIT * k, _MIN_EXTRA), _MAX_EXTRA)
    return k + extra


def next_set(shares: Floats, failed: Sequence[Collection[int]], k: int) -> list[int]:
    """The k candidates most likely to hold all the evidence, as places in the ranking, best first.

    Args:
        shares: Each candidate's part of the ranking's belief, best first.
        failed: The sets that were shown before, as places too.
        k: How many to choose.
    """
    guesses = _without_failed(_draw(shares), failed)
    chosen = _best_cover(guesses, len(shares), k)
    if any(set(chosen) <= set(shown) for shown in failed):
        # Every guess was struck out. Rather than repeat a failure, show the best that has not been tried.
        tried = {place for shown in failed for place in shown}
        untried = [place for place in range(len(shares)) if place not in tried]
        if untried:
            chosen[-1] = untried[0]
    return chosen


def _draw(shares: Floats) -> _Guesses:
    random = np.random.default_rng(0)  # a fixed seed, so that the same feedback gives the same result
    # Sorting by log-share plus Gumbel noise draws without replacement, in proportion to the shares.
    noisy = _SHARE_EXPONENT * np.log(shares + 1e-9) + random.gumbel(size=(_DRAWS, len(shares)))
    members = np.argsort(-noisy, axis=1)[:, : len(_SIZE_CHANCES)]
    sizes = 1 + random.choice(len(_SIZE_CHANCES), (_DRAWS, 1), p=_SIZE_CHANCES)
    is_real = np.arange(members.shape[1]) < sizes
    return _Guesses(np.where(is_real, members, members[:, :1]), is_real)


def _without_failed(guesses: _Guesses, failed: Sequence[Collection[int]]) -> _Guesses:
    possible = np.ones(len(guesses.members), bool)
    for shown in failed:
        possible &= ~np.isin(guesses.members, list(shown)).all(axis=1)
    return _Guesses(guesses.members[possible], guesses.is_real[possible])


def _best_cover(guesses: _Guesses, candidates: int, k: int) -> list[int]:
    """Start with all candidates, and drop the one that the fewest guesses need until k are left."""
    members, is_real = guesses
    # Of two that are needed equally, the one that was guessed more often stays, and then the better ranked.
    times_guessed = np.bincount(members[is_real], minlength=candidates)
    tie_break = 1e-6 * times_guessed - 1e-9 * np.arange(candidates)
    is_chosen = np.ones(candidates, bool)
    for _ in range(candidates - k):
        is_covered = is_chosen[members].all(axis=1, keepdims=True)
        needed_by = np.bincount(members[is_covered & is_real], minlength=candidates) + tie_break
        least_needed = np.where(is_chosen, needed_by, np.inf).argmin()
        is_chosen[least_needed] = False
    chosen: list[int] = np.flatnonzero(is_chosen).tolist()
    return chosen
