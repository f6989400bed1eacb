"""Timing that is fair to every arm, with the embedder or without it."""

import random
import shutil
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from benchmarks.harness import CachedEmbedder

Key = TypeVar("Key", bound=Hashable)
Arm = Callable[[int], object]
"""Does its work for the n-th time."""


class HeldVectors:
    """The default embedder's vectors, served from a dict."""

    identity = CachedEmbedder.identity

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._source = CachedEmbedder()
        self._held: dict[str, Any] = {}
        self._thread = threading.local()
        self(list(texts))

    def __call__(self, texts: Sequence[str]) -> Any:
        if missing := [text for text in texts if text not in self._held]:
            start = time.perf_counter()
            self._held.update(zip(missing, self._source(missing), strict=True))
            self._thread.lost = self._lost() + time.perf_counter() - start
        return np.array([self._held[text] for text in texts])

    def clock(self) -> float:
        """Stands still while this thread embeds a text that nobody foresaw, such as a name in a question."""
        return time.perf_counter() - self._lost()

    def _lost(self) -> float:
        return getattr(self._thread, "lost", 0.0)


def interleave(
    arms: Mapping[Key, Arm],
    calls: int,
    *,
    block: int = 1,
    settle: Callable[[Key], object] | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[Key, list[float]]:
    """Each arm's milliseconds by call. Arms take turns of `block` calls, then an untimed `settle`."""
    times: dict[Key, list[float]] = {key: [] for key in arms}
    order = random.Random(0)
    for first in range(0, calls, block):
        # Shuffled, so that no arm always inherits the processor's caches from the same other arm.
        for key in order.sample(list(arms), len(arms)):
            for call in range(first, min(first + block, calls)):
                start = clock()
                arms[key](call)
                times[key].append(1000 * (clock() - start))
            if settle:
                settle(key)
    return times


def keep(folder: Path, build: Callable[[Path], object], *, rebuild: bool = False) -> Path:
    """Build a folder unless an earlier run finished doing so."""
    finished = folder.with_name(f"{folder.name}.finished")
    if rebuild or not (finished.exists() and folder.exists()):
        print(f"Building {folder}", file=sys.stderr)
        finished.unlink(missing_ok=True)
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        build(folder)
        finished.touch()
    return folder


def figure(value: float) -> str:
    """About three significant digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def figures(*values: float) -> list[str]:
    return [figure(value) for value in values]
