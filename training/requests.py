"""Fit the chance that a request needs a statement, on the part of the requests that is set aside for that."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks import requests
from benchmarks.harness import print_table, scratch_memory
from benchmarks.requests import History, Request, holds, plain
from fieldmem_core import Space
from fieldmem_core.recall.statements import held, rank
from fieldmem_core.recall.statements.current import Current
from training import sentences
from training.examples import candidates_for
from training.shipped import replace_weights

# How much each set counts. Every request of `rules` needs all instructions, which is the profile's work.
_SETS = {"preferences": 1.0, "projects": 0.3, "cues": 0.4, requests.WRITTEN: 1.0}
_RIDGE = 0.002
_NEEDLESS = 12  # requests that need nothing, for each written history


class Example(NamedTuple):
    features: Any
    """A row for each statement of the space."""
    needed: Any


def examples(space: Space, history: History) -> Iterator[Example]:
    asked = [request for request in history.requests if request.fitted]
    if asked and history.set == requests.WRITTEN:
        needless = [
            each.sentence.text
            for each in sentences.requests()
            if not each.needs and sentences.is_held_out(each.sentence)
        ]
        asked += [
            asked[0]._replace(text=text, needs=[])
            for text in random.Random(history.name).sample(needless, _NEEDLESS)
        ]
    for request in asked:
        yield from _example(space, request)


def _example(space: Space, request: Request) -> Iterator[Example]:
    with candidates_for(space, request.text, request.now) as found:
        current = Current(found.index, found.visible)
        matches = rank.matches(found, current, found.allowed, found.view.store.statement_queue.loaded_head)
        if matches is None:
            return
        features = rank.NEEDED.measure(matches, len(matches.positions)).T
        statements = held.load(found.view, current, matches.positions.tolist()).values()
    if request.needs:
        needed = [any(holds(plain(each.shown), runs) for runs in request.needs) for each in statements]
    else:
        needed = [each.statement.source in request.evidence for each in statements]
    yield Example(features, np.array(needed))


def fit(by_set: dict[str, list[Example]]) -> dict[str, float]:
    """A softmax over a request's statements and "none", against an equal share for each that is needed."""

    def loss(values: Any) -> tuple[float, Any]:
        total = _RIDGE * values @ values
        slopes = 2 * _RIDGE * values
        for name, of_set in by_set.items():
            for features, needed in of_set:
                logs = log_softmax(np.append(features @ values, 0))
                wanted = np.append(needed, not needed.any()) / max(needed.sum(), 1)
                total -= _SETS[name] / len(of_set) * wanted @ logs
                slopes += _SETS[name] / len(of_set) * (np.exp(logs) - wanted)[:-1] @ features
        return float(total), slopes

    fitted = minimize(loss, np.zeros(len(rank.NEEDED.names)), jac=True, method="L-BFGS-B").x
    return dict(zip(rank.NEEDED.names, fitted.round(3).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the folder requests")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    by_set: dict[str, list[Example]] = {name: [] for name in _SETS}
    for history in (history for name in _SETS for history in requests.load(arguments.data, name)):
        if any(request.fitted for request in history.requests):
            with scratch_memory() as memory:
                memory.space("user").add_many(history.messages)
                by_set[history.set] += examples(memory.space("user"), history)
    weights = fit(by_set)
    print_table(["feature", "weight"], weights.items())
    if arguments.write:
        replace_weights({rank.NEEDED.group: weights})


if __name__ == "__main__":
    main()
