"""Benchmark questions as the ranking sees them. Labels are laid beside them only afterwards."""

import random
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
from fieldmem_core.recall import candidates, confidence
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.rankers.field import pose
from fieldmem_core.recall.request import Request
from fieldmem_core.retention.importance import OF_PLACE, OF_TEXT, Place, Text
from training import everyday
from training.field_fit import Example

FOLDS = 5
NEVER_FITTED, NEVER_REPORTED = -1, -2


@dataclass(frozen=True)
class Asking:
    """A question put to a space that may or may not know the answer."""

    group: str
    fold: int
    answerable: bool
    features: Any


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
    askings: list[Asking] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)


def collect(data: Path) -> Collected:
    found, chance = Collected(), random.Random(0)
    sets = {name: list(load(data / name)) for name, load in LOADERS.items()}
    sets["hotpotqa"] += hotpotqa(data / "hotpotqa", pool=1)
    with scratch_memory() as memory:
        for name, histories in sets.items():
            for number, history in enumerate(histories):
                fold, space = _fold(name, number), memory.space(history.name)
                space.add_many(history.items)
                for question in history.questions:
                    found.examples.append(_example(space, name, fold, question))
                    found.askings.append(_asking(space, question.text, question.now, name, fold, True))
                now, group = history.questions[0].now, f"{name}, wrong history"
                if name != "hotpotqa":  # there every pool is about the world at large
                    found.asked.append(asked_about(space, name, fold, history))
                    wrong = _strangers(name, number, sets)
                    wanted = 3 if name == "longmemeval" else 100
                    for question in chance.sample(wrong, min(wanted, len(wrong))):
                        found.askings.append(_asking(space, question.text, now, group, fold, False))
                    found.askings += _small_talk(
                        space, now, number, 3 if name == "longmemeval" else 12, chance
                    )
                space.erase()
        found.askings += _everyday(memory.space("everyday"), chance)
    return found


def _fold(name: str, number: int) -> int:
    """REALTALK's chats share their people, so they share a fold. HotpotQA has a pool of its own to fit on."""
    return {"realtalk": 0, "hotpotqa": (NEVER_FITTED, NEVER_REPORTED)[number > 0]}.get(name, number % FOLDS)


def _strangers(name: str, number: int, sets: dict[str, list[History]]) -> list[Question]:
    """Questions about other people, from the same fold where the set allows it."""
    if name == "longmemeval":
        others = [h for i, h in enumerate(sets[name]) if i != number and i % FOLDS == number % FOLDS]
    else:
        others = [h for h in sets["locomo"] if h is not sets[name][number]]
    return [question for history in others for question in history.questions]


def _small_talk(space: Space, now: datetime, number: int, count: int, chance: random.Random) -> list[Asking]:
    fold = number % FOLDS
    lines = chance.choices(everyday.SMALL_TALK[fold::FOLDS], k=count)
    return [_asking(space, line, now, "small talk", fold, False) for line in lines]


def _everyday(space: Space, chance: random.Random) -> Iterator[Asking]:
    """A new user's space: from one fact to a few dozen."""
    facts, now = list(everyday.FACTS), space.now()
    for number, size in enumerate([1, 2, 3, 5, 8, 12, 20] * 5):
        held = chance.sample(facts, size)
        space.add_many([{"text": fact, "role": "user", "thread": fact} for fact in held])
        for fact in [*held[:6], *chance.sample([fact for fact in facts if fact not in held], 3)]:
            group = "everyday facts" if fact in held else "everyday, not told"
            yield _asking(space, everyday.FACTS[fact], now, group, facts.index(fact) % FOLDS, fact in held)
        yield from _small_talk(space, now, number, 3, chance)
        space.erase()


@contextmanager
def candidates_for(space: Space, text: str, now: datetime) -> Iterator[Candidates]:
    with candidates.find(space._handle, Request(text, 10, "field", now), [], space.name) as found:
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


def _asking(space: Space, text: str, now: datetime, group: str, fold: int, answerable: bool) -> Asking:
    with candidates_for(space, text, now) as found:
        return Asking(group, fold, answerable, confidence.ANSWERABLE.measure(confidence.Evidence(found)))
