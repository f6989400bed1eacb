"""`fieldmem serve` in a process of its own."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

_STOP_SECONDS = 120


class Served(NamedTuple):
    url: str
    process: "subprocess.Popen[str]"

    def workers(self) -> list[int]:
        """Their process ids, on Linux. The supervisor's other child is Python's resource tracker."""
        listed = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text()
        return list(filter(_is_worker, map(int, listed.split())))


@contextmanager
def serve(
    store: Path, *options: object, settings: Mapping[str, str] | None = None, log: IO[str] | None = None
) -> Iterator[Served]:
    """`settings` are passed as environment variables. It is stopped as a service manager would stop it."""
    command = [sys.executable, "-m", "fieldmem_core", "--store", store, "serve", "--port", 0, *options]
    variables = {f"FIELDMEM_{name.upper()}": value for name, value in (settings or {}).items()}
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | variables
    ) as process:
        try:
            assert process.stdout
            said = process.stdout.readline()
            if not said:
                raise SystemExit("fieldmem serve did not start.")
            yield Served(said.split()[-1], process)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(_STOP_SECONDS)


def _is_worker(pid: int) -> bool:
    try:
        return b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
    except (FileNotFoundError, ProcessLookupError):  # the worker has just ended
        return False
