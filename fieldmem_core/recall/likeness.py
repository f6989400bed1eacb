"""Whether a question is one that got feedback before, in whatever words."""

import numpy as np

from fieldmem_core.arrays import Floats, logistic
from fieldmem_core.index.repair_index import Held, Wording
from fieldmem_core.recall.match import Match
from fieldmem_core.text import terms
from fieldmem_core.weights import weights

CLUES = ("constant", "cosine", "behind", "names_apart")

_NEAREST = 24
_LEAST = 0.003


def wording(match: Match) -> Wording:
    question = match.question
    speakers = (match.index.codes["speaker"].names[code] or "" for code in question.speakers)
    words = terms.words(question.text)
    named = [word for name in (*speakers, *question.names) for word in terms.words(name)]
    names = frozenset(map(terms.word_term, (*named, *(word for word in words if not word.isalpha()))))
    mark = terms.term(" ".join(words) or question.text, terms.WORD)
    return Wording(mark, frozenset(question.words), names)


def like_repairs(match: Match) -> list[tuple[Held, float]]:
    """Oldest first, each with the chance that its question is this one."""
    if not match.index.repairs.held:
        return []
    asked = wording(match)
    near, table = clues(match, asked)
    chances = logistic(table @ weights("likeness", CLUES)).tolist()
    like = {each.key: (each, chance) for each, chance in zip(near, chances, strict=True) if chance > _LEAST}
    like |= {each.key: (each, 1.0) for each in match.index.repairs.held if each.wording.mark == asked.mark}
    return [like[key] for key in sorted(like)]


def clues(match: Match, asked: Wording) -> tuple[list[Held], Floats]:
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
