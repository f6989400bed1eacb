"""Write a procedure by aligning episodes: what they agree on stays, and what varies becomes a slot.

One typical episode, the reference, is compared with each of the others: first step by step, and then, within
each step that stays, word by word or argument by argument. Where they differ there is a gap. Gaps that hold
the same value in episode after episode are one slot, such as {a} in "take {a}" and "put {a} on the shelf".
A "run" is a parsed episode, and `agreement` is the share of the runs that must have a thing for it to stay.
"""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from fieldmem_core.skills import heading
from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import LONGEST_VALUE, SLOT, ParsedEpisode, Step, bare, stems, tokens

_SAME_SLOT_SHARE = 0.7  # of the runs, in which two gaps must hold the same to be one slot
_MIN_WORD_AGREEMENT = 0.6  # words and arguments need this much agreement, however little the steps need

# How many runs must give an argument the same value for it to be fixed and not a slot. A few runs may be
# retries for one customer, so what looks like an id or an amount needs many.
_RUNS_TO_FIX_WORDS = 2
_RUNS_TO_FIX_OTHER_VALUES = 12
_ONLY_WORDS = re.compile(r'[a-z\s"_./-]*')

_Matches = dict[int, int]
"""For places in the reference's steps or tokens, the matching places in another run's."""


class _Gap(NamedTuple):
    """A part of a step that differs between runs."""

    values: dict[ParsedEpisode, frozenset[str]]
    """What each run has there, as `_value` gives it."""
    argument: str = ""
    """The name of the tool's argument, if it is one."""
    space_before: str = ""


class _Slot(NamedTuple):
    """One or more gaps that hold the same."""

    placeholder: str
    """Such as "{_0}". It stands in the text until the slots get their names."""
    first_gap: _Gap


_Template = list[str | _Gap]
"""A step of the procedure, as fixed text and gaps."""


def align(runs: Sequence[ParsedEpisode], agreement: float) -> Procedure:
    """The most typical run, less the steps that under `agreement` of the runs take, with slots."""
    word_agreement = max(agreement, _MIN_WORD_AGREEMENT)
    slots: list[_Slot] = []
    steps = []
    for versions in _shared_steps(runs, agreement):
        template = _step_template(versions, word_agreement)
        steps.append(_render(template, slots))
    task = _task_pattern(runs, slots)
    return _with_slot_names(task, _without_false_starts(task, steps), slots)


def longest_common_subsequence(one: Sequence[str], other: Sequence[str]) -> _Matches:
    """A longest common subsequence, as places in `other` by place in `one`.

    It matches as late as it can: of several attempts, the last is the one that worked.
    """
    # lengths[i][j] is the length of the answer for one[:i] and other[:j].
    lengths = [[0] * (len(other) + 1)]
    for item in one:
        above = lengths[-1]
        row = [0]
        for j, candidate in enumerate(other):
            if item == candidate:
                row.append(above[j] + 1)
            else:
                row.append(max(above[j + 1], row[j]))
        lengths.append(row)

    matches = {}
    i = len(one)
    j = len(other)
    while i and j:
        if one[i - 1] == other[j - 1]:
            i -= 1
            j -= 1
            matches[i] = j
        elif lengths[i][j - 1] >= lengths[i - 1][j]:
            j -= 1
        else:
            i -= 1
    return matches


