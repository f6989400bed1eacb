"""The rankings that the field is measured against. They see the same vectors, terms and filters."""

from collections import defaultdict

import numpy as np

from fieldmem_core.index.postings import K1, B
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.scores import standardised, top
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.values.arrays import Floats, Mask


def vector(candidates: Candidates, k: int) -> list[Ranked]:
    """Cosine alone."""
    scores = candidates.keywords.bm25
    if candidates.dense:
        # A memory that has no vector yet is found by its words, as the least of what matches.
        scores = np.where(candidates.dense.known | (scores > 0), candidates.dense.cosine, -1)
    return by_score(candidates, scores, candidates.allowed, k)


def hybrid(candidates: Candidates, k: int) -> list[Ranked]:
    """The mean of the z-scores of cosine and of rank-bm25. No diffusion."""
    scores = standardised(_rank_bm25(candidates), candidates.visible)
    if candidates.dense:
        scores = scores + standardised(candidates.dense.cosine, candidates.visible)
    return by_score(candidates, scores / 2, candidates.allowed, k)


def by_score(candidates: Candidates, scores: Floats, among: Mask, k: int) -> list[Ranked]:
    """The best k. Their shares are a softmax over the standardised scores."""
    best = top(scores, among, k, candidates.index["key"])
    z = standardised(scores, among)
    belief = np.exp(np.minimum(z - z[best[0]], 0))
    shares = belief[best] / belief[among].sum()
    return list(map(Ranked, best.tolist(), scores[best].tolist(), shares.tolist()))


def _rank_bm25(candidates: Candidates) -> Floats:
    from rank_bm25 import BM25Okapi

    found, idf, _ = candidates.keywords
    lengths = candidates.index.postings.lengths.values
    scores = np.zeros(len(candidates.visible))
    # It is given only the question's words, as no others score: a whole large space would take many seconds.
    corpus: dict[int, list[int]] = defaultdict(list)
    for slot, term, times in zip(found.slot.tolist(), found.term.tolist(), found.times.tolist(), strict=True):
        corpus[slot] += [term] * times
    if corpus:
        slots = list(corpus)
        model = BM25Okapi(corpus.values(), k1=K1, b=B)
        model.doc_len = lengths[slots]
        model.avgdl = float(lengths[candidates.visible].mean()) or 1.0
        # Its own idf is zero or negative for a term in half of the corpus, which misranks small spaces.
        model.idf = dict(enumerate(idf))
        scores[slots] = model.get_scores(list(model.idf))
    return scores
