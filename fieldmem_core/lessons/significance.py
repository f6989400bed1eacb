"""From paired replays to a verdict. A case is the unit of evidence: each gives one difference."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.cases import Outcome
from fieldmem_core.values.records import Status

# The parts of the risk that each look may spend. Together they stay under it.
_EARLY, _LAST_GRADED, _LAST_TWO_VALUED = 0.05, 0.5, 0.65
_FIRST_LOOK = 4  # cases
_FUTILE_FROM = 16  # cases; a lesson may well concern only one case in five
_TO_REJECT = 3  # cases, where there is no sign of harm
_DOUBT, _WORTHWHILE = 1.3, 0.2  # standard errors, within which a rejected lesson has no such gain
_HUNCH = 0.5  # the chance that a useless lesson wins one graded case

Pair = tuple[Outcome, Outcome]
"""Without the candidate, and with it."""


class Costs(NamedTuple):
    """In units of reward."""

    second: float
    thousand_tokens: float
    least_gain: float


class Decision(NamedTuple):
    status: Status
    gain: float
    chance: float
    """That a useless lesson would do this well."""
    reason: str


def looks(cases: int) -> list[int]:
    """After how many cases to look at the evidence."""
    early = (_FIRST_LOOK << n for n in range(cases.bit_length()))
    return [*(count for count in early if count < cases), cases]


def decide(pairs: Sequence[Pair], costs: Costs, risk: float, *, last: bool) -> Decision:
    """Before the `last` look, the status is pending unless the answer is clear."""
    if not pairs:
        return Decision("inconclusive" if last else "pending", 0, 1, "No case was replayed in both arms.")
    rewards = np.array([[a.reward, b.reward] for a, b in pairs])
    scores = np.array([_score(b, costs) - _score(a, costs) for a, b in pairs])
    count, gain, changes = len(pairs), float(scores.mean()), np.sign(rewards[:, 1] - rewards[:, 0])
    if len(np.unique(rewards)) == 2 and changes.any():
        wins, losses = int((changes > 0).sum()), int((changes < 0).sum())
        chance, of_harm = _by_counts(wins, losses, count), _by_counts(losses, wins, count)
        share = _LAST_TWO_VALUED
    else:
        chance, of_harm, share = _by_t(scores), _by_t(-scores), _LAST_GRADED
    level = risk * (_EARLY if not last else share if count > 1 else 1)
    found = f"It gained {gain:+.3f} over {count} case{'s' * (count > 1)}"
    if gain > costs.least_gain and chance <= level:
        return Decision("admitted", gain, chance, f"{found}.")
    if not last:
        futile = count >= _FUTILE_FROM and gain + 2 * scores.std(ddof=1) / count**0.5 <= costs.least_gain
        status: Status = (
            "rejected" if futile or (gain < -costs.least_gain and of_harm <= risk / 2) else "pending"
        )
        return Decision(status, gain, chance, f"{found}.")
    at_best = gain + _DOUBT * (scores.std(ddof=1) / count**0.5 if count > 1 else 0)
    telling = count >= _TO_REJECT or risk >= _HUNCH or gain < -costs.least_gain
    if gain <= costs.least_gain and at_best < _WORTHWHILE and telling:
        return Decision("rejected", gain, chance, f"{found}.")
    return Decision("inconclusive", gain, chance, f"{found}, which may be chance. More cases would tell.")


def _score(outcome: Outcome, costs: Costs) -> float:
    spent = costs.second * (outcome.seconds or 0) + costs.thousand_tokens * (outcome.tokens or 0) / 1000
    return outcome.reward - spent


def _by_counts(wins: int, losses: int, cases: int) -> float:
    """The sign test or, where ties are few, a sharper one: a useless lesson wins one case in four at most."""
    return min(_tail(wins + losses, wins), _tail(2 * cases, cases + wins - losses))


def _tail(tosses: int, heads: int) -> float:
    return sum(comb(tosses, n) for n in range(heads, tosses + 1)) / (1 << tosses)


def _by_t(scores: Floats) -> float:
    from scipy.special import stdtr

    if len(scores) < 2:
        return _HUNCH if scores[0] > 0 else 1
    error = max(float(scores.std(ddof=1)) / len(scores) ** 0.5, 1e-9)
    return float(stdtr(len(scores) - 1, -scores.mean() / error))
