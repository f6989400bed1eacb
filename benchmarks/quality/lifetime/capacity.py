"""What a capped space keeps, against keeping the newest, at random, or by salience alone."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2

from benchmarks.datasets import FITTED_CONVERSATIONS, History, Question, locomo
from benchmarks.harness import CachedEmbedder, percent, print_table, recalled, scratch_memory
from fieldmem_core import FieldMemory
from fieldmem_core.retention.importance import salience

SHARES = {"half": 2, "quarter": 4}
_TOPICS, _HOT = 8, 2


def unseen_questions(data: Path) -> None:
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for history in islice(locomo(data / "locomo"), FITTED_CONVERSATIONS, None):
        for share, divisor in SHARES.items():
            for way, found in _ways(history, len(history.items) // divisor, [], history.questions).items():
                results[way][share] += found
    _report("unseen questions", results)


def topics_in_use(data: Path) -> None:
    """Half of the questions on two topics keep being asked, and their hits used. The rest are the test."""
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for history in islice(locomo(data / "locomo"), FITTED_CONVERSATIONS, None):
        # Without the speakers' names, or the clusters would be people and not topics.
        names = "|".join(sorted({item["speaker"] for item in history.items}))
        vectors = CachedEmbedder()([re.sub(rf"({names})('s|')?\s*", "", q.text) for q in history.questions])
        topic = kmeans2(vectors.astype(float), _TOPICS, minit="++", seed=0)[1]
        for first in range(0, _TOPICS, _HOT):
            hot = [q for q, t in zip(history.questions, topic, strict=True) if first <= t < first + _HOT]
            random.Random(0).shuffle(hot)
            ways = _ways(history, len(history.items) // 4, hot[::2], hot[1::2], controls=["salience alone"])
            for way, found in ways.items():
                results[way]["quarter"] += found
    _report("unseen questions on topics in use", results)


def _ways(
    history: History,
    capacity: int,
    used: Sequence[Question],
    tested: Sequence[Question],
    controls: Sequence[str] = ("salience alone", "newest", "random", "everything"),
) -> dict[str, list[float]]:
    clock, items = [history.items[0]["at"]], history.items
    with scratch_memory(clock=lambda: clock[0]) as memory:
        # The cap is in force all along, so what is archived early cannot come back.
        space = memory.space("field", capacity=capacity)
        said: set[str] = set()
        for _, sitting in groupby(items, key=lambda item: item["thread"]):
            batch = list(sitting)
            clock[0] = batch[0]["at"]
            space.add_many(batch)
            said |= {item["id"] for item in batch}
            for question in (q for q in used if q.evidence & said):  # people ask of what they have told
                space.reinforce(hit for hit in space.recall(question.text, 5) if hit.confidence >= 0.1)
        results = {"the field": recalled(space, tested)}
        places = {
            "salience alone": np.sort(np.argsort(-_salience(memory, history))[:capacity]),
            "newest": range(len(items) - capacity, len(items)),
            "random": sorted(random.Random(0).sample(range(len(items)), capacity)),
            "everything": range(len(items)),
        }
        for way in controls:
            control, kept = memory.space(way), set(places[way])
            # Archived, as the field's are, so that the turns that stay keep their places in the conversation.
            control.add_many([item if i in kept else item | {"ttl": 1e-3} for i, item in enumerate(items)])
            results[way] = recalled(control, [_a_second_later(question) for question in tested])
    return results


def _a_second_later(question: Question) -> Question:
    return replace(question, now=question.now + timedelta(seconds=1))


def _salience(memory: FieldMemory, history: History) -> np.ndarray:
    memory.space("whole").add_many(history.items)
    with memory.space("whole")._handle.view() as view:
        return salience(view.index)[np.argsort(view.index["key"])]


def _report(title: str, results: dict[str, dict[str, list[float]]]) -> None:
    first = next(iter(results.values()))
    header = [f"recall@10, {title}", *(f"{share} ({len(found)})" for share, found in first.items())]
    print_table(header, [[way, *map(percent, by_share.values())] for way, by_share in results.items()])
