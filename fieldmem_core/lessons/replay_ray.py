"""Run replays on Ray, in other processes or on other machines."""

import os
import threading
from typing import Any

from fieldmem_core.errors import ConfigError, InputError, MissingExtraError
from fieldmem_core.lessons.replay import Job, Result, Threads, replay
from fieldmem_core.values.cases import Run

_RETRIES = 2  # of a replay whose worker died
_POLL_SECONDS = 0.1  # how long to wait for a replay to end, before deadlines are checked again
_ERROR_CHARACTERS = 300  # kept from the end of Ray's message, where the cause is

# A process has one connection to Ray. It is shut down with its last user, unless the program had started
# Ray itself, in which case `_users` stays empty.
_lock = threading.Lock()
_users: set["OnRay"] = set()


class OnRay(Threads):
    """Schedules replays as `Threads` does, but each is a Ray task. It connects with the first replay."""

    def __init__(self, workers: int, timeout: float, address: str | None) -> None:
        """`address` is that of a Ray cluster. With None, Ray is started on this machine."""
        super().__init__(workers, timeout)
        self._address = address
        # Ray has no arguments for these. The second keeps a local instance on the loopback interface.
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if address is None:
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        try:
            import ray
        except ImportError as error:
            raise MissingExtraError.of("ray") from error
        self._ray = ray
        self._remote_replay: Any = None  # Ray is optional, so its types cannot be named

    def close(self) -> None:
        """Shut Ray down, if fieldmem started it and no other store still uses it."""
        with _lock:
            if self in _users:
                _users.remove(self)
                if not _users:
                    self._ray.shutdown()

    def _connect(self) -> None:
        with _lock:
            if not self._ray.is_initialized():
                self._start_ray()
                _users.add(self)
            elif _users:  # another store started it, and not the program
                _users.add(self)
        self._remote_replay = self._ray.remote(max_retries=_RETRIES)(replay)

    def _start_ray(self) -> None:
        try:
            if self._address:
                self._ray.init(self._address, logging_level="ERROR")
            else:
                self._ray.init(
                    "local", logging_level="ERROR", num_cpus=self._workers, include_dashboard=False
                )
        except (OSError, ValueError, RuntimeError) as error:
            raise ConfigError(f"Cannot reach Ray at {self._address or 'this machine'}: {error}") from error

    def _start(self, run: Run, job: Job) -> Any:
        if self._remote_replay is None:
            self._connect()
        try:
            return self._remote_replay.remote(run, *job)
        except TypeError as error:  # it cannot be pickled
            raise InputError(f"Ray cannot send run to its workers: {error}") from error

    def _ended(self, tasks: list[Any]) -> list[Any]:
        ready, _ = self._ray.wait(tasks, timeout=_POLL_SECONDS)
        return list(ready)

    def _result(self, task: Any) -> Result:
        try:
            result: Result = self._ray.get(task)
        except self._ray.exceptions.RayError as error:
            return f"{type(error).__name__}: {error}"[-_ERROR_CHARACTERS:]
        return result

    def _abandon(self, task: Any) -> None:
        self._ray.cancel(task, force=True)
