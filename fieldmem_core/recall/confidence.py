"""Whether a space knows anything about a question, and how likely each hit is to bear on it."""

import numpy as np

from fieldmem_core.models.weights import Features, weights
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, logistic

HIT_FEATURES = ("constant", "log_share")
"""A hit's chance to be the evidence is logistic in the logarithm of its share of the ranking."""

_USUAL_SMALL_TALK = 0.3  # any question is about this near to some greeting


class Evidence:
    """What the features of `answerable` are worked out from."""

    def __init__(self, candidates: Candidates) -> None:
        assert candidates.dense is not None
        self.candidates = candidates
        self.dense = candidates.dense
        self.anchors = candidates.view.store.embedder.anchors()
        self.small_talk = max(0, self.anchors.likeness_to_small_talk(self.dense.query) - _USUAL_SMALL_TALK)
        found, idf, _ = candidates.keywords
        self.rarest = np.log(len(candidates.index.slots) + 1)
        """The idf of a word that one memory holds, or none."""
        worth = np.minimum(idf, self.rarest)
        allowed = candidates.allowed[found.slot]
        self.most_held = np.bincount(found.slot[allowed], worth[found.term[allowed]], 1).max()
        """The worth of the question's words in the memory that has most of them."""
        self.covered = self.most_held / (worth.sum() or 1)


ANSWERABLE = Features[Evidence]("answerable", with_constant=True)


@ANSWERABLE
def nearest(evidence: Evidence) -> float:
    """The cosine of the memory that is nearest in meaning."""
    allowed = evidence.candidates.allowed
    cosines = evidence.dense.cosine if allowed.all() else evidence.dense.cosine[allowed]
    return evidence.anchors.rescaled(float(cosines.max()))


@ANSWERABLE
def size(evidence: Evidence) -> float:
    """The logarithm of the number of memories: among many, one is near by chance."""
    return float(np.log10(min(int(np.count_nonzero(evidence.candidates.allowed)), 1000)))


@ANSWERABLE
def covered(evidence: Evidence) -> float:
    """The largest share of the question's words, by rarity, that one memory holds."""
    return float(evidence.covered)


@ANSWERABLE
def well_covered(evidence: Evidence) -> float:
    """How far that share exceeds a half, unless the question is small talk."""
    return 0 if evidence.small_talk else max(0, float(evidence.covered) - 0.5)


@ANSWERABLE
def rare_words(evidence: Evidence) -> float:
    """How many very rare words that memory's match amounts to, up to two."""
    return min(float(evidence.most_held / evidence.rarest), 2)


@ANSWERABLE
def speaker_named(evidence: Evidence) -> bool:
    """The question names someone who speaks in the space."""
    return bool(evidence.candidates.question.speakers)


@ANSWERABLE
def stranger(evidence: Evidence) -> bool:
    """The space's speakers have names, and the question names only someone whom it has never heard of."""
    question = evidence.candidates.question
    if question.speakers or not question.names:
        return False
    found, idf, _ = evidence.candidates.keywords
    holders = np.bincount(found.term, minlength=len(idf)).tolist()
    unheard = {term for term, count in zip(question.words, holders, strict=True) if not count}
    names_a_stranger = any(unheard.issuperset(map(terms.word_term, name.split())) for name in question.names)
    return names_a_stranger and evidence.candidates.index.count_names() > 1


@ANSWERABLE
def small_talk(evidence: Evidence) -> float:
    """How near the question is to a greeting or a thanks."""
    return evidence.small_talk


@ANSWERABLE
def few_words(evidence: Evidence) -> float:
    """1 for a question without keywords, and less for each that it has."""
    return 1 / (1 + len(evidence.candidates.question.words))


def answerable(candidates: Candidates) -> float:
    """The chance that the space holds something that bears on the question."""
    if candidates.dense is None or not candidates.understood:
        return 0.5 if candidates.keywords.bm25[candidates.allowed].any() else 0.0  # only words can tell
    return float(logistic(ANSWERABLE.weights @ ANSWERABLE.measure(Evidence(candidates))))


def of_hits(shares: Floats, answerable: float) -> Floats:
    intercept, slope = weights("hit", HIT_FEATURES)
    return answerable * logistic(intercept + slope * np.log(shares + 1e-12))
