"""From paired replays to a verdict, by a sequential one-sided test.

A case is the unit of evidence: it is replayed without the lesson and with it, and gives one difference. The
evidence is looked at after 4, 8, 16… cases and at the end, so that a clear answer saves the other replays.
The `risk` is the chance of admitting a useless lesson, and it is shared out among those looks.
"""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.cases import Outcome
from fieldmem_core.values.records import Status

# The parts of the risk that each look may spend. Together they stay under it.
_EARLY_SHARE = 0.05
_LAST_SHARE_GRADED = 0.5
_LAST_SHARE_TWO_VALUED = 0.65  # where rewards take just two values, such as pass and fail

_FIRST_LOOK = 4  # cases

# An early look rejects a lesson as futile if even an optimistic estimate of its gain is too small.
_FUTILE_FROM = 16  # cases; a lesson may well concern only one case in five
_FUTILE_ERRORS = 2  # standard errors that this estimate adds to the gain

# The last look rejects a lesson only if a worthwhile gain is unlikely. Otherwise it is inconclusive.
_WORTHWHILE_GAIN = 0.2
_DOUBT_ERRORS = 1.3  # standard errors by which the gain must fall short of that
_MIN_CASES_TO_REJECT = 3  # where there is no sign of harm

_COIN_TOSS = 0.5  # the chance that a useless lesson wins one graded case
_MIN_STANDARD_ERROR = 1e-9  # where all differences are equal, this keeps t finite

Pair = tuple[Outcome, Outcome]
"""One case's outcome without the candidate, and with it."""


class Costs(NamedTuple):
    """What a lesson must pay for, in units of reward."""

    second: float
    """The cost of a second of a replay's time."""
    thousand_tokens: float
    least_gain: float
    """The mean gain, after those costs, that a lesson must exceed."""


class Decision(NamedTuple):
    """The result of one look at the evidence."""

    status: Status
    gain: float
    """The mean gain in reward, less the costs."""
    chance: float
    """That a useless lesson would do this well: the p-value."""
    reason: str


class _Significance(NamedTuple):
    """What the test that suits the rewards has found."""

    p_of_gain: float
    p_of_harm: float
    last_share: float
    """The part of the risk that the last look may spend with this test."""


def looks(cases: int) -> list[int]:
    """After how many cases to look at the evidence: at each doubling, and at the end."""
    counts = []
    count = _FIRST_LOOK
    while count < cases:
        counts.append(count)
        count *= 2
    return [*counts, cases]


def decide(pairs: Sequence[Pair], costs: Costs, risk: float, *, last: bool) -> Decision:
    """Look at the evidence so far. Before the `last` look, the status is pending unless it is clear."""
    undecided: Status = "inconclusive" if last else "pending"
    if not pairs:
        return Decision(undecided, gain=0, chance=1, reason="No case was replayed in both arms.")

    gains = np.array(
        [_net_reward(treated, costs) - _net_reward(control, costs) for control, treated in pairs]
    )
    gain = float(gains.mean())
    significance = _test(pairs, gains)

    if not last:
        level = risk * _EARLY_SHARE
    elif len(pairs) > 1:
        level = risk * significance.last_share
    else:
        level = risk  # a single case has had no earlier look

    status = undecided
    if gain > costs.least_gain and significance.p_of_gain <= level:
        status = "admitted"
    elif last:
        if _is_useless(gains, costs, risk):
            status = "rejected"
    else:
        is_harmful = gain < -costs.least_gain and significance.p_of_harm <= risk / 2
        if is_harmful or _is_futile(gains, costs):
            status = "rejected"
    return Decision(status, gain, significance.p_of_gain, _reason(status, gain, len(pairs)))


def _net_reward(outcome: Outcome, costs: Costs) -> float:
    time_cost = costs.second * (outcome.seconds or 0)
    token_cost = costs.thousand_tokens * (outcome.tokens or 0) / 1000
    return outcome.reward - (time_cost + token_cost)


def _test(pairs: Sequence[Pair], gains: Floats) -> _Significance:
    """Count wins and losses if the rewards take just two values, and use Student's t otherwise."""
    rewards = np.array([[control.reward, treated.reward] for control, treated in pairs])
    changes = rewards[:, 1] - rewards[:, 0]
    wins = int((changes > 0).sum())
    losses = int((changes < 0).sum())
    if len(np.unique(rewards)) == 2 and wins + losses > 0:
        return _Significance(
            p_of_gain=_sign_test(wins, losses, len(pairs)),
            p_of_harm=_sign_test(losses, wins, len(pairs)),
            last_share=_LAST_SHARE_TWO_VALUED,
        )
    return _Significance(p_of_gain=_t_test(gains), p_of_harm=_t_test(-gains), last_share=_LAST_SHARE_GRADED)


def _is_futile(gains: Floats, costs: Costs) -> bool:
    """At an early look: whether the remaining cases are unlikely to show a gain."""
    if len(gains) < _FUTILE_FROM:
        return False
    return float(gains.mean()) + _FUTILE_ERRORS * _standard_error(gains) <= costs.least_gain


def _is_useless(gains: Floats, costs: Costs, risk: float) -> bool:
    """At the last look: whether there is no gain, and enough evidence to say so."""
    gain = float(gains.mean())
    at_best = gain + _DOUBT_ERRORS * _standard_error(gains)
    if not (gain <= costs.least_gain and at_best < _WORTHWHILE_GAIN):
        return False
    is_harmful = gain < -costs.least_gain
    one_case_may_decide = risk >= _COIN_TOSS
    return len(gains) >= _MIN_CASES_TO_REJECT or is_harmful or one_case_may_decide


def _reason(status: Status, gain: float, count: int) -> str:
    cases = "1 case" if count == 1 else f"{count} cases"
    finding = f"It gained {gain:+.3f} over {cases}"
    if status == "inconclusive":
        return f"{finding}, which may be chance. More cases would tell."
    return f"{finding}."


def _standard_error(gains: Floats) -> float:
    """Of the mean. A single case shows no spread, and gives 0."""
    if len(gains) < 2:
        return 0.0
    return float(gains.std(ddof=1) / len(gains) ** 0.5)


def _sign_test(wins: int, losses: int, cases: int) -> float:
    """The p-value of the sign test or, where ties are few, of a sharper one.

    With two-valued rewards, a useless lesson wins one case in four at most. So at worst each case is like
    two tosses of a coin: two heads for a win, one for a tie and none for a loss.
    """
    ignoring_ties = _binomial_tail(tosses=wins + losses, heads=wins)
    counting_ties = _binomial_tail(tosses=2 * cases, heads=cases + wins - losses)
    return min(ignoring_ties, counting_ties)


def _binomial_tail(tosses: int, heads: int) -> float:
    """The chance that a fair coin gives at least so many heads."""
    outcomes: int = 2**tosses
    return sum(comb(tosses, count) for count in range(heads, tosses + 1)) / outcomes


def _t_test(gains: Floats) -> float:
    """The one-sided p-value of Student's t, for a mean above 0."""
    from scipy.special import stdtr  # slow to import, and seldom needed

    if len(gains) < 2:
        return _COIN_TOSS if gains[0] > 0 else 1
    t = gains.mean() / max(_standard_error(gains), _MIN_STANDARD_ERROR)
    return float(stdtr(len(gains) - 1, -t))
