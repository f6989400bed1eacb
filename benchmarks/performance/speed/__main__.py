"""Speed, as ratios to the bare embedder and a bare Chroma collection in the same run."""

import argparse
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.performance.speed import importing, processes, profile, reading, writing
from benchmarks.performance.speed.workload import prepare

MEASURES = {
    "recall": reading.recall,
    "candidates": reading.candidates,
    "add": writing.add,
    "turn": writing.turn,
    "prepare": profile.prepare,
    "statements": profile.statements,
    "bulk": importing.bulk,
    "memory": processes.memory,
    "imports": processes.imports,
    "cold": processes.cold,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds locomo, realtalk and longmemeval")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--rebuild", action="store_true", help="build fieldmem's kept stores anew")
    arguments = parser.parse_args()
    work = prepare(arguments.data, sorted(set(arguments.sizes)), rebuild=arguments.rebuild)
    for name in arguments.only:
        start = time.perf_counter()
        # A process each, so that no measure finds a question, a module or a thread left by another.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(MEASURES[name], work).result()
        print(f"({name} took {time.perf_counter() - start:.0f} s)\n", file=sys.stderr)


if __name__ == "__main__":
    main()
