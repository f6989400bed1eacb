"""Run the same messages and questions through several systems."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks.datasets import History, Question
from benchmarks.harness import cache_folder, share_found
from benchmarks.peers.system import System
from benchmarks.performance.corpus import Item, fingerprint, spoken
from benchmarks.performance.timing import HeldVectors, interleave, keep

_TIMED_ADDS = 20
_WARM_UP = "What did we talk about with Ada in Paris?"


@dataclass
class Result:
    """Milliseconds by call, and evidence recall by question."""

    add: list[float] = field(default_factory=list)
    search: list[float] = field(default_factory=list)
    found: list[float] = field(default_factory=list)


def conversations(kinds: Sequence[type[System]], histories: Sequence[History]) -> dict[str, Result]:
    results = {kind.name: Result() for kind in kinds}
    for history in histories:
        vectors = HeldVectors([*map(spoken, history.items), *(asked.text for asked in history.questions)])
        with ExitStack() as stack:
            systems = [_fresh(kind, vectors, stack) for kind in kinds]
            _fill(systems, history.items, vectors, results)
            _ask(systems, history.questions, vectors, results)
    return results


def at_size(own: type[System], peers: Sequence[type[System]], history: History) -> dict[str, Result]:
    """Search alone. The peers' stores are slow to fill, so they are kept between runs."""
    vectors = HeldVectors([*map(spoken, history.items), *(asked.text for asked in history.questions)])
    results = {kind.name: Result() for kind in (own, *peers)}
    with ExitStack() as stack:
        systems = [_fresh(own, vectors, stack)]
        systems[0].load(history.items)
        systems[0].settle()
        for kind in peers:
            name = "-".join([kind.__name__, *map(version, kind.packages), fingerprint(history.items)])
            folder = keep(cache_folder() / "peers" / name, partial(_build, kind, history.items, vectors))
            systems.append(stack.enter_context(closing(kind(folder, vectors))))
        _ask(systems, history.questions, vectors, results)
    return results


def _fresh(kind: type[System], vectors: HeldVectors, stack: ExitStack) -> System:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    return stack.enter_context(closing(kind(folder, vectors)))


def _build(kind: type[System], items: list[Item], vectors: HeldVectors, folder: Path) -> None:
    with closing(kind(folder, vectors)) as system:
        system.load(items)


def _fill(systems: list[System], items: list[Item], vectors: HeldVectors, results: dict[str, Result]) -> None:
    """The last messages are added one by one and timed, when each store is nearly full."""
    early, late = items[:-_TIMED_ADDS], items[-_TIMED_ADDS:]
    for system in systems:
        system.load(early)
        system.settle()
    arms = {system: partial(_add, system, late) for system in systems}
    times = interleave(arms, len(late), block=5, settle=lambda system: system.settle(), clock=vectors.clock)
    for system in systems:
        results[system.name].add += times[system]


def _add(system: System, items: list[Item], call: int) -> None:
    system.add(items[call])


def _ask(
    systems: list[System], questions: list[Question], vectors: HeldVectors, results: dict[str, Result]
) -> None:
    shown: dict[System, list[list[str]]] = {system: [] for system in systems}

    def search(system: System, call: int) -> None:
        shown[system].append(system.search(questions[call].text, questions[call].now))

    for system in systems:
        system.search(_WARM_UP, questions[0].now)
    # In blocks, or a fast system would always start on caches that a slow one had just emptied.
    arms = {system: partial(search, system) for system in systems}
    times = interleave(arms, len(questions), block=10, clock=vectors.clock)
    for system in systems:
        results[system.name].search += times[system]
        results[system.name].found += [
            share_found(question.evidence, ids)
            for question, ids in zip(questions, shown[system], strict=True)
        ]