def _shared_steps(runs: Sequence[ParsedEpisode], agreement: float) -> list[dict[ParsedEpisode, Step]]:
    """The reference's steps that enough runs take. Each is given in the version of every run that has it."""
    actions = {run: [step.action for step in run.steps] for run in runs}
    runs_taking = Counter(action for run_actions in actions.values() for action in set(run_actions))
    reference = runs[_most_typical(list(actions.values()))]
    kept = actions[reference]
    while True:
        matches = {run: longest_common_subsequence(kept, actions[run]) for run in runs}
        occurrences = Counter(kept)
        support = []
        for place, action in enumerate(kept):
            if occurrences[action] == 1:  # what all do is needed, even if they do it at different points
                supporters = runs_taking[action]
            else:
                supporters = sum(place in matched for matched in matches.values())
            support.append(supporters / len(runs))
        least = min(support)
        if least >= min(agreement, max(support)):  # the best-supported step stays in any case
            break
        # Only half of the weakest go at once, since a detour can draw matches away from steps that matter.
        weakest = [place for place, share in enumerate(support) if share == least]
        dropped = set(weakest[: (len(weakest) + 1) // 2])
        kept = [action for place, action in enumerate(kept) if place not in dropped]

    shared = []
    for place in range(len(kept)):
        shared.append(
            {run: run.steps[matched[place]] for run, matched in matches.items() if place in matched}
        )
    return shared


def _most_typical(sequences: Sequence[Sequence[str]]) -> int:
    """The index of the sequence that has most in common with the others, in its items and their order."""
    features = [_sequence_features(sequence) for sequence in sequences]
    holders = Counter(feature for own in features for feature in own)

    def typicality(index: int) -> int:
        # A feature counts for the sequence if most of the sequences have it, and against it if few do.
        return sum(2 * holders[feature] - len(sequences) for feature in features[index])

    return max(range(len(sequences)), key=typicality)


def _sequence_features(sequence: Sequence[str]) -> set[Hashable]:
    """Each pair of neighbouring items, and each item with the number of its occurrence."""
    features: set[Hashable] = set(pairwise(sequence))
    for item, count in Counter(sequence).items():
        features.update((item, occurrence) for occurrence in range(count))
    return features


def _value(text: str) -> frozenset[str]:
    """What a gap holds: its stems. Numbers count only alone, so that "box 1" and "box 2" fill one slot."""
    if word_stems := stems(text):
        return frozenset(word_stems)
    return frozenset(bare(token) for token in tokens(text) if bare(token).isdigit())


def _step_template(versions: Mapping[ParsedEpisode, Step], agreement: float) -> _Template:
    first = next(iter(versions.values()))
    if first.tokens:
        return _text_template({run: step.tokens for run, step in versions.items()}, agreement)
    return _call_template(first.action, {run: step.arguments for run, step in versions.items()}, agreement)


def _call_template(tool: str, calls: Mapping[ParsedEpisode, dict[str, str]], agreement: float) -> _Template:
    """A tool call with the arguments that enough runs give, each with a fixed value or a gap."""
    quorum = agreement * len(calls)
    template: _Template = [f"{tool}("]
    separator = ""
    runs_giving = Counter(key for arguments in calls.values() for key in arguments)
    for key, count in runs_giving.items():
        if count < quorum:
            continue
        template.append(f"{separator}{key}=")
        separator = ", "
        given = {run: arguments[key] for run, arguments in calls.items() if key in arguments}
        commonest, times = Counter(given.values()).most_common(1)[0]
        needed = _RUNS_TO_FIX_WORDS if _ONLY_WORDS.fullmatch(commonest) else _RUNS_TO_FIX_OTHER_VALUES
        if times >= max(needed, quorum) and len(commonest) <= LONGEST_VALUE:
            template.append(commonest)
        else:
            values = {run: _value(text) for run, text in given.items()}
            template.append(_Gap(values, argument=key.replace("-", "_")))
    template.append(")")
    return template


def _text_template(texts: Mapping[ParsedEpisode, Sequence[str]], agreement: float) -> _Template:
    """A step in free text: the reference's tokens that enough runs share, with gaps between them."""
    words = {run: [bare(token) for token in text] for run, text in texts.items()}
    reference = list(words)[_most_typical(list(words.values()))]
    reference_shape = _with_numbers_alike(words[reference])
    matches = {
        run: longest_common_subsequence(reference_shape, _with_numbers_alike(words[run])) for run in words
    }
    fixed = _fixed_places(reference, words, matches, agreement)

    # The places just outside the text match too, so that a gap at either end lies between two matches.
    start = -1
    end = len(texts[reference])
    for run, matched in matches.items():
        matched[start] = start
        matched[end] = len(texts[run])

    template: _Template = []
    for left, right in pairwise([start, *fixed, end]):
        if right > left + 1:
            values = {}
            for run, matched in matches.items():
                if left in matched and right in matched:
                    between = texts[run][matched[left] + 1 : matched[right]]
                    values[run] = _value("".join(between))
            if any(values.values()):
                template.append(_Gap(values, space_before=_space_before(texts[reference][left + 1])))
        if right != end:
            template.append(texts[reference][right])
    return template


def _with_numbers_alike(words: Sequence[str]) -> list[str]:
    """Make any number match any other, or one that agrees by chance would displace a word."""
    return ["0" if word.isdigit() else word for word in words]


def _fixed_places(
    reference: ParsedEpisode,
    words: Mapping[ParsedEpisode, Sequence[str]],
    matches: Mapping[ParsedEpisode, _Matches],
    agreement: float,
) -> list[int]:
    """The places of the reference's words that stay as they are, in order."""
    reference_words = words[reference]
    agreed = set()
    for place, word in enumerate(reference_words):
        supporters = sum(
            place in matched and words[run][matched[place]] == word for run, matched in matches.items()
        )
        if supporters >= agreement * len(words):
            agreed.add(place)
    if len(words) == 1:  # nothing to compare with, so what the task handed over is taken to vary
        agreed = {place for place in agreed if reference.values.isdisjoint(stems(reference_words[place]))}

    # The verb stays even where its form varies.
    verb = next((place for place, word in enumerate(reference_words) if stems(word)), 0)
    agreed.add(verb)

    fixed = []
    for place in sorted(agreed):
        # A number after a gap is part of what fills it.
        if place == verb or place - 1 in agreed or not reference_words[place].isdigit():
            fixed.append(place)
    return fixed


def _space_before(token: str) -> str:
    return " " if token.startswith(" ") else ""


def _render(template: _Template, slots: list[_Slot]) -> str:
    """The step's text, with a placeholder for each gap. New slots are added to `slots`."""
    text = ""
    for part in template:
        if isinstance(part, str):
            text += part
        else:
            text += part.space_before + _slot_for(part, slots).placeholder
    return text.strip()


def _slot_for(gap: _Gap, slots: list[_Slot]) -> _Slot:
    """The slot that holds the same as this gap in run after run. If there is none, one is added."""
    for slot in slots:
        known = slot.first_gap.values
        same = [value == known[run] for run, value in gap.values.items() if value and run in known]
        if same and sum(same) >= _SAME_SLOT_SHARE * len(same):
            return slot
    slots.append(_Slot(_in_braces(f"_{len(slots)}"), gap))
    return slots[-1]


def _task_pattern(runs: Sequence[ParsedEpisode], slots: Sequence[_Slot]) -> str:
    """The most typical task, with placeholders where it names what fills the slots.

    Chat messages give only the phrase that they share.
    """
    if phrase := heading.of_chat(runs):
        return phrase
    reference = runs[_most_typical([run.wording for run in runs])]
    fillings = _fillings_from_task(reference, slots)
    parts: list[str] = []
    for token in tokens(reference.episode.task):
        value = _value(token)
        placeholders = [placeholder for placeholder, filling in fillings.items() if value <= filling]
        if not value or not placeholders or not value.isdisjoint(reference.wording):
            parts.append(token)
        elif not parts or bare(parts[-1]) != placeholders[0]:  # a value of several words is one slot
            parts.append(_space_before(token) + placeholders[0])
    pattern = "".join(parts).strip()
    if not SLOT.sub("", pattern).strip():  # nothing but slots would not say what the task is
        return reference.episode.task
    return pattern


def _fillings_from_task(reference: ParsedEpisode, slots: Sequence[_Slot]) -> dict[str, frozenset[str]]:
    """By placeholder, what the reference fills a slot with, where most of that comes from its task.

    The slots that are most often filled from a task come first.
    """

    def times_from_task(slot: _Slot) -> int:
        return sum(not value.isdisjoint(run.task) for run, value in slot.first_gap.values.items())

    fillings = {}
    for slot in sorted(slots, key=times_from_task, reverse=True):
        filling = slot.first_gap.values.get(reference, frozenset())
        if len(filling & reference.values) > len(filling) / 2:
            fillings[slot.placeholder] = filling
    return fillings


def _without_false_starts(task: str, steps: Sequence[str]) -> list[str]:
    """Drop each step that the next one repeats with other slots, unless its own slots are used elsewhere."""
    uses = Counter(SLOT.findall(" ".join((task, *steps))))
    kept = []
    for step, following in pairwise([*steps, ""]):
        is_repeated = SLOT.search(step) and SLOT.sub("{}", step) == SLOT.sub("{}", following)
        own_slots = set(SLOT.findall(step)) - set(SLOT.findall(following))
        if not is_repeated or any(uses[slot] > 1 for slot in own_slots):
            kept.append(step)
    return kept


def _with_slot_names(task: str, steps: Sequence[str], slots: Sequence[_Slot]) -> Procedure:
    """Replace the placeholders by names, which are given out in the order of reading."""
    arguments = {slot.placeholder: slot.first_gap.argument for slot in slots}
    names: dict[str, str] = {}
    for placeholder in SLOT.findall(" ".join((task, *steps))):
        if placeholder in arguments and placeholder not in names:
            names[placeholder] = _unused_name(arguments[placeholder], set(names.values()))
    replacements = {placeholder: _in_braces(name) for placeholder, name in names.items()}

    def named(line: str) -> str:
        # Braces that the episode's own text had stay as they are.
        return SLOT.sub(lambda found: replacements.get(found[0], found[0]), line)

    return Procedure(named(task), tuple(named(step) for step in steps))


def _unused_name(argument: str, taken: set[str]) -> str:
    """The argument's name, or a letter for a slot in free text. If those are taken, a number is added."""
    options = [argument] if argument else list(ascii_lowercase)
    options += [f"{options[0]}{number}" for number in range(2, len(taken) + 3)]
    return next(name for name in options if name not in taken)


def _in_braces(name: str) -> str:
    return "{" + name + "}"
