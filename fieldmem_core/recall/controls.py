"""The rankings that the field is measured against. They see the same vectors, terms and filters."""

import numpy as np

from fieldmem_core.arrays import Floats
from fieldmem_core.index.postings import K1, B, idf
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.scores import standardised, top


def vector(match: Match, k: int) -> list[Ranked]:
    """Cosine alone."""
    if match.meaning is None:
        return _ranked(match.keywords, match, k)
    # A memory that has no vector yet is found by its words, as the least of what matches.
    scores = np.where(match.meaning.known | (match.keywords > 0), match.meaning.cosine, -1)
    return _ranked(scores, match, k)


def hybrid(match: Match, k: int) -> list[Ranked]:
    """The mean of the z-scores of cosine and of rank-bm25. No diffusion."""
    scores = standardised(rank_bm25(match), match.visible)
    if match.meaning:
        scores = scores + (match.meaning.cosine - match.meaning.mean) / max(match.meaning.spread, 1e-6)
    return _ranked(scores / 2, match, k)


def rank_bm25(match: Match) -> Floats:
    from rank_bm25 import BM25Okapi

    slots = np.flatnonzero(match.visible)
    corpus = [np.repeat(*match.index.postings.terms_of(slot)).tolist() for slot in slots.tolist()]
    scores = np.zeros(len(match.visible))
    if match.keywords.any():
        model = BM25Okapi(corpus, k1=K1, b=B)
        # Its own idf is zero or negative for a term in half of the corpus, which misranks small spaces.
        holders = {term: sum(term in counts for counts in model.doc_freqs) for term in match.terms}
        model.idf = {term: idf(count, len(corpus)) for term, count in holders.items()}
        scores[slots] = model.get_scores(match.terms)
    return scores


def _ranked(scores: Floats, match: Match, k: int) -> list[Ranked]:
    return [Ranked(slot, float(scores[slot])) for slot in top(scores, match.allowed, k).tolist()]
