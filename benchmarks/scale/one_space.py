"""Recall from one huge space, with its vectors held in memory so that it needs no Chroma."""

from pathlib import Path

import numpy as np

from benchmarks.harness import print_table
from benchmarks.scale import stores, synthetic
from benchmarks.scale.processes import apart, resident_mb
from benchmarks.timing import figures, interleave

_WARM = 50


def measure(memories: int) -> None:
    row = apart(_recall, stores.huge(memories), 2 * memories)
    print(f"One space of {memories:,} memories, with `hold_limit={2 * memories:_}`.\n")
    print_table(
        ["first recall, s", "warm, ms", "slowest warm", "MB above start", "at the peak", "the cache's count"],
        [row],
    )


def _recall(folder: Path, hold_limit: int) -> list[str]:
    memory = stores.opened(folder, hold_limit=hold_limit)
    space, questions, start = memory.space(stores.name(0)), synthetic.questions(1 + _WARM), resident_mb()
    first, *warm = interleave({"recall": lambda n: space.recall(questions[n])}, len(questions))["recall"]
    sizes = resident_mb() - start, resident_mb(peak=True) - start, memory._engine.cache.nbytes / 2**20
    return figures(first / 1000, float(np.median(warm)), max(warm), *sizes)
