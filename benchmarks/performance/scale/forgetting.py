"""What a `forget` in a space of 1,000 costs as the store grows, and what it costs another user meanwhile."""

import itertools
import multiprocessing
import os
import time
import uuid
from multiprocessing.synchronize import Event
from pathlib import Path

import numpy as np

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores, synthetic
from benchmarks.performance.scale.processes import apart
from benchmarks.performance.timing import figures, interleave
from fieldmem_core import FieldMemory, Space

_SPACE = 1000  # memories
_FORGETS = 100
_ADDS = 250  # in each round
_ROUNDS = 8  # of adding alone and beside forgets, in turns
_PAUSE = 0.01  # seconds between two adds


def measure(memories: int) -> None:
    folders = {size: stores.many(size) for size in (stores.SEED, memories)}
    times = apart(_forget_in_turns, folders)
    small = np.median(times[stores.SEED])
    print(f"One `forget` in a space of {_SPACE:,}.\n")
    rows = [
        [f"store of {size:,}", *figures(np.median(ms), np.median(ms) / small)] for size, ms in times.items()
    ]
    print_table(["", "median ms", "over the small store's"], rows)

    alone, beside = _add_beside_forgets(folders[memories])
    usual = np.percentile(alone, 99)
    print("Another user's `add` in the large store, from another process.\n")
    arms = {"alone": alone, "beside one forget after another": beside}
    rows = [
        [name, *figures(*np.percentile(ms, [50, 99]), np.percentile(ms, 99) / usual)]
        for name, ms in arms.items()
    ]
    print_table(["", "median ms", "99th percentile", "over the usual one"], rows)


def _quiet(folder: Path) -> FieldMemory:
    memory = stores.opened(folder)
    memory._store.worker.stop()  # or it would start to fill Chroma meanwhile
    return memory


def _filled(memory: FieldMemory) -> Space:
    space = memory.space(uuid.uuid4().hex)
    space.add_many(synthetic.messages(_SPACE, 0))
    space.recall("anything")  # embeds them
    return space


def _forget_in_turns(folders: dict[int, Path]) -> dict[int, list[float]]:
    spaces = {size: _filled(_quiet(folder)) for size, folder in folders.items()}
    arms = {size: lambda call, space=space: space.forget(f"m{call}") for size, space in spaces.items()}
    times = interleave(arms, _FORGETS)
    assert [space.erase() for space in spaces.values()] == [_SPACE - _FORGETS] * len(spaces)
    return times


def _add_beside_forgets(folder: Path) -> tuple[list[float], list[float]]:
    context = multiprocessing.get_context("spawn")
    is_ready, is_forgetting = context.Event(), context.Event()
    forgetter = context.Process(target=_keep_forgetting, args=(folder, is_ready, is_forgetting), daemon=True)
    forgetter.start()
    try:
        if not is_ready.wait(300):
            raise SystemExit("The process that forgets did not start.")
        space = _quiet(folder).space(uuid.uuid4().hex)
        texts = (message["text"] for message in itertools.cycle(synthetic.messages(_SPACE, 1)))
        alone: list[float] = []
        beside: list[float] = []
        for times in (alone, beside) * _ROUNDS:
            is_forgetting.set() if times is beside else is_forgetting.clear()
            time.sleep(20 * _PAUSE)
            for text in itertools.islice(texts, _ADDS):
                start = time.perf_counter()
                space.add(text)
                times.append(1000 * (time.perf_counter() - start))
                time.sleep(_PAUSE)
        if not forgetter.is_alive():
            raise SystemExit("The process that forgets failed.")
    finally:
        forgetter.kill()
        forgetter.join()
    return alone, beside


def _keep_forgetting(folder: Path, is_ready: Event, is_forgetting: Event) -> None:
    """Each memory is added again, so that the space keeps its size."""
    space = _filled(_quiet(folder))
    is_ready.set()
    parent = os.getppid()
    for message in itertools.cycle(synthetic.messages(_SPACE, 0)):
        while not is_forgetting.wait(1):
            if os.getppid() != parent:
                return
        assert space.forget(message["id"])
        space.add(**message)
