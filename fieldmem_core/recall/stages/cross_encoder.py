"""Blend a cross-encoder's opinion into the best of a ranking."""

import numpy as np

from fieldmem_core.recall.explain import excerpt
from fieldmem_core.recall.query.question import Question
from fieldmem_core.recall.shortlist import LEADERS, Listed, Ranked, Shortlist

_BLEND = 0.35  # the weight of its logit, beside the logarithm of a share
_LEAD_IN = 160  # characters of the turn before, without which a reply may mean nothing


def rerank(shortlist: Shortlist, ranked: list[Ranked]) -> list[Ranked]:
    if shortlist.reranker is None:
        return ranked
    head = ranked[:LEADERS]
    passages = [_passage(shortlist.memories[place.slot], shortlist.question) for place in head]
    logits = shortlist.reranker.logits(shortlist.question.text, passages)
    old = np.array([place.share for place in head]) + 1e-12
    blended = old * np.exp(_BLEND * (logits - logits.max()))
    # The head keeps its total, and stays above the rest.
    shares = (old.min() + blended / blended.sum() * (old - old.min()).sum()).tolist()
    moved = [head[i]._replace(score=shares[i], share=shares[i]) for i in np.argsort(-blended, kind="stable")]
    return moved + [place._replace(score=place.share) for place in ranked[LEADERS:]]


def _passage(memory: Listed, question: Question) -> str:
    text = excerpt(memory, question)
    if memory.row.speaker:
        text = f"{memory.row.speaker}: {text}"
    if memory.before:
        text = f"{memory.before.text[-_LEAD_IN:]}\n{text}"
    return text
