"""Benchmark questions as the ranking sees them. Labels are laid beside them only afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import CUTOFF, LOADERS, History, Question, hotpotqa
from benchmarks.harness import scratch_memory
from fieldmem_core import Space
from fieldmem_core.recall import candidates
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.query import reading
from fieldmem_core.recall.rankers.field import pose
from fieldmem_core.recall.request import Request
from fieldmem_core.retention.importance import OF_PLACE, OF_TEXT, Place, Text
from training.field_fit import Example

FOLDS = 5
NEVER_FITTED, NEVER_REPORTED = -1, -2


@dataclass(frozen=True)
class Asked:
    """Which of a history's messages some question needs, and the features to that."""

    dataset: str
    fold: int
    needed: Any
    text_features: Any
    place_features: Any


@dataclass
class Collected:
    examples: list[Example] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)


def collect(data: Path) -> Collected:
    found = Collected()
    sets = {name: list(load(data / name)) for name, load in LOADERS.items()}
    sets["hotpotqa"] += hotpotqa(data / "hotpotqa", pool=1)
    with scratch_memory() as memory:
        for name, histories in sets.items():
            for number, history in enumerate(histories):
                fold, space = _fold(name, number), memory.space(history.name)
                space.add_many(history.items)
                for question in history.questions:
                    found.examples.append(_example(space, name, fold, question))
                if name != "hotpotqa":  # there every pool is about the world at large
                    found.asked.append(asked_about(space, name, fold, history))
                space.erase()
    return found


def _fold(name: str, number: int) -> int:
    """REALTALK's chats share their people, so they share a fold. HotpotQA has a pool of its own to fit on."""
    return {"realtalk": 0, "hotpotqa": (NEVER_FITTED, NEVER_REPORTED)[number > 0]}.get(name, number % FOLDS)


@contextmanager
def candidates_for(space: Space, text: str, now: datetime | str) -> Iterator[Candidates]:
    request, *_ = reading.searches(Request(text, 10, "field", now))
    with candidates.find(space._handle, request, [], space.name) as found:
        assert found is not None
        yield found


def _example(space: Space, dataset: str, fold: int, question: Question) -> Example:
    with candidates_for(space, question.text, question.now) as found:
        problem = pose(found, CUTOFF[dataset])
        evidence = [row.key for row in found.view.by_id(question.evidence).values()]
        worth = np.isin(found.index["key"][problem.graph.nodes], evidence) / len(evidence)
    return Example(dataset, question.category, fold, CUTOFF[dataset], problem, worth)


def asked_about(space: Space, dataset: str, fold: int, history: History) -> Asked:
    evidence = {id for question in history.questions for id in question.evidence}
    with space._handle.view() as view:
        index = view.index
        needed = np.isin(index["key"], [row.key for row in view.by_id(evidence).values()])
        of_text = OF_TEXT.measure(Text(index.traits.values, index["assistant"]), len(index))
        return Asked(dataset, fold, needed, of_text.T, OF_PLACE.measure(Place(index), len(index)).T)
