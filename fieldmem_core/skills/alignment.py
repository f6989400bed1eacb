"""Writing a procedure by aligning episodes: what they agree on stays, and what varies becomes a slot."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import LONGEST_VALUE, SLOT, ParsedEpisode, Step, bare, stems, tokens

_SAME_SLOT = 0.7  # share of the runs in which two gaps hold the same
# A few runs may be retries for one customer, so what looks like an id or an amount needs many to be fixed.
_PLAIN = re.compile(r'[a-z\s"_./-]*')
_MANY = 12


class _Gap(NamedTuple):
    values: dict[ParsedEpisode, frozenset[str]]
    key: str = ""
    """The name of the tool's argument."""
    before: str = ""
    name: str = ""


_Line = list[str | _Gap]


def pairs(one: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    """A longest common subsequence, as places in `other` by place in `one`.

    It matches late: of several attempts, the last is the one that worked.
    """
    table = [[0] * (len(other) + 1)]
    for item in one:
        above, row = table[-1], [0]
        for j, candidate in enumerate(other):
            row.append(above[j] + 1 if item == candidate else max(above[j + 1], row[j]))
        table.append(row)
    found, i, j = {}, len(one), len(other)
    while i and j:
        if one[i - 1] == other[j - 1]:
            i, j = i - 1, j - 1
            found[i] = j
        elif table[i][j - 1] >= table[i - 1][j]:
            j -= 1
        else:
            i -= 1
    return found


def align(runs: Sequence[ParsedEpisode], agreement: float) -> Procedure:
    """The most typical run, less the steps that under `agreement` of the runs take."""
    actions = {run: [step.action for step in run.steps] for run in runs}
    model = runs[_typical(list(actions.values()))]
    kept = list(range(len(model.steps)))
    done = Counter(action for each in actions.values() for action in set(each))
    while True:
        places = {run: pairs([actions[model][n] for n in kept], actions[run]) for run in runs}
        support = [sum(n in found for found in places.values()) / len(runs) for n in range(len(kept))]
        times = Counter(actions[model][place] for place in kept)
        for n, action in enumerate(actions[model][place] for place in kept):
            if times[action] == 1:  # what all do is needed, even if they do it at different points
                support[n] = done[action] / len(runs)
        least = min(support)
        if least >= min(agreement, max(support)):
            break
        # Only the weakest go at once, since a detour can draw matches away from the steps that matter.
        weak = [n for n, share in enumerate(support) if share == least]
        gone = set(weak[: (len(weak) + 1) // 2])
        kept = [place for n, place in enumerate(kept) if n not in gone]
    words = max(agreement, 0.6)
    lines = [
        _step({run: run.steps[found[n]] for run, found in places.items() if n in found}, words)
        for n in range(len(kept))
    ]
    slots: list[_Gap] = []
    steps = [_written(line, slots) for line in lines]
    return _tidy(_task(runs, slots), steps, slots)


def _tidy(task: str, steps: Sequence[str], slots: Sequence[_Gap]) -> Procedure:
    """Drops a step that the next repeats with a value that leads nowhere, and names the slots in order."""
    uses = Counter(SLOT.findall(" ".join((task, *steps))))
    kept = []
    for step, following in pairwise([*steps, ""]):
        own = set(SLOT.findall(step)) - set(SLOT.findall(following))
        repeated = SLOT.search(step) and SLOT.sub("{}", step) == SLOT.sub("{}", following)
        if not repeated or any(uses[slot] > 1 for slot in own):
            kept.append(step)
    keys = {f"{{{slot.name}}}": slot.key for slot in slots}
    names: dict[str, str] = {}
    for slot in SLOT.findall(" ".join((task, *kept))):
        if slot in keys and slot not in names:
            names[slot] = f"{{{_free(keys[slot], {name[1:-1] for name in names.values()})}}}"
    task, *kept = (SLOT.sub(lambda slot: names.get(slot[0], slot[0]), line) for line in (task, *kept))
    return Procedure(task, tuple(kept))


def _typical(sequences: Sequence[Sequence[str]]) -> int:
    """Which of them has most in common with the others, in its items and their order."""
    marks = [
        {*(((item, n) for item, count in Counter(each).items() for n in range(count))), *pairwise(each)}
        for each in sequences
    ]
    spread = Counter(mark for each in marks for mark in each)
    return max(range(len(marks)), key=lambda n: sum(2 * spread[m] - len(marks) for m in marks[n]))


def _value(text: str) -> frozenset[str]:
    """Numbers count only where they stand alone, so that "box 1" and "box 2" fill one slot."""
    return frozenset(stems(text) or filter(str.isdigit, map(bare, tokens(text))))


def _step(steps: Mapping[ParsedEpisode, Step], agreement: float) -> _Line:
    first = next(iter(steps.values()))
    if first.tokens:
        return _text({run: step.tokens for run, step in steps.items()}, agreement)
    line: _Line = [f"{first.action}("]
    for key, count in Counter(key for step in steps.values() for key in step.arguments).items():
        if count >= agreement * len(steps):
            given = {run: step.arguments[key] for run, step in steps.items() if key in step.arguments}
            value, times = Counter(given.values()).most_common(1)[0]
            enough = max(2 if _PLAIN.fullmatch(value) else _MANY, agreement * len(steps))
            fixed = times >= enough and len(value) <= LONGEST_VALUE
            gap = _Gap({run: _value(text) for run, text in given.items()}, key.replace("-", "_"))
            line += [f"{', ' if len(line) > 1 else ''}{key}=", value if fixed else gap]
    return [*line, ")"]


def _text(texts: Mapping[ParsedEpisode, Sequence[str]], agreement: float) -> _Line:
    plain = {run: [bare(token) for token in text] for run, text in texts.items()}
    model = list(plain)[_typical(list(plain.values()))]
    # Any number matches any other here, or one that agrees by chance would displace a word.
    shapes = {run: ["0" if token.isdigit() else token for token in text] for run, text in plain.items()}
    places = {run: pairs(shapes[model], shape) for run, shape in shapes.items()}
    kept = [
        n
        for n in range(len(plain[model]))
        if sum(n in found and plain[run][found[n]] == plain[model][n] for run, found in places.items())
        >= agreement * len(texts)
    ]
    # The verb stays even where its form varies.
    verb = next((n for n, token in enumerate(plain[model]) if stems(token)), 0)
    kept = sorted({verb, *kept})
    if len(texts) == 1:  # nothing to compare with, so what the task handed over is taken to vary
        kept = [n for n in kept if n == verb or model.values.isdisjoint(stems(plain[model][n]))]
    # A number after a slot is part of what fills it.
    kept = [n for n in kept if n == verb or n - 1 in kept or not plain[model][n].isdigit()]
    line: _Line = []
    for left, right in pairwise([-1, *kept, len(plain[model])]):
        if right > left + 1:
            values = {}
            for run, found in places.items():
                ends = {-1: -1, len(plain[model]): len(plain[run]), **found}
                if left in ends and right in ends:
                    values[run] = _value("".join(texts[run][ends[left] + 1 : ends[right]]))
            if any(values.values()):
                line.append(_Gap(values, before=" " * texts[model][left + 1].startswith(" ")))
        line += texts[model][right : right + 1]
    return line


def _written(line: _Line, slots: list[_Gap]) -> str:
    parts = (part if isinstance(part, str) else f"{part.before}{{{_name(part, slots)}}}" for part in line)
    return "".join(parts).strip()


def _name(gap: _Gap, slots: list[_Gap]) -> str:
    """Gaps that hold the same in run after run are one slot. A new one is added to `slots`."""
    for slot in slots:
        same = [
            value == slot.values[run] for run, value in gap.values.items() if value and run in slot.values
        ]
        if same and sum(same) >= _SAME_SLOT * len(same):
            return slot.name
    slots.append(gap._replace(name=f"_{len(slots)}"))
    return slots[-1].name


def _free(key: str, taken: set[str]) -> str:
    options = [key] if key else list(ascii_lowercase)
    options += [f"{options[0]}{n}" for n in range(2, len(taken) + 3)]
    return next(name for name in options if name not in taken)


def _task(runs: Sequence[ParsedEpisode], slots: Sequence[_Gap]) -> str:
    """The most typical task, with slots where it names what fills them."""
    model = runs[_typical([run.wording for run in runs])]
    ranked = sorted(slots, key=lambda s: -sum(not v.isdisjoint(run.task) for run, v in s.values.items()))
    filled = ((slot, slot.values.get(model, frozenset())) for slot in ranked)
    given = [(slot, value) for slot, value in filled if 2 * len(value & model.values) > len(value)]
    parts: list[str] = []
    for token in tokens(model.episode.task):
        value = _value(token)
        slot = next((slot for slot, whole in given if value and value <= whole), None)
        if slot is None or not value.isdisjoint(model.wording):
            parts.append(token)
        elif not parts or bare(parts[-1]) != bare(f"{{{slot.name}}}"):
            parts.append(f"{' ' * token.startswith(' ')}{{{slot.name}}}")
    pattern = "".join(parts).strip()
    return pattern if SLOT.sub("", pattern).strip() else model.episode.task
