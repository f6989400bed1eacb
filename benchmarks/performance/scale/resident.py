"""Resident memory while every space of a store is recalled from."""

import time
from pathlib import Path

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores, synthetic
from benchmarks.performance.scale.processes import apart, resident_mb
from benchmarks.performance.timing import figures
from fieldmem_core.config import Settings

_BOUNDS = (64, Settings.model_fields["cache_mb"].default)


def measure(memories: int) -> None:
    folder = stores.many(memories)
    rows = [apart(_sweep, folder, bound) for bound in _BOUNDS]
    print(f"One recall from each of {memories // stores.SMALL_SPACE:,} spaces. MB, from after the first.\n")
    print_table(["cache_mb", "start", "peak above it", "/ bound", "the cache's count", "ms a recall"], rows)


def _sweep(folder: Path, bound: int) -> list[str]:
    memory = stores.opened(folder, cache_mb=bound)
    names = memory.spaces()
    questions = synthetic.questions(len(names))
    memory.space(names[0]).recall(questions[0])  # loads the code, which is not the cache's to bound
    start, began = resident_mb(), time.perf_counter()
    for name, question in zip(names, questions, strict=True):
        assert memory.space(name).recall(question)
    each, above = 1000 * (time.perf_counter() - began) / len(names), resident_mb(peak=True) - start
    return [f"{bound:,}", *figures(start, above, above / bound, memory._store.cache.nbytes / 2**20, each)]
