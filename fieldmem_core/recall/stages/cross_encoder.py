"""Blend a cross-encoder's opinion into the best of a ranking."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.sittings import SITTING_GAP
from fieldmem_core.recall.explain import excerpt
from fieldmem_core.recall.shortlist import LEADERS, Listed, Ranked, Shortlist
from fieldmem_core.values import checks

_LEAD_IN = 160  # characters of the turn before, without which a reply may mean nothing
_LEAD_IN_WORDS = 16
# `strftime` would write them in the process's language.
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905


class Way(NamedTuple):
    """How a model is used."""

    passage: Callable[[Listed, Shortlist], str]
    blend: float
    """The weight of its logit, beside the logarithm of a share."""
    depth: int
    sure: float
    """The first memory's share above which nothing is read."""


def reader_passage(memory: Listed, shortlist: Shortlist) -> str:
    """As the built-in reader was tuned on. The turn before comes last, so that it is what a limit cuts."""
    row = memory.row
    text = excerpt(memory, shortlist.question)
    if not memory.in_conversation:
        return text
    day = checks.to_datetime(row.at).astimezone(shortlist.zone)
    passage = f"{day.day} {_MONTHS[day.month - 1]} {day.year}, {row.speaker or row.role or 'note'}: {text}"
    if memory.before and row.at - memory.before.at <= SITTING_GAP:
        passage += f" | after: {' '.join(memory.before.text[-_LEAD_IN:].split()[-_LEAD_IN_WORDS:])}"
    return passage


def _plain_passage(memory: Listed, shortlist: Shortlist) -> str:
    text = excerpt(memory, shortlist.question)
    if memory.row.speaker:
        text = f"{memory.row.speaker}: {text}"
    if memory.before:
        text = f"{memory.before.text[-_LEAD_IN:]}\n{text}"
    return text


BUILT_IN = Way(reader_passage, blend=0.2, depth=20, sure=0.6)
_ANY_OTHER = Way(_plain_passage, blend=0.35, depth=LEADERS, sure=np.inf)


def rerank(shortlist: Shortlist, ranked: list[Ranked]) -> list[Ranked]:
    reranker = shortlist.reranker
    if reranker is None:
        return ranked
    way = BUILT_IN if reranker.is_builtin else _ANY_OTHER
    if ranked[0].share > way.sure or (reranker.is_builtin and shortlist.question.foreign):  # it reads English
        return ranked
    head = ranked[: way.depth]
    passages = [way.passage(shortlist.memories[place.slot], shortlist) for place in head]
    logits = reranker.logits(shortlist.question.text, passages)
    old = np.array([place.share for place in head]) + 1e-12
    blended = old * np.exp(way.blend * (logits - logits.max()))
    # The head keeps its total, and stays above the rest.
    shares = (old.min() + blended / blended.sum() * (old - old.min()).sum()).tolist()
    moved = [head[i]._replace(score=shares[i], share=shares[i]) for i in np.argsort(-blended, kind="stable")]
    return moved + [place._replace(score=place.share) for place in ranked[way.depth :]]
