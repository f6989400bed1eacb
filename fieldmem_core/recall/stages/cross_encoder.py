"""Blend a cross-encoder's opinion into the best of a ranking."""

from collections.abc import Sequence

import numpy as np

from fieldmem_core.index.cache import View
from fieldmem_core.index.sittings import NONE
from fieldmem_core.models.reranker import Reranker
from fieldmem_core.recall.explain import excerpt
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.store.tables import records

DEPTH = 30
BLEND = 0.35
_LEAD_IN = 160  # characters of the turn before, without which a reply may mean nothing


def rerank(view: View, match: Match, ranked: Sequence[Ranked], reranker: Reranker) -> list[Ranked]:
    head = ranked[:DEPTH]
    logits = reranker.logits(match.question.text, passages(view, match, [each.slot for each in head]))
    old = np.array([each.share for each in head]) + 1e-12
    blended = old * np.exp(BLEND * (logits - logits.max()))
    # The head keeps its total, and stays above the rest.
    shares = old.min() + blended / blended.sum() * (old - old.min()).sum()
    moved = [
        head[i]._replace(score=float(shares[i]), share=float(shares[i]))
        for i in np.argsort(-blended, kind="stable")
    ]
    return moved + [each._replace(score=each.share) for each in ranked[DEPTH:]]


def passages(view: View, match: Match, slots: Sequence[int]) -> list[str]:
    keys, before = match.index["key"], match.index["before"]
    earlier = {
        slot: int(before[slot]) for slot in slots if before[slot] != NONE and match.visible[before[slot]]
    }
    rows = records.by_key(view.db, keys[[*slots, *earlier.values()]].tolist())
    texts = []
    for slot in slots:
        row = rows[keys[slot]]
        text = f"{row.speaker}: " * bool(row.speaker) + excerpt(row.text, match, slot)
        texts.append(f"{rows[keys[earlier[slot]]].text[-_LEAD_IN:]}\n{text}" if slot in earlier else text)
    return texts
