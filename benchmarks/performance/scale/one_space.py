"""Recall from one huge space, with its vectors held in memory so that it needs no Chroma."""

from pathlib import Path

import numpy as np

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores, synthetic
from benchmarks.performance.scale.processes import apart, resident_mb
from benchmarks.performance.timing import figures, interleave
from fieldmem_core.config import Settings

_WARM = 5


def measure(memories: int) -> None:
    limits = {"on disk": Settings().hold_limit, "held": 2 * memories}
    rows = [[name, *apart(_recall, stores.huge(memories), limit)] for name, limit in limits.items()]
    print(f"One space of {memories:,} memories. With no Chroma, vectors on disk are all read for a recall.\n")
    times = ["first recall, s", "warm, ms", "slowest warm"]
    print_table(["vectors", *times, "MB above start", "at the peak", "the cache's count"], rows)


def _recall(folder: Path, hold_limit: int) -> list[str]:
    memory = stores.opened(folder, hold_limit=hold_limit)
    space, questions, start = memory.space(stores.name(0)), synthetic.questions(1 + _WARM), resident_mb()
    first, *warm = interleave({"recall": lambda n: space.recall(questions[n])}, len(questions))["recall"]
    sizes = resident_mb() - start, resident_mb(peak=True) - start, memory._store.cache.nbytes / 2**20
    return figures(first / 1000, float(np.median(warm)), max(warm), *sizes)
