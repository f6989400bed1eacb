"""The first recall from a space that is not in memory, against the next. With the default embedder."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import CachedEmbedder, print_table
from benchmarks.performance.scale import synthetic
from benchmarks.performance.scale.processes import apart
from benchmarks.performance.timing import figures, interleave
from fieldmem_core import FieldMemory

_SIZE, _TIMES = 1000, 60


def measure(_memories: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        apart(_build, Path(folder), _SIZE)
        cold, warm = apart(_recall, Path(folder), _TIMES)
    print(f"A space of {_SIZE:,} memories: median ms of {_TIMES}, with the question's embedding.\n")
    print_table(["cold", "warm", "ratio"], [figures(cold, warm, cold / warm)])


def _build(folder: Path, size: int) -> None:
    memory = FieldMemory(folder, embedder=CachedEmbedder())
    memory.space("cold").add_many(synthetic.messages(size, 0))
    memory.space("cold").recall("anything")  # embeds what is pending


def _recall(folder: Path, calls: int) -> tuple[float, float]:
    # Two openings, so that the cold one can lose its cache while the warm one keeps its own.
    cold, warm = FieldMemory(folder), FieldMemory(folder)
    questions = iter(synthetic.questions(2 * calls + 2))
    times = interleave(
        {memory: lambda _, m=memory: m.space("cold").recall(next(questions)) for memory in (cold, warm)},
        1 + calls,
        settle=lambda _: cold._store.cache.clear(),
    )
    return median(times[cold][1:]), median(times[warm][1:])
