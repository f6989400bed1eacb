"""Group successful episodes by what was done.

An episode is described by weighted features: its actions and the words of its steps. A group's profile is
the mean of its episodes' features, and groups are merged greedily where their profiles overlap enough.
Episodes whose tool calls change something are described by those calls alone, and are grouped only with
episodes that use the same tools for that.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from fieldmem_core.skills import heading, tools
from fieldmem_core.skills.steps import ParsedEpisode, stems

_MIN_RUNS = 2  # for a skill

_MERGE_OVERLAP = 0.62  # at which two groups did the same
_MERGE_OVERLAP_IF_ASKED_ALIKE = 0.3  # the same, for tasks that differ only in their values
_MERGE_PASSES = 2  # the second joins groups whose profiles have drawn together in the first

_WORDS_WEIGHT = 0.7  # what a step's words weigh together, against its action
_MAX_OCCURRENCES = 2  # further repeats of an action in an episode are no features

# Two groups stay apart if one nearly always takes a telling action that the other nearly never does.
_TELLING_WEIGHT = 0.5  # from this weight on, an action's absence is more than chance
_TELLING_DIFFERENCE = 0.9  # between the shares of the two groups' episodes that take it
_MIN_TELLING_RUNS = 3  # in each group, to say that it always or never does something

# These keep the time linear in the number of episodes.
_MAX_CANDIDATES = 24  # groups that one is compared with
_MAX_HOLDERS = 4 * _MAX_CANDIDATES  # groups that are looked at for each feature, to find those
_PROFILE_FEATURES = 60  # only the heaviest are kept
_PROFILE_REFRESH = 20  # a group of this many episodes gets a new profile only with as many more

Feature = tuple[str, int]
"""An action and which occurrence of it this is, from 1; or a word's stem and `_WORD`."""

_WORD = 0


@dataclass(eq=False)
class _Group:
    runs: list[ParsedEpisode]
    total: dict[Feature, float]
    """The sum of the runs' features."""
    _profile: dict[Feature, float] = field(default_factory=dict)
    """Cached; empty when it must be computed anew."""

    def absorb(self, other: "_Group") -> None:
        self.runs += other.runs
        for feature, weight in other.total.items():
            self.total[feature] = self.total.get(feature, 0) + weight
        # A large group's mean hardly moves with one more run, so its profile is refreshed only now and then.
        size = len(self.runs)
        if size < _PROFILE_REFRESH or size % _PROFILE_REFRESH == 0 or len(other.runs) > 1:
            self._profile = {}

    def profile(self) -> dict[Feature, float]:
        """The mean weight of each of its heaviest features."""
        if not self._profile:
            by_weight = sorted(self.total, key=lambda feature: (-self.total[feature], feature))
            heaviest = by_weight[:_PROFILE_FEATURES]
            self._profile = {feature: self.total[feature] / len(self.runs) for feature in heaviest}
        return self._profile


def cluster(runs: Sequence[ParsedEpisode]) -> list[list[ParsedEpisode]]:
    """Groups of runs, each in the order given."""
    weights = _action_weights(runs)
    runs_using = _runs_using_each_term(runs)
    by_effect = defaultdict(list)
    for run in runs:
        by_effect[frozenset(tools.changes(run.steps)), tools.only_hands_off(run.steps)].append(run)
    groups = [group for alike in by_effect.values() for group in _groups(alike, weights, runs_using)]
    position = {run: index for index, run in enumerate(runs)}
    return [sorted(group.runs, key=lambda run: position[run]) for group in groups]


def worth_a_skill(groups: Sequence[list[ParsedEpisode]]) -> list[list[ParsedEpisode]]:
    """The groups whose skill would say something.

    One episode is only an episode, and a hand-off is no way to solve a task. Lookups alone answer chat
    messages only if those share a phrase, and it is not what other episodes answered with a change: there,
    the lookups led to a refusal, whose reason no step shows.
    """
    groups = [each for each in groups if len(each) >= _MIN_RUNS and not tools.only_hands_off(each[0].steps)]
    requests = [heading.of_chat(each) for each in groups if tools.changes(each[0].steps)]
    kept = []
    for group in groups:
        if all(tools.is_lookup(step) for run in group for step in run.steps) and heading.are_chat(group):
            phrase = heading.of_chat(group)
            if not phrase or any(heading.is_in(request, phrase) for request in requests):
                continue
        kept.append(group)
    return kept


