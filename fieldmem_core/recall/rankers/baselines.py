"""The rankings that the field is measured against. They see the same vectors, terms and filters."""

from collections import defaultdict

import numpy as np

from fieldmem_core.index.postings import K1, B
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.scores import standardised, top
from fieldmem_core.values.arrays import Floats, Mask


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

    found, weights, _ = match.keywords
    lengths, scores = match.index.postings.lengths.values, np.zeros(len(match.visible))
    # It is given only the question's words, as no others score: a whole large space would take many seconds.
    corpus: dict[int, list[int]] = defaultdict(list)
    for slot, term, times in zip(found.slot.tolist(), found.term.tolist(), found.times.tolist(), strict=True):
        corpus[slot] += [term] * times
    if corpus:
        slots, model = list(corpus), BM25Okapi(corpus.values(), k1=K1, b=B)
        model.doc_len, model.avgdl = lengths[slots], float(lengths[match.visible].mean()) or 1.0
        # Its own idf is zero or negative for a term in half of the corpus, which misranks small spaces.
        model.idf = dict(enumerate(weights))
        scores[slots] = model.get_scores(list(model.idf))
    return scores


def ranked(scores: Floats, allowed: Mask, k: int) -> list[Ranked]:
    best, z = top(scores, allowed, k), standardised(scores, allowed)
    belief = np.exp(np.minimum(z - z[best[0]], 0))
    shares = belief[best] / belief[allowed].sum()
    return [
        Ranked(*values) for values in zip(best.tolist(), scores[best].tolist(), shares.tolist(), strict=True)
    ]
