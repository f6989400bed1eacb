"""Changing the grain of a memory. The record stays as it is; a repair says what part of it to show."""

from collections.abc import Callable, Sequence

import numpy as np

from fieldmem_core.text import terms
from fieldmem_core.text.chunks import sentences
from fieldmem_core.values.arrays import Floats

_FINE = 200  # characters; a shorter memory is not split
_BARE = 6  # keywords; a longer memory stands on its own
_COMPARED = 48  # sentences
_FOR_WORDS = 0.5  # what holding every word adds to a sentence's cosine
_AS_GOOD = 0.85  # of the best sentence's score, for its neighbour to come along


def is_coarse(text: str) -> bool:
    return len(text) > _FINE and len(sentences(text)) > 1


def is_bare(text: str) -> bool:
    return len(terms.keywords(text)) <= _BARE


def passage(
    text: str, topic: str, vector: Floats, embed: Callable[[Sequence[str]], Floats]
) -> tuple[int, int]:
    """Where the sentences that speak of the topic start and end. Each is embedded on its own."""
    parts, spans, end = sentences(text), [], 0
    for part in parts:
        start = text.index(part, end)
        spans.append((start, end := start + len(part)))
    wanted = set(map(terms.word_term, terms.keywords(topic)))
    held = np.array([len(wanted.intersection(map(terms.word_term, terms.keywords(part)))) for part in parts])
    likely = np.argsort(-held, kind="stable")[:_COMPARED]
    score = np.full(len(parts) + 1, -1.0)  # the last entry stands beyond either end
    score[likely] = embed([parts[i] for i in likely]) @ vector + _FOR_WORDS * held[likely] / (
        len(wanted) or 1
    )
    best = int(score[:-1].argmax())
    near = [i for i in (best - 1, best + 1) if score[i] >= _AS_GOOD * abs(score[best])]
    return spans[min([best, *near])][0], spans[max([best, *near])][1]