def _groups(
    runs: Sequence[ParsedEpisode], weights: dict[str, float], runs_using: Counter[str]
) -> list[_Group]:
    """Runs asked for in the same words are pooled first: their mean shows the procedure without detours."""
    by_wording = defaultdict(list)
    for run in runs:
        by_wording[run.wording].append(_Group([run], _features(run, weights, runs_using)))

    groups = []
    for asked_alike in by_wording.values():
        groups += _merge(asked_alike, _overlap, _MERGE_OVERLAP_IF_ASKED_ALIKE)
    for _ in range(_MERGE_PASSES):
        groups.sort(key=lambda group: -len(group.runs))
        groups = _merge(groups, partial(_similarity, weights), _MERGE_OVERLAP)
    return groups


def _action_weights(runs: Sequence[ParsedEpisode]) -> dict[str, float]:
    """How much each action says about which procedure a run follows, from 0 to 2.

    One that is done over and over is a search, and says little. One that tasks ask for by name is the point.
    """
    occurrences = Counter(step.action for run in runs for step in run.steps)
    # A task names the tool "refund_order" by its first word.
    names = {action: {action, *stems(action)[:1]} for action in occurrences}
    runs_taking = Counter[str]()
    runs_asking = Counter[str]()
    for run in runs:
        for action in {step.action for step in run.steps}:
            runs_taking[action] += 1
            if not names[action].isdisjoint(run.task):
                runs_asking[action] += 1

    weights = {}
    for action, taking in runs_taking.items():
        done_once = taking / occurrences[action]
        asked_for = runs_asking[action] / taking
        weights[action] = done_once**2 * (1 + asked_for)
    return weights


def _runs_using_each_term(runs: Sequence[ParsedEpisode]) -> Counter[str]:
    counts = Counter[str]()
    for run in runs:
        counts.update({term for step in run.steps for term in step.terms})
    return counts


def _features(
    run: ParsedEpisode, action_weights: dict[str, float], runs_using: Counter[str]
) -> dict[Feature, float]:
    """The run's actions and the words of its steps, less its task's values, each with a weight."""
    features: dict[Feature, float] = {}
    occurrences = Counter[str]()
    changes_something = bool(tools.changes(run.steps))
    # To cancel two orders is the same procedure as to cancel one.
    max_occurrences = 1 if changes_something else _MAX_OCCURRENCES
    for step in run.steps:
        if changes_something and (tools.is_lookup(step) or tools.is_hand_off(step)):
            continue
        occurrences[step.action] += 1
        weight = action_weights[step.action]
        if occurrences[step.action] <= max_occurrences:
            features[step.action, occurrences[step.action]] = weight
        for term in sorted(step.terms - run.values):
            # What a tool was given once is a value; in free text it may be all that tells steps apart.
            if step.tokens or runs_using[term] > 1:
                share = _WORDS_WEIGHT * weight / (len(step.terms) + len(step.arguments))
                features[term, _WORD] = max(features.get((term, _WORD), 0), share)
    return features


def _overlap(one: _Group, other: _Group) -> float:
    """The weighted Jaccard similarity of the two profiles, from 0 to 1."""
    ours = one.profile()
    theirs = other.profile()
    shared = sum(min(weight, theirs[feature]) for feature, weight in ours.items() if feature in theirs)
    return shared / (sum(ours.values()) + sum(theirs.values()) - shared)


def _similarity(action_weights: dict[str, float], one: _Group, other: _Group) -> float:
    """The overlap; or 0, if one group always takes a telling action that the other never does."""
    if min(len(one.runs), len(other.runs)) >= _MIN_TELLING_RUNS:
        ours = one.profile()
        theirs = other.profile()
        for feature in ours.keys() | theirs.keys():
            name, occurrence = feature
            if occurrence == _WORD:
                continue
            weight = action_weights[name]
            difference = abs(ours.get(feature, 0) - theirs.get(feature, 0))
            if weight >= _TELLING_WEIGHT and difference > _TELLING_DIFFERENCE * weight:
                return 0
    return _overlap(one, other)


def _merge(
    groups: list[_Group], similarity: Callable[[_Group, _Group], float], threshold: float
) -> list[_Group]:
    """Let each group join the most similar one before it, if their similarity reaches the threshold."""
    kept: list[_Group] = []
    holders = defaultdict[Feature, list[_Group]](list)  # the kept groups, by the features that they have
    for group in groups:
        votes = defaultdict[_Group, float](float)
        for feature, weight in group.profile().items():
            for holder in holders[feature][:_MAX_HOLDERS]:
                votes[holder] += weight
        candidates = sorted(votes, key=lambda holder: -votes[holder])[:_MAX_CANDIDATES]
        scores = [similarity(group, candidate) for candidate in candidates]
        if scores and max(scores) >= threshold:
            most_similar = candidates[scores.index(max(scores))]
            most_similar.absorb(group)
        else:
            kept.append(group)
            for feature in group.profile():
                holders[feature].append(group)
    return kept
