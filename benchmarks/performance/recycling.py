"""Workers that keep closing and reopening one store while their threads write and forget.

    python -m benchmarks.performance.recycling [--writes 100000] [--workers 3]

A store is closed in the middle of its threads' calls. Every write that was acknowledged must be there
afterwards.
"""

import argparse
import itertools
import multiprocessing
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import by_words
from fieldmem_core import FieldMemory, Space, StoreError

_THREADS = 3
_LONGEST_LIFE = 0.3  # seconds that a store stays open
_FORGET_EVERY = 25  # writes

Written = dict[str, list[str]]
"""By space, the ids of the writes that were acknowledged and not forgotten."""


def _write_until_closed(space: Space) -> list[str]:
    ids = []
    try:
        for number in itertools.count(1):
            ids.append(space.add(f"Note {number} of {space.name}").id)
            if number % _FORGET_EVERY == 0:
                space.forget(space.add("To be forgotten at once").id)
    except StoreError as error:
        if error.code != "closed":
            raise
    return ids


def _work(folder: Path, worker: int, writes: int) -> Written:
    chance = random.Random(worker)
    written: Written = {}
    with ThreadPoolExecutor(_THREADS) as threads:
        while sum(map(len, written.values())) < writes:
            memory = FieldMemory(folder, embedder=by_words)
            memory._store.wake_outbox = lambda: None  # or filling Chroma would take nearly all the time
            names = [f"{worker}/{len(written) + thread}" for thread in range(_THREADS)]
            running = {name: threads.submit(_write_until_closed, memory.space(name)) for name in names}
            time.sleep(chance.uniform(0, _LONGEST_LIFE))
            memory.close()
            written |= {name: future.result() for name, future in running.items()}
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--writes", type=int, default=100_000)
    parser.add_argument("--workers", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fieldmem-recycling-") as scratch:
        share = -(-options.writes // options.workers)
        with ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn")) as workers:
            running = [
                workers.submit(_work, Path(scratch), worker, share) for worker in range(options.workers)
            ]
            written = {name: ids for future in running for name, ids in future.result().items()}
        with FieldMemory(scratch, embedder=by_words) as memory:
            lost = sum(memory.space(name).get(id) is None for name, ids in written.items() for id in ids)
            faults = memory._store.database.faults()
    count = sum(map(len, written.values()))
    print(f"Of {count:,} acknowledged writes, over {len(written) // _THREADS:,} closings, {lost} were lost.")
    print(f"`integrity_check` found {len(faults)} faults.", *faults)
    if lost or faults:
        sys.exit(1)


if __name__ == "__main__":
    main()
