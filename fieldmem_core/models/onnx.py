"""Running a model under ONNX Runtime."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from fieldmem_core.values.arrays import Floats

Model = TypeVar("Model")

_MAX_THREADS = 8


def session(
    graph: str | bytes, weights: Mapping[str, Floats] | None = None, *, threads: int = _MAX_THREADS
) -> Any:
    """`weights` are those that the graph names and does not hold."""
    # ONNX Runtime reads this when it is imported, and would otherwise report on its use.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A spinning thread would take a core from the search that follows, and from other workers.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The default counts the host's cores, not the container's.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options.intra_op_num_threads = min(threads, cores)
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)  # the session copies them
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def of_this_process(load: Callable[[], Model]) -> Model:
    """One model for all of a process's stores. A forked child needs its own, as threads do not follow it."""
    model: Model = _loaded(load, os.getpid())
    return model


@cache
def _loaded(load: Callable[[], Any], _process_id: int) -> Any:
    return load()
