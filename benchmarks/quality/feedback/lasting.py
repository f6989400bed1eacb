"""Feedback on half of the questions, a restart, and then their rephrasings and the other half."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.datasets import History, Question, reported_for_feedback, split_for_feedback
from benchmarks.harness import CachedEmbedder, percent, print_table, share_found
from fieldmem_core import FieldMemory, Space

_NEAR = 0.85  # the cosine from which the second cache answers


def run(data: Path) -> None:
    rows = []
    for name, histories in reported_for_feedback(data).items():
        scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for history in histories:
            for way, column, found in _measure(history):
                scores[way][column].append(found)
        rows += [[name, way, *map(percent, by.values())] for way, by in scores.items()]
        print(name, {column: len(found) for column, found in scores["Feedback"].items()})
    print_table(["", "", "Rephrased, recall@10", "Other half, recall@10", "Other half, recall@1"], rows)


def _measure(history: History) -> Iterator[tuple[str, str, float]]:
    taught, others = split_for_feedback(history)
    asked = [*taught, *((question, question.text) for question in others)]
    embed = CachedEmbedder()

    def scored(way: str, shown: Sequence[list[str]]) -> Iterator[tuple[str, str, float]]:
        for number, ((question, _), ids) in enumerate(zip(asked, shown, strict=True)):
            for k in (10,) if number < len(taught) else (10, 1):
                yield way, f"{number < len(taught)} {k}", share_found(question.evidence, ids[:k])

    with tempfile.TemporaryDirectory() as folder:
        with FieldMemory(folder, embedder=embed) as memory:
            memory.space("a").add_many(history.items)
            plain = _recalled(memory.space("a"), asked)
        yield from scored("No feedback", plain)
        cosines = embed([text for _, text in asked]) @ embed([q.text for q, _ in taught]).T
        for way, least in (("A cache by exact question", 0.9999), ("A cache by nearest question", _NEAR)):
            cached = [
                sorted(taught[row.argmax()][0].evidence) if row.max() >= least else [] for row in cosines
            ]
            yield from scored(way, [list(dict.fromkeys(a + b)) for a, b in zip(cached, plain, strict=True)])
        for way, wrong in (("Feedback", 0.0), ("Feedback, one in five wrong", 0.2)):
            with FieldMemory(folder, embedder=embed) as memory:
                _teach(memory.space("a"), [question for question, _ in taught], wrong)
            with FieldMemory(folder, embedder=embed) as memory:
                yield from scored(way, _recalled(memory.space("a"), asked))
                for repair in memory.space("a").repairs(None):
                    memory.space("a").undo(repair.id)


def _teach(space: Space, questions: Sequence[Question], wrong: float) -> None:
    """Right feedback names the evidence, and a first hit that is none. Wrong feedback has it backwards."""
    chance = random.Random(0)
    for question in questions:
        hits = [hit.id for hit in space.recall(question.text, 20, now=question.now)]
        stray = [id for id in hits if id not in question.evidence]
        if chance.random() < wrong:
            space.feedback(question.text, chance.sample(stray, 2), question.evidence, now=question.now)
        else:
            space.feedback(question.text, question.evidence, np.intersect1d(stray, hits[:1]).tolist())


def _recalled(space: Space, asked: Sequence[tuple[Question, str]]) -> list[list[str]]:
    return [[hit.id for hit in space.recall(text, 10, now=question.now)] for question, text in asked]
