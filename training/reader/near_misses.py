"""The field's best memories for a question, as the reader gets them. Labels are added only afterwards."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.datasets import History, Question
from benchmarks.harness import scratch_memory
from fieldmem_core import Space
from fieldmem_core.models.reranker import Reranker
from fieldmem_core.recall import shortlist
from fieldmem_core.recall.rankers import field
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages.cross_encoder import reader_passage
from fieldmem_core.values.arrays import Floats, Mask
from training.examples import candidates_for


class Ranking(NamedTuple):
    question: str
    passages: list[str]
    shares: Floats
    is_evidence: Mask


def of(histories: Iterable[History]) -> Iterator[Ranking]:
    with scratch_memory() as memory:
        for history in histories:
            space = memory.space(history.name)
            space.add_many(history.items)
            yield from (_ranking(space, question) for question in history.questions)
            space.erase()


def _ranking(space: Space, question: Question) -> Ranking:
    request = Request(question.text, shortlist.LEADERS, "field", question.now)
    with candidates_for(space, question.text, question.now) as found:
        ranked = field.rank(found, request.k)
        listed = shortlist.copy(found, None, request, ranked, shortlist.FeedbackLinks(), Reranker("builtin"))
    memories = [listed.memories[place.slot] for place in ranked]
    return Ranking(
        listed.question.text,
        [reader_passage(memory, listed) for memory in memories],
        np.array([place.share for place in ranked]),
        np.array([memory.row.id in question.evidence for memory in memories]),
    )
