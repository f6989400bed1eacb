"""The rankings that the field is measured against. They see the same vectors, terms and filters."""

import numpy as np

from fieldmem_core.arrays import Floats, Mask
from fieldmem_core.index.postings import K1, B, idf
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.scores import standardised, top
from fieldmem_core.text.terms import KIND_BITS, WORD


def vector(match: Match, k: int) -> list[Ranked]:
    """Cosine alone."""
    if match.meaning is None:
        return ranked(match.keywords.bm25, match.allowed, k)
    # A memory that has no vector yet is found by its words, as the least of what matches.
    scores = np.where(match.meaning.known | (match.keywords.bm25 > 0), match.meaning.cosine, -1)
    return ranked(scores, match.allowed, k)


def hybrid(match: Match, k: int) -> list[Ranked]:
    """The mean of the z-scores of cosine and of rank-bm25. No diffusion."""
    scores = standardised(rank_bm25(match), match.visible)
    if match.meaning:
        scores = scores + standardised(match.meaning.cosine, match.visible)
    return ranked(scores / 2, match.allowed, k)


def rank_bm25(match: Match) -> Floats:
    from rank_bm25 import BM25Okapi

    slots = np.flatnonzero(match.visible)
    corpus = [np.repeat(*match.index.postings.terms_of(slot)).tolist() for slot in slots.tolist()]
    if not match.question.foreign:
        corpus = [[term for term in held if term & KIND_BITS == WORD] for held in corpus]
    scores = np.zeros(len(match.visible))
    if match.keywords.bm25.any():
        model = BM25Okapi(corpus, k1=K1, b=B)
        # Its own idf is zero or negative for a term in half of the corpus, which misranks small spaces.
        asked = list(match.question.words)
        holders = np.array([sum(term in counts for counts in model.doc_freqs) for term in asked])
        model.idf = dict(zip(asked, idf(holders, len(corpus)), strict=True))
        scores[slots] = model.get_scores(asked)
    return scores


def ranked(scores: Floats, allowed: Mask, k: int) -> list[Ranked]:
    best, z = top(scores, allowed, k), standardised(scores, allowed)
    belief = np.exp(np.minimum(z - z[best[0]], 0))
    shares = belief[best] / belief[allowed].sum()
    return [
        Ranked(*values) for values in zip(best.tolist(), scores[best].tolist(), shares.tolist(), strict=True)
    ]
