"""A turn by one worker process, against four at once. With the default embedder, and no pause for a model."""

import multiprocessing
import os
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from benchmarks.harness import print_table
from benchmarks.performance.scale import synthetic
from benchmarks.performance.timing import figures
from fieldmem_core import FieldMemory, Message
from fieldmem_core.runtime import outbox_worker

_WORKERS, _ROUNDS, _SECONDS = 4, 8, 1.5
_ALONE, _SHARED, _APART = "one worker", "four on one folder", "four on four folders"
_SETTLE_SECONDS = 0.4  # the last reply of a round is embedded in the background


def measure(_memories: int) -> None:
    context, before = multiprocessing.get_context("spawn"), os.getloadavg()[0]
    with tempfile.TemporaryDirectory() as folder:
        pipes = [context.Pipe() for _ in range(_WORKERS)]
        workers = [
            context.Process(target=_work, args=(theirs, Path(folder), number), daemon=True)
            for number, (_, theirs) in enumerate(pipes)
        ]
        for worker, (_, theirs) in zip(workers, pipes, strict=True):
            worker.start()
            theirs.close()
        try:
            times = _rounds([ours for ours, _ in pipes])
        finally:
            for worker in workers:
                worker.kill()  # closing would fill Chroma, for nothing
                worker.join()
    usual = {arm: np.percentile(each, [50, 99]) for arm, each in times.items()}
    print(
        f"A turn (`prepare`, `commit`) in ms, on {len(os.sched_getaffinity(0))} cores. "
        f"Load average {before:.1f} before, {os.getloadavg()[0]:.1f} after.\n"
    )
    print_table(
        ["", "turns", "median", "p99", "p99 / one worker's"],
        [[arm, len(times[arm]), *figures(*ms, ms[1] / usual[_ALONE][1])] for arm, ms in usual.items()],
    )


def _rounds(workers: list[Connection]) -> dict[str, list[float]]:
    """Short rounds in turn, so that a drift in the machine's speed falls on every arm."""
    times: dict[str, list[float]] = {_ALONE: [], _SHARED: [], _APART: []}
    for worker in workers:
        worker.recv()
    for number in range(_ROUNDS):
        for arm, found in times.items():
            busy = [workers[number % _WORKERS]] if arm == _ALONE else workers
            for worker in busy:
                worker.send((arm, _SECONDS))
            found += [ms for worker in busy for ms in worker.recv()]
            time.sleep(_SETTLE_SECONDS)
    return times


def _work(orders: Connection, root: Path, number: int) -> None:
    # Between rounds a store would seem to be at rest and write to Chroma, which a busy one puts off.
    outbox_worker._QUIET_SECONDS = outbox_worker._LONGEST_WAIT
    folders = {_ALONE: f"alone-{number}", _SHARED: "shared", _APART: f"apart-{number}"}
    threads = {
        arm: FieldMemory(root / name).space(f"user-{number}").thread("chat") for arm, name in folders.items()
    }
    chance = np.random.default_rng(number)

    def turn(arm: str) -> float:
        asked = Message("user", f"What about {synthetic.sentence(chance, 5)}?")
        reply = Message("assistant", f"{synthetic.sentence(chance, 12)}.")
        start = time.perf_counter()
        threads[arm].prepare([asked])
        threads[arm].commit([asked, reply])
        return 1000 * (time.perf_counter() - start)

    for arm in 5 * list(threads):
        turn(arm)
    orders.send(None)
    while True:
        arm, seconds = orders.recv()
        times = []
        end = time.perf_counter() + seconds
        while not times or time.perf_counter() < end:
            times.append(turn(arm))
        orders.send(times)
