"""Running replays side by side, on threads. One that raises or hangs gives an error instead of an outcome."""

import asyncio
import inspect
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

from fieldmem_core.runtime import daemon
from fieldmem_core.values.cases import Case, Outcome, Run
from fieldmem_core.values.messages import storable

Job = tuple[Case, list[str]]
Result = Outcome | str

_TICK = 0.1  # seconds; measured times are cut to this, so that a scheduler's jitter decides nothing


def replay(run: Run, case: Case, memories: list[str]) -> Result:
    started = time.monotonic()
    try:
        given: object = run(deepcopy(case), list(memories))
        if inspect.iscoroutine(given):
            given.close()
            return "run must be a plain function, not an async one."
        outcome = given if isinstance(given, Outcome) else Outcome(given)  # type: ignore[arg-type]
    except (Exception, asyncio.CancelledError) as error:  # noqa: BLE001 - it goes into the verdict
        return storable(f"{type(error).__name__}: {error}"[:300])
    seconds = round((time.monotonic() - started) // _TICK * _TICK, 3)
    return outcome if outcome.seconds is not None else replace(outcome, seconds=seconds)


class Threads:
    def __init__(self, workers: int, timeout: float) -> None:
        self._workers = workers
        self._timeout = timeout

    def results(
        self, run: Run, jobs: Sequence[Job], stopped: Callable[[], bool]
    ) -> Iterator[tuple[int, Result]]:
        """Each job's number and result, as they end."""
        waiting = deque(enumerate(jobs))
        running: dict[Any, tuple[int, float]] = {}
        try:
            while (waiting or running) and not stopped():
                while waiting and len(running) < self._workers:
                    number, job = waiting.popleft()
                    running[self._start(run, job)] = number, time.monotonic() + self._timeout
                for task in self._ended(list(running)):
                    yield running.pop(task)[0], self._result(task)
                for task in [task for task, (_, deadline) in running.items() if time.monotonic() > deadline]:
                    self._abandon(task)
                    yield running.pop(task)[0], f"It did not end within {self._timeout:g} s."
        finally:
            for task in running:
                self._abandon(task)

    def close(self) -> None:
        """Threads hold nothing between batches."""

    def _start(self, run: Run, job: Job) -> Any:
        return daemon.start(partial(replay, run, *job))

    def _ended(self, tasks: list[Any]) -> list[Any]:
        done = wait(tasks, _TICK, FIRST_COMPLETED).done
        return [task for task in tasks if task in done]

    def _result(self, task: Any) -> Result:
        result: Result = task.result()
        return result

    def _abandon(self, task: Any) -> None:
        """A thread cannot be ended. Its result is ignored."""
