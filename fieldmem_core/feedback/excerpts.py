"""Whether a memory is too long or too short to be useful as it is, and which part of a long one to show.

The record itself is never changed: a repair only says what to show of it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from fieldmem_core.text import terms
from fieldmem_core.text.chunks import sentences
from fieldmem_core.values.arrays import Floats

_MAX_UNSPLIT_CHARACTERS = 200  # a memory no longer than this is not split
_MAX_BARE_KEYWORDS = 6  # a memory with more stands on its own
_MAX_EMBEDDED_SENTENCES = 48  # those with most of the topic's words are taken
_KEYWORD_BONUS = 0.5  # what holding all of the topic's words adds to a sentence's cosine
_NEIGHBOUR_SHARE = 0.85  # of the best sentence's score, that its neighbour needs to come along
_NO_SCORE = -1.0  # the lowest cosine


def is_coarse(text: str) -> bool:
    """Whether the memory is long enough to be split into passages."""
    return len(text) > _MAX_UNSPLIT_CHARACTERS and len(sentences(text)) > 1


def is_bare(text: str) -> bool:
    """Whether the memory says too little to be understood without the turn before it."""
    return len(terms.keywords(text)) <= _MAX_BARE_KEYWORDS


def passage(
    text: str, topic: str, vector: Floats, embed: Callable[[Sequence[str]], Floats]
) -> tuple[int, int]:
    """Where the passage on the topic starts and ends: the best sentence, and neighbours nearly as good.

    Args:
        text: The memory.
        topic: What is wanted of it.
        vector: The topic's embedding.
        embed: Embeds sentences, each on its own.
    """
    parts = sentences(text)
    scores = _sentence_scores(parts, topic, vector, embed)
    best = int(scores.argmax())
    threshold = _NEIGHBOUR_SHARE * abs(scores[best])
    first = best
    if best > 0 and scores[best - 1] >= threshold:
        first = best - 1
    last = best
    if best + 1 < len(parts) and scores[best + 1] >= threshold:
        last = best + 1
    starts = _offsets(parts, text)
    return starts[first], starts[last] + len(parts[last])


def _sentence_scores(
    parts: Sequence[str], topic: str, vector: Floats, embed: Callable[[Sequence[str]], Floats]
) -> Floats:
    """Each sentence's cosine with the topic, plus a bonus for the topic's words that it holds."""
    wanted = _keyword_terms(topic)
    words_held = np.array([len(wanted & _keyword_terms(part)) for part in parts])
    likely = np.argsort(-words_held, kind="stable")[:_MAX_EMBEDDED_SENTENCES]
    cosines = embed([parts[index] for index in likely]) @ vector
    scores = np.full(len(parts), _NO_SCORE)
    scores[likely] = cosines + _KEYWORD_BONUS * words_held[likely] / max(len(wanted), 1)
    return scores


def _keyword_terms(text: str) -> set[int]:
    return {terms.word_term(word) for word in terms.keywords(text)}


def _offsets(parts: Sequence[str], text: str) -> list[int]:
    """Where each of its sentences starts in the text."""
    starts = []
    end = 0
    for part in parts:
        start = text.index(part, end)
        starts.append(start)
        end = start + len(part)
    return starts
