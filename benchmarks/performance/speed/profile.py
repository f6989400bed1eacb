"""What the profile adds to `prepare`, and what finding statements adds to embedding a history."""

import json
import tempfile
import time
from functools import partial
from statistics import median

from benchmarks.harness import print_table
from benchmarks.performance.corpus import Item
from benchmarks.performance.speed.workload import SPACE, Kept, Workload, opened
from benchmarks.performance.timing import figures, interleave
from fieldmem_core import FieldMemory
from fieldmem_core.store.tables.outbox import Step

_CALLS = 100
_SAMPLE = 1000  # messages


def prepare(work: Workload) -> None:
    hands = iter(work.deal(2 * len(work.stores), _CALLS))
    rows = [_prepare(kept, next(hands), next(hands)) for kept in work.stores]
    print("`prepare`: median ms.\n")
    print_table(["messages", "with the profile", "without", "ratio"], rows)


def _prepare(kept: Kept, some: list[str], others: list[str]) -> list[str]:
    def ask(memory: FieldMemory, questions: list[str], call: int) -> None:
        memory.space(SPACE).thread("new").prepare(
            [{"role": "user", "content": questions[call]}], now=kept.now
        )

    with opened(kept.fieldmem) as default, opened(kept.fieldmem, profile_tokens=0) as plain:
        times = interleave(
            {"with": partial(ask, default, some), "without": partial(ask, plain, others)}, len(some)
        )
    ours, floor = map(median, times.values())
    return [f"{kept.size:,}", *figures(ours, floor, ours / floor)]


def statements(work: Workload) -> None:
    people = list(map(json.loads, work.stores[0].messages.read_text().splitlines()[:_SAMPLE]))
    histories = {"a user and an assistant": work.with_assistant, "two people": people}
    rows = [[name, *_statements(items)] for name, items in histories.items()]
    print_table(["a chat of", "embedding, s", "statements, s", "ratio"], rows)


def _statements(items: list[Item]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
        memory.warm_up()
        store = memory._store
        store.worker.notify = lambda: None  # each step is run here, and timed
        memory.space(SPACE).add_many(items)
        start = time.perf_counter()
        store.embed_queue.drain()
        embedded = time.perf_counter()
        for step in (Step.READ, Step.READ_LATER):
            store.statement_queue.drain(step)
        embedding, reading = embedded - start, time.perf_counter() - embedded
        memory.space(SPACE).erase()
    return figures(embedding, reading, reading / embedding)
