"""Whether a space knows anything about a question, and how likely each hit is to bear on it."""

import numpy as np

from fieldmem_core.models.calibration import Anchors
from fieldmem_core.models.weights import weights
from fieldmem_core.recall.match import Match
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, logistic

CLUES = (
    "constant", "nearest", "size", "covered", "well_covered", "rare_words",
    "speaker_named", "stranger", "small_talk", "few_words",
)  # fmt: skip
HIT_CLUES = ("constant", "log_share")


def clues(match: Match, anchors: Anchors) -> Floats:
    assert match.meaning is not None
    index, question, (found, idf, _) = match.index, match.question, match.keywords
    heard = np.bincount(found.term, minlength=len(idf)) > 0
    rarest = np.log(len(index.slots) + 1)  # the idf of a word that one memory holds, or none
    worth, mine = np.minimum(idf, rarest), match.allowed[found.slot]
    held = np.bincount(found.slot[mine], worth[found.term[mine]], 1).max()
    covered = held / (worth.sum() or 1)
    small_talk = max(0, anchors.likeness_to_small_talk(match.meaning.query) - 0.3)
    unheard = {term for term, known in zip(question.words, heard.tolist(), strict=True) if not known}
    strangers = any(unheard.issuperset(map(terms.word_term, name.split())) for name in question.names)
    named = bool(question.speakers)
    values = {
        "constant": 1,
        "nearest": anchors.rescaled(
            float(
                (match.meaning.cosine if match.allowed.all() else match.meaning.cosine[match.allowed]).max()
            )
        ),
        "size": np.log10(min(int(np.count_nonzero(match.allowed)), 1000)),
        "covered": covered,
        "well_covered": max(0, covered - 0.5) * (small_talk == 0),
        "rare_words": min(held / rarest, 2),
        "speaker_named": named,
        # Where speakers have names, a question that names only someone unknown is for another space.
        "stranger": strangers and not named and len(index.speakers_by_word) > 1,
        "small_talk": small_talk,
        "few_words": 1 / (1 + len(question.words)),
    }
    return np.array([values[name] for name in CLUES], float)


def answerable(match: Match, anchors: Anchors | None) -> float:
    """The chance that the space holds something that bears on the question."""
    if anchors is None or match.meaning is None or not match.understood:
        return 0.5 if match.keywords.bm25[match.allowed].any() else 0.0  # only words can tell
    return float(logistic(weights("answerable", CLUES) @ clues(match, anchors)))


def of_hits(shares: Floats, chance: float) -> Floats:
    constant, slope = weights("hit", HIT_CLUES)
    return chance * logistic(constant + slope * np.log(shares + 1e-12))
