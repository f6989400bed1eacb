"""Fit the ranking's weights for tasks and remarks, which share few words with what they need."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks import requests
from benchmarks.harness import print_table, scratch_memory
from benchmarks.requests import History, holds, plain
from fieldmem_core import Space
from fieldmem_core.recall.rankers.field import FOR_TASKS, pose
from training.examples import candidates_for
from training.field_fit import NAMES, Example, Examples
from training.shipped import replace_weights

SHARES = {"preferences": 0.35, requests.WRITTEN: 0.3, "projects": 0.1, "errands": 0.1, "cues": 0.15}

_CUTOFF = 10


def examples(space: Space, history: History) -> Iterator[Example]:
    said = {each["id"]: plain(each["text"]) for each in history.messages if each.get("role") != "assistant"}
    for request in (each for each in history.requests if each.fitted):
        evidence = request.evidence or [
            id for id, text in said.items() if any(holds(text, runs) for runs in request.needs)
        ]
        with candidates_for(space, request.text, request.now) as found:
            if evidence and found.question.task >= 0.5:
                problem = pose(found, _CUTOFF)
                keys = [row.key for row in found.view.by_id(evidence).values()]
                worth = np.isin(found.index["key"][problem.graph.nodes], keys) / len(keys)
                yield Example(history.set, request.kind, 0, _CUTOFF, problem, worth)


def fit(found: Sequence[Example]) -> dict[str, float]:
    sizes = Counter(each.dataset for each in found)
    importance = np.array([SHARES[each.dataset] / sizes[each.dataset] for each in found], np.float32)
    return {
        name: round(float(value), 2)
        for name, value in zip(NAMES, Examples(found).fit(importance), strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the folder requests")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    found: list[Example] = []
    for history in (history for name in SHARES for history in requests.load(arguments.data, name)):
        if any(request.fitted for request in history.requests):
            with scratch_memory() as memory:
                memory.space("user").add_many(history.messages)
                found += examples(memory.space("user"), history)
    weights = fit(found)
    print_table(["feature", "weight"], weights.items())
    if arguments.write:
        replace_weights({FOR_TASKS: weights})


if __name__ == "__main__":
    main()
