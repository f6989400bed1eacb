"""Recall from one huge space, beside one of 10,000."""

import time
from pathlib import Path

import numpy as np

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores, synthetic
from benchmarks.performance.scale.processes import apart, resident_mb
from benchmarks.performance.timing import figures, interleave
from fieldmem_core.models.embedder import Embedder

_WARM = 30


def measure(memories: int) -> None:
    rows = [[f"{size:,}", *apart(_recall, stores.huge(size))] for size in (stores.SEED, memories)]
    print(f"One space of {memories:,} memories. A warm recall includes the default embedder's time.\n")
    times = ["first answer, s", "warm, ms", "slowest warm"]
    print_table(["memories", *times, "MB above start", "at the peak", "the cache's count"], rows)


def _recall(folder: Path) -> list[str]:
    questions, embedder = synthetic.questions(1 + _WARM), Embedder("default")
    embedder.query(questions[0])
    start, began = resident_mb(), time.perf_counter()
    memory = stores.opened(folder)
    space = memory.space(stores.name(0))
    space.recall(questions.pop())
    first = time.perf_counter() - began

    def recall(call: int) -> None:
        embedder.query(
            "What did I say about the boiler last spring?"
        )  # the store's own costs next to nothing
        space.recall(questions[call])

    warm = interleave({"recall": recall}, _WARM)["recall"]
    sizes = resident_mb() - start, resident_mb(peak=True) - start, memory._store.cache.nbytes / 2**20
    return figures(first, float(np.median(warm)), max(warm), *sizes)
