"""Whether a question is one that got feedback before, in whatever words."""

from typing import NamedTuple

import numpy as np

from fieldmem_core.index.repairs import IndexedRepair, QuestionKey
from fieldmem_core.models.weights import Features
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, logistic

SAME = 0.5
"""From this chance on, two questions count as one."""

_NEAREST = 24  # repairs that are compared
_LEAST_CHANCE = 0.003
_CONTRAST = 0.02  # the most chance that is left where a few words are swapped
_MOST_SWAPPED_WORDS = 2
_QUESTION_WORDS = ("when", "where", "who", "why", "how")


class LikeRepair(NamedTuple):
    repair: IndexedRepair
    chance: float
    """That its question is the one now asked."""


class Pairs(NamedTuple):
    """The question, and the repairs that are nearest to it in meaning."""

    asked: QuestionKey
    repairs: list[IndexedRepair]
    cosines: Floats
    understood: bool


LIKENESS = Features[Pairs]("likeness", with_constant=True)


@LIKENESS
def cosine(pairs: Pairs) -> Floats:
    """How near the two are in meaning.

    In a language that the embedder lacks, at most their share of words.
    """
    if pairs.understood:
        return pairs.cosines
    words = pairs.asked.words
    others = [repair.question.words for repair in pairs.repairs]
    return np.minimum(pairs.cosines, [len(words & other) / (len(words | other) or 1) for other in others])


@LIKENESS
def behind(pairs: Pairs) -> Floats:
    """How much nearer the nearest repair is."""
    gaps: Floats = pairs.cosines.max() - pairs.cosines
    return gaps


@LIKENESS
def names_apart(pairs: Pairs) -> list[bool]:
    """One has a name or a number that the other lacks, even in lower case."""

    def lacks_name(one: QuestionKey, other: QuestionKey) -> bool:
        return bool(other.names - one.words - one.names)

    asked = pairs.asked
    return [lacks_name(asked, each.question) or lacks_name(each.question, asked) for each in pairs.repairs]


def question_key(candidates: Candidates) -> QuestionKey:
    question = candidates.question
    words = terms.words(question.text)
    speakers = [candidates.index.codes["speaker"].names[code] or "" for code in question.speakers]
    names = [word for name in (*speakers, *question.names) for word in terms.words(name)]
    numbers = [word for word in words if not word.isalpha()]
    return QuestionKey(
        digest=terms.term(" ".join(words) or question.text, terms.WORD),
        words=frozenset(question.words),
        names=frozenset(map(terms.word_term, (*names, *numbers))),
        question_word=next((word for word in words if word in _QUESTION_WORDS), ""),
    )


def nearest_pairs(candidates: Candidates, asked: QuestionKey) -> Pairs:
    dense = candidates.dense
    assert dense is not None
    index = candidates.index.repairs
    cosines = (index.cosines(dense.query) - dense.floor) / (1 - dense.floor)
    nearest = np.argsort(cosines, kind="stable")[-_NEAREST:]
    return Pairs(asked, [index.in_force[place] for place in nearest], cosines[nearest], candidates.understood)


def like_repairs(candidates: Candidates) -> list[LikeRepair]:
    """Oldest first."""
    in_force = candidates.index.repairs.in_force
    if not in_force:
        return []
    asked = question_key(candidates)
    like = {each.repair.key: each for each in _like_in_meaning(candidates, asked)}
    like |= {
        repair.key: LikeRepair(repair, 1.0) for repair in in_force if repair.question.digest == asked.digest
    }
    return [like[key] for key in sorted(like)]


def _like_in_meaning(candidates: Candidates, asked: QuestionKey) -> list[LikeRepair]:
    if candidates.dense is None:
        return []
    pairs = nearest_pairs(candidates, asked)
    chances = logistic(LIKENESS.weights @ LIKENESS.measure(pairs, len(pairs.repairs))).tolist()
    question_terms = np.array(list(candidates.question.words), np.int64)
    words_in_space = set(question_terms[candidates.keywords.found.term].tolist())
    like = []
    for repair, chance in zip(pairs.repairs, chances, strict=True):
        if _contrasts(asked, repair.question, words_in_space):
            chance = min(chance, _CONTRAST)
        if chance > _LEAST_CHANCE:
            like.append(LikeRepair(repair, chance))
    return like


def _contrasts(new: QuestionKey, old: QuestionKey, words_in_space: set[int]) -> bool:
    """Whether two questions that are near in meaning ask for different things."""
    added = new.words - old.words
    dropped = old.words - new.words
    if not added and not dropped:  # "when is X" against "where is X"
        both_have_one = bool(new.question_word and old.question_word)
        return both_have_one and new.question_word != old.question_word
    is_small_swap = 0 < len(dropped) <= _MOST_SWAPPED_WORDS and len(added) <= _MOST_SWAPPED_WORDS
    return is_small_swap and bool(added & words_in_space)  # "my brother" against "my sister"
