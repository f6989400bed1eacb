"""Running a measurement in a process of its own, and reading its memory, on Linux."""

import multiprocessing
import os
import re
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


def apart(job: Callable[..., Result], *arguments: Any) -> Result:
    """The process ends without closing its stores, which would fill Chroma at 2 ms a vector."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(theirs, job, arguments), daemon=True)
    process.start()
    theirs.close()
    try:
        result: Result = ours.recv()
    except EOFError:
        raise SystemExit(f"{job.__name__} failed.") from None
    process.join()
    return result


def resident_mb(*, peak: bool = False, pid: int | None = None) -> float:
    name = "VmHWM" if peak else "VmRSS"
    return (
        int(re.findall(rf"{name}:\s*(\d+) kB", Path(f"/proc/{pid or 'self'}/status").read_text())[0]) / 1024
    )


def _run(results: Connection, job: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    results.send(job(*arguments))
    os._exit(0)
