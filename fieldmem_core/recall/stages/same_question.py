"""Whether a question is one that got feedback before, in whatever words."""

import numpy as np

from fieldmem_core.index.repairs import IndexedRepair, QuestionKey
from fieldmem_core.models.weights import weights
from fieldmem_core.recall.match import Match
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, logistic

CLUES = ("constant", "cosine", "behind", "names_apart")

_NEAREST = 24
_LEAST = 0.003
_CONTRAST, _SWAPPED = 0.02, 2  # the most chance that is left where no more than so many words are swapped
_ASKING = ("when", "where", "who", "why", "how")


def wording(match: Match) -> QuestionKey:
    question = match.question
    speakers = (match.index.codes["speaker"].names[code] or "" for code in question.speakers)
    words = terms.words(question.text)
    named = [word for name in (*speakers, *question.names) for word in terms.words(name)]
    names = frozenset(map(terms.word_term, (*named, *(word for word in words if not word.isalpha()))))
    mark = terms.term(" ".join(words) or question.text, terms.WORD)
    return QuestionKey(mark, frozenset(question.words), names, next((w for w in words if w in _ASKING), ""))


def like_repairs(match: Match) -> list[tuple[IndexedRepair, float]]:
    """Oldest first, each with the chance that its question is this one."""
    if not match.index.repairs.held:
        return []
    asked = wording(match)
    near, table = clues(match, asked)
    chances = logistic(table @ weights("likeness", CLUES)).tolist()
    like = {each.key: (each, chance) for each, chance in zip(near, chances, strict=True) if chance > _LEAST}
    heard = set(np.array(list(match.question.words), np.int64)[match.keywords.found.term].tolist())
    for key, (each, chance) in like.items():
        like[key] = each, min(chance, _CONTRAST) if _contrasts(asked, each.wording, heard) else chance
    like |= {each.key: (each, 1.0) for each in match.index.repairs.held if each.wording.mark == asked.mark}
    return [like[key] for key in sorted(like)]


def _contrasts(asked: QuestionKey, other: QuestionKey, heard: set[int]) -> bool:
    """Where my brother lives is not where my sister does, if the space has heard of a brother."""
    mine, theirs = asked.words - other.words, other.words - asked.words
    if not mine and not theirs:
        return bool(asked.asking and other.asking and asked.asking != other.asking)
    return 0 < len(theirs) <= _SWAPPED >= len(mine) and not mine.isdisjoint(heard)


def clues(match: Match, asked: QuestionKey) -> tuple[list[IndexedRepair], Floats]:
    """The repairs that are nearest in meaning, and a row of clues for each."""
    index, meaning = match.index.repairs, match.meaning
    if meaning is None:
        return [], np.zeros((0, len(CLUES)))
    cosines = (index.cosines(meaning.query) - meaning.floor) / (1 - meaning.floor)
    nearest = np.argsort(cosines, kind="stable")[-_NEAREST:].tolist()
    rows = []
    for place in nearest:
        other = index.held[place].wording
        common = asked.words & other.words
        shared = len(common) / (len(asked.words | other.words) or 1)
        # A name that only one of them capitalises is still in both.
        apart = (asked.names - other.words - other.names) | (other.names - asked.words - asked.names)
        values = {
            "constant": 1,
            # To an embedder that does not know the language, all of it looks alike.
            "cosine": cosines[place] if match.understood else min(cosines[place], shared),
            "behind": cosines[nearest[-1]] - cosines[place],
            "names_apart": bool(apart),
        }
        rows.append([values[name] for name in CLUES])
    return [index.held[place] for place in nearest], np.array(rows, float)
