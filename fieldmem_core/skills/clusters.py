"""Grouping successful episodes by what was done."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from fieldmem_core.skills.steps import ParsedEpisode, stems

_ALIKE = 0.62  # overlap at which two groups did the same
_ALIKE_IF_ASKED_ALIKE = 0.3  # the same, for tasks that differ only in their values
_ARGUMENTS = 0.7  # what a step's words weigh together, against its action
_TELLING = 0.5  # weight of an action whose absence is more than chance
_ENOUGH = 3  # episodes, to say that a group always or never does something
_CANDIDATES = 24  # groups that one is compared with, which keeps the time linear
_PROFILE = 60  # features

Feature = tuple[str, int]
"""An action and which occurrence of it, or a word and 0."""


@dataclass(eq=False)
class _Group:
    runs: list[ParsedEpisode]
    total: dict[Feature, float]
    _profile: dict[Feature, float] = field(default_factory=dict)

    def absorb(self, other: "_Group") -> None:
        self.runs += other.runs
        for feature, weight in other.total.items():
            self.total[feature] = self.total.get(feature, 0) + weight
        # A large group's mean hardly moves with one more.
        if len(self.runs) < 20 or len(other.runs) > 1 or len(self.runs) % 20 == 0:
            self._profile = {}

    def profile(self) -> dict[Feature, float]:
        if not self._profile:
            heaviest = sorted(self.total.items(), key=lambda pair: (-pair[1], pair[0]))[:_PROFILE]
            self._profile = {feature: weight / len(self.runs) for feature, weight in heaviest}
        return self._profile


def cluster(runs: Sequence[ParsedEpisode]) -> list[list[ParsedEpisode]]:
    """Groups of runs, each in the order given.

    Runs asked for in the same words are pooled first: their mean shows the procedure without the detours.
    """
    weights = _weights(runs)
    spread = Counter(term for run in runs for term in {term for step in run.steps for term in step.terms})
    asked = defaultdict(list)
    for run in runs:
        asked[run.wording].append(_Group([run], _features(run, weights, spread)))
    groups = [group for each in asked.values() for group in _gather(each, _overlap, _ALIKE_IF_ASKED_ALIKE)]
    for _ in range(2):  # the second pass joins groups whose means have drawn together
        groups.sort(key=lambda group: -len(group.runs))
        groups = _gather(groups, partial(_likeness, weights), _ALIKE)
    order = {run: n for n, run in enumerate(runs)}
    return [sorted(group.runs, key=order.__getitem__) for group in groups]


def _weights(runs: Sequence[ParsedEpisode]) -> dict[str, float]:
    """An action that is done over and over is a search; one that tasks ask for by name is the point."""
    times = Counter(step.action for run in runs for step in run.steps)
    names = {action: {action, *stems(action)[:1]} for action in times}
    done, named = Counter[str](), Counter[str]()
    for run in runs:
        for action in {step.action for step in run.steps}:
            done[action] += 1
            named[action] += not names[action].isdisjoint(run.task)
    return {action: (n / times[action]) ** 2 * (1 + named[action] / n) for action, n in done.items()}


def _features(run: ParsedEpisode, weights: dict[str, float], spread: Counter[str]) -> dict[Feature, float]:
    found: dict[Feature, float] = {}
    times = Counter[str]()
    for step in run.steps:
        times[step.action] += 1
        weight = weights[step.action]
        if times[step.action] <= 2:
            found[step.action, times[step.action]] = weight
        for term in sorted(step.terms - run.values):
            # What a tool was given once is a value; in free text it may be all that tells steps apart.
            if step.tokens or spread[term] > 1:
                share = _ARGUMENTS * weight / (len(step.terms) + len(step.arguments))
                found[term, 0] = max(found.get((term, 0), 0), share)
    return found


def _overlap(one: _Group, other: _Group) -> float:
    a, b = one.profile(), other.profile()
    shared = sum(min(weight, b[feature]) for feature, weight in a.items() if feature in b)
    return shared / (sum(a.values()) + sum(b.values()) - shared)


def _likeness(weights: dict[str, float], one: _Group, other: _Group) -> float:
    """The overlap, unless one group always takes a telling action that the other never does."""
    if min(len(one.runs), len(other.runs)) >= _ENOUGH:
        a, b = one.profile(), other.profile()
        for feature in a.keys() | b.keys():
            weight = weights[feature[0]] if feature[1] else 0
            if weight >= _TELLING and abs(a.get(feature, 0) - b.get(feature, 0)) > 0.9 * weight:
                return 0
    return _overlap(one, other)


def _gather(groups: list[_Group], likeness: Callable[[_Group, _Group], float], least: float) -> list[_Group]:
    """Each group joins the likest before it, if that is like enough."""
    kept: list[_Group] = []
    holders = defaultdict[Feature, list[_Group]](list)
    for group in groups:
        votes = defaultdict[_Group, float](float)
        for feature, weight in group.profile().items():
            for holder in holders[feature][: 4 * _CANDIDATES]:
                votes[holder] += weight
        near = sorted(votes, key=lambda holder: -votes[holder])[:_CANDIDATES]
        scores = [likeness(group, holder) for holder in near]
        if scores and max(scores) >= least:
            near[scores.index(max(scores))].absorb(group)
        else:
            kept.append(group)
            for feature in group.profile():
                holders[feature].append(group)
    return kept
