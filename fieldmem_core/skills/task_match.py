"""Which skills fit a task: by its meaning, and by its wording once the values are set aside.

The values, such as "mug" and "shelf", dominate a task's vector, though they say least about what to do. So a
task in new words is embedded again with its values masked, and compared with each skill's *pattern*: the
vector of its own tasks and steps, masked in the same way.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

import numpy as np

from fieldmem_core.skills.procedure import Procedure
from fieldmem_core.skills.steps import SLOT, ParsedEpisode, stems
from fieldmem_core.text.terms import words
from fieldmem_core.values.arrays import Floats

_MAX_WORDINGS = 12  # that a cue keeps, the commonest first
_MAX_VALUES = 80  # likewise

# Meaning is a cosine, rescaled so that unrelated texts have 0. Wording is an overlap from 0 to 1.
_MIN_FIT = 0.4  # what a skill must reach to fit at all
_WORDING_IN_FIT = 0.25  # how much the wording can add to the meaning towards that
_WORDING_IN_SCORE = 0.5  # how much it can add in ranking the skills that fit
_MARGIN = 0.15  # below the best score; a skill further off is for another task
_MIN_PATTERN_FIT = 0.5  # higher than `_MIN_FIT`, since masking makes any two texts more alike
_PATTERN_IN_MEANING = 0.9  # the rest is the unmasked task's, whose values may tell two skills apart

_MASK = "item"
_WORD = re.compile(r"[^\W_]+")

_FACT_QUESTION_WORDS = frozenset(("when", "where", "who", "why"))
_OPENING_CHARACTERS = 20  # in which the first word is looked for


class Cue(NamedTuple):
    """What a skill's tasks have been like."""

    wordings: list[list[str]]
    """The commonest tasks, each as its stems without the values."""
    values: list[str]
    """The stems of the commonest values."""
    centre: Floats
    """The mean of the episodes' vectors, of unit length."""
    pattern: Floats | None = None
    """As `pattern` gives it. None if the skill has none yet."""


def cue(runs: Sequence[ParsedEpisode], vectors: Floats) -> Cue:
    """Sum up a skill's episodes. `vectors` has a row for each."""
    wordings = Counter(run.wording for run in runs)
    # Sorted, so that ties do not depend on the order of a set.
    values = Counter(value for run in runs for value in sorted(run.values))
    return Cue(
        wordings=[list(wording) for wording, _ in wordings.most_common(_MAX_WORDINGS)],
        values=[value for value, _ in values.most_common(_MAX_VALUES)],
        centre=_unit(vectors.mean(axis=0)),
    )


def pattern(runs: Sequence[ParsedEpisode], procedure: Procedure, embed: Callable[[str], Floats]) -> Floats:
    """The vector of a skill without its values: half its commonest tasks, and half its text.

    The steps say what the tasks leave out, such as that to cool a thing takes a fridge.
    """
    tasks = Counter(_masked(run.episode.task, run.values) for run in runs).most_common(_MAX_WORDINGS)
    asked = np.sum([count * embed(task) for task, count in tasks], axis=0)
    return _unit(_unit(asked) + embed(SLOT.sub(_MASK, procedure.text())))


class Chooser:
    """Ranks skills, each given by its cue, for a task."""

    def __init__(self, cues: Sequence[Cue], unrelated: float) -> None:
        """`unrelated` is the embedder's cosine for texts that have nothing in common."""
        self._cues = cues
        self._unrelated = unrelated
        self._centres = np.array([each.centre for each in cues])
        skills_using = Counter[str]()
        self._known_stems: set[str] = set()
        for each in cues:
            wording_stems = {stem for wording in each.wordings for stem in wording}
            skills_using.update(wording_stems)
            self._known_stems.update(wording_stems, each.values)
        self._idf = {stem: math.log(1 + len(cues) / count) for stem, count in skills_using.items()}
        self._values = self._known_stems - skills_using.keys()

    def rank(self, task: str, vector: Floats, embed: Callable[[str], Floats] | None = None) -> list[int]:
        """The indices of the cues that fit the task, best first.

        Args:
            task: What is asked.
            vector: Its embedding.
            embed: Called at most once, for the masked task. Without it, patterns are not compared.
        """
        meaning = self._rescaled(self._centres @ vector)
        within_reach = np.flatnonzero(meaning >= _MIN_FIT - _WORDING_IN_FIT).tolist()

        # A word never seen may be the one that matters, and only the meaning can tell.
        # So the wording counts for less, the more of the task's words are new.
        task_stems = set(stems(task))
        known = len(task_stems & self._known_stems)
        total = max(len(task_stems), 1)
        trust_in_score = (known / total) ** 2
        trust_in_fit = min(1, (known + 1) / total)  # one new word may be just a new value
        if _asks_for_a_fact(task):  # "Where did I put it?" shares a verb with a task, and is none
            trust_in_fit = 0

        by_pattern = {}
        if embed and known < total and trust_in_fit:
            by_pattern = self._pattern_meanings(task, within_reach, embed)

        task_wording = task_stems & self._idf.keys()
        scores = {}
        for index in within_reach:
            wording = max(self._overlap(task_wording, set(each)) for each in self._cues[index].wordings)
            score = float(meaning[index])
            fits = score + _WORDING_IN_FIT * trust_in_fit * wording >= _MIN_FIT
            if by_pattern:
                fits = fits or by_pattern[index] >= _MIN_PATTERN_FIT
                score += _PATTERN_IN_MEANING * (by_pattern[index] - score)
            if fits:
                scores[index] = score + _WORDING_IN_SCORE * trust_in_score * wording
        ranked = sorted(scores, key=lambda index: -scores[index])
        return [index for index in ranked if scores[index] >= scores[ranked[0]] - _MARGIN]

    def _pattern_meanings(
        self, task: str, indices: Sequence[int], embed: Callable[[str], Floats]
    ) -> dict[int, float]:
        """By index, how like the masked task each pattern is. Empty if they cannot all be compared."""
        patterns = [self._cues[index].pattern for index in indices]
        if not patterns or any(each is None for each in patterns):
            return {}
        masked = _masked(task, self._values)
        if masked == task:
            return {}
        meanings = self._rescaled(np.array(patterns) @ embed(masked))
        return dict(zip(indices, meanings.tolist(), strict=True))

    def _rescaled(self, cosines: Floats) -> Floats:
        return (cosines - self._unrelated) / (1 - self._unrelated)

    def _overlap(self, one: set[str], other: set[str]) -> float:
        """The Jaccard similarity of two wordings, in which a stem weighs more the fewer skills use it."""
        # Unlike `sum`, `fsum` gives the same result in whatever order a set is read.
        in_both = math.fsum(self._idf[stem] for stem in one & other)
        if not in_both:
            return 0.0
        return in_both / math.fsum(self._idf[stem] for stem in one | other)


def _masked(task: str, values: Set[str]) -> str:
    return _WORD.sub(lambda word: word[0] if values.isdisjoint(stems(word[0])) else _MASK, task)


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def _asks_for_a_fact(task: str) -> bool:
    opening = words(task[:_OPENING_CHARACTERS])
    return bool(opening) and opening[0] in _FACT_QUESTION_WORDS
