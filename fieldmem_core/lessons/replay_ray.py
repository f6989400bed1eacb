"""Running replays on Ray."""

import os
import threading
from typing import Any

from fieldmem_core.errors import ConfigError, InputError, MissingExtraError
from fieldmem_core.lessons.replay import Job, Result, Threads, replay
from fieldmem_core.values.cases import Run

_RETRIES = 2  # of a replay whose worker died

# Ray is one to a process. It is shut down with its last user, unless the program had started it itself.
_lock = threading.Lock()
_users: set["OnRay"] = set()


class OnRay(Threads):
    def __init__(self, workers: int, timeout: float, address: str | None) -> None:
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
        self._remote: Any = None

    def close(self) -> None:
        with _lock:
            if self in _users:
                _users.remove(self)
                if not _users:
                    self._ray.shutdown()

    def _connect(self) -> Any:
        with _lock:
            if _users or not self._ray.is_initialized():
                if not self._ray.is_initialized():
                    self._init()
                _users.add(self)
        return self._ray.remote(max_retries=_RETRIES)(replay)

    def _init(self) -> None:
        local = {"num_cpus": self._workers, "include_dashboard": False}
        try:
            self._ray.init(
                self._address or "local", logging_level="ERROR", **({} if self._address else local)
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise ConfigError(f"Cannot reach Ray at {self._address or 'this machine'}: {error}") from error

    def _start(self, run: Run, job: Job) -> Any:
        self._remote = self._remote or self._connect()
        try:
            return self._remote.remote(run, *job)
        except TypeError as error:
            raise InputError(f"Ray cannot send run to its workers: {error}") from error

    def _ended(self, tasks: list[Any]) -> list[Any]:
        return list(self._ray.wait(tasks, timeout=0.1)[0])

    def _result(self, task: Any) -> Result:
        try:
            result: Result = self._ray.get(task)
        except self._ray.exceptions.RayError as error:
            return f"{type(error).__name__}: {error}"[-300:]
        return result

    def _abandon(self, task: Any) -> None:
        self._ray.cancel(task, force=True)
