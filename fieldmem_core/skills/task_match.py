"""Which skills fit a task: by its meaning, and by its wording once the values are set aside."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.skills.steps import ParsedEpisode, stems
from fieldmem_core.text.terms import words
from fieldmem_core.values.arrays import Floats

_MAX_WORDINGS = 12  # that a cue keeps, the commonest first
_MAX_VALUES = 80  # likewise

# Meaning is a cosine, rescaled so that unrelated texts have 0. Wording is an overlap from 0 to 1.
_MIN_FIT = 0.4  # what a skill must reach to fit at all
_WORDING_IN_FIT = 0.25  # how much the wording can add to the meaning towards that
_WORDING_IN_SCORE = 0.5  # how much it can add in ranking the skills that fit
_MARGIN = 0.15  # below the best score; a skill further off is for another task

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


def cue(runs: Sequence[ParsedEpisode], vectors: Floats) -> Cue:
    """Sum up a skill's episodes. `vectors` has a row for each."""
    wordings = Counter(run.wording for run in runs)
    # Sorted, so that ties do not depend on the order of a set.
    values = Counter(value for run in runs for value in sorted(run.values))
    centre = vectors.mean(axis=0)
    centre /= max(float(np.linalg.norm(centre)), 1e-12)
    return Cue(
        wordings=[list(wording) for wording, _ in wordings.most_common(_MAX_WORDINGS)],
        values=[value for value, _ in values.most_common(_MAX_VALUES)],
        centre=centre,
    )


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

    def rank(self, task: str, vector: Floats) -> list[int]:
        """The indices of the cues that fit the task, best first. `vector` is the task's embedding."""
        meaning = (self._centres @ vector - self._unrelated) / (1 - self._unrelated)

        # A word never seen may be the one that matters, and only the meaning can tell.
        # So the wording counts for less, the more of the task's words are new.
        task_stems = set(stems(task))
        known = len(task_stems & self._known_stems)
        total = max(len(task_stems), 1)
        trust_in_score = (known / total) ** 2
        trust_in_fit = min(1, (known + 1) / total)  # one new word may be just a new value
        if _asks_for_a_fact(task):  # "Where did I put it?" shares a verb with a task, and is none
            trust_in_fit = 0

        task_wording = task_stems & self._idf.keys()
        scores = {}
        within_reach = np.flatnonzero(meaning >= _MIN_FIT - _WORDING_IN_FIT)
        for index in within_reach.tolist():
            wording = max(self._overlap(task_wording, set(each)) for each in self._cues[index].wordings)
            if meaning[index] + _WORDING_IN_FIT * trust_in_fit * wording >= _MIN_FIT:
                scores[index] = float(meaning[index]) + _WORDING_IN_SCORE * trust_in_score * wording
        ranked = sorted(scores, key=lambda index: -scores[index])
        return [index for index in ranked if scores[index] >= scores[ranked[0]] - _MARGIN]

    def _overlap(self, one: set[str], other: set[str]) -> float:
        """The Jaccard similarity of two wordings, in which a stem weighs more the fewer skills use it."""
        # Unlike `sum`, `fsum` gives the same result in whatever order a set is read.
        in_both = math.fsum(self._idf[stem] for stem in one & other)
        if not in_both:
            return 0.0
        return in_both / math.fsum(self._idf[stem] for stem in one | other)


def _asks_for_a_fact(task: str) -> bool:
    opening = words(task[:_OPENING_CHARACTERS])
    return bool(opening) and opening[0] in _FACT_QUESTION_WORDS
