"""Which skills fit a task: by its meaning, and by its wording once the values are set aside."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.skills.steps import ParsedEpisode, stems
from fieldmem_core.text.terms import words
from fieldmem_core.values.arrays import Floats

_WORDINGS = 12
_VALUES = 80
_WORDS = 0.5  # weight of the wording, against the meaning
_FITS = 0.4
_HELP = 0.25  # what the wording can add towards fitting at all
_MARGIN = 0.15  # below the best; a skill further off is for another task
_ASKS_A_FACT = frozenset(("when", "where", "who", "why"))


class Cue(NamedTuple):
    """What a skill's tasks have been like."""

    wordings: list[list[str]]
    values: list[str]
    centre: Floats


def cue(runs: Sequence[ParsedEpisode], vectors: Floats) -> Cue:
    wordings = Counter(run.wording for run in runs).most_common(_WORDINGS)
    values = Counter(value for run in runs for value in sorted(run.values)).most_common(_VALUES)
    centre = vectors.mean(axis=0)
    centre /= max(float(np.linalg.norm(centre)), 1e-12)
    return Cue([list(wording) for wording, _ in wordings], [value for value, _ in values], centre)


class Chooser:
    def __init__(self, cues: Sequence[Cue], unrelated: float) -> None:
        """`unrelated` is the embedder's cosine for texts that have nothing in common."""
        self._cues = cues
        self._unrelated = unrelated
        self._centres = np.array([each.centre for each in cues])
        spread = Counter(word for each in cues for word in set().union(*each.wordings))
        self._weights = {word: math.log(1 + len(cues) / count) for word, count in spread.items()}
        self._known = set(spread).union(*(each.values for each in cues))

    def rank(self, task: str, vector: Floats) -> list[int]:
        """The places of the cues that fit, best first."""
        said = set(stems(task))
        meaning = (self._centres @ vector - self._unrelated) / (1 - self._unrelated)
        # A word never seen may be the one that matters, and only the meaning can tell.
        known = len(said & self._known) / max(len(said), 1)
        familiar = min(1, (len(said & self._known) + 1) / max(len(said), 1))  # one may be a new value
        if _ASKS_A_FACT.intersection(words(task[:20])[:1]):
            familiar = 0  # "Where did I put it?" shares a verb with a task, and is none
        asked = said & self._weights.keys()
        scores = {}
        for n in map(int, np.flatnonzero(meaning >= _FITS - _HELP)):
            wording = max(self._overlap(asked, set(each)) for each in self._cues[n].wordings)
            if meaning[n] + _HELP * familiar * wording >= _FITS:
                scores[n] = float(meaning[n]) + _WORDS * known**2 * wording
        ranked = sorted(scores, key=lambda n: -scores[n])
        return [n for n in ranked if scores[n] >= scores[ranked[0]] - _MARGIN]

    def _overlap(self, one: set[str], other: set[str]) -> float:
        both = math.fsum(self._weights[word] for word in one & other)
        return both and both / math.fsum(self._weights[word] for word in one | other)
