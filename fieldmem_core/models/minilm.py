"""The default embedder: all-MiniLM-L6-v2 under ONNX Runtime."""

import os
from collections.abc import Sequence
from functools import cache

import numpy as np

from fieldmem_core.models import hub
from fieldmem_core.values.arrays import Floats, Ints

SOURCE = hub.Source("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", 90)

_MAX_THREADS = 8


class MiniLM:
    """The model, loaded. Creating one downloads its files, unless they are cached."""

    def __init__(self) -> None:
        # ONNX Runtime reads this when it is imported, and would otherwise report on its use.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self._tokenizer = SOURCE.tokenizer()
        options = onnxruntime.SessionOptions()
        # A spinning thread would take a core from the search that follows, and from other workers.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if hasattr(os, "sched_getaffinity"):  # the default counts the host's cores, not the container's
            options.intra_op_num_threads = min(_MAX_THREADS, len(os.sched_getaffinity(0)))
        self._session = onnxruntime.InferenceSession(
            SOURCE.fetch("onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A vector for each text. They are not of unit length; the caller normalises them."""
        return hub.in_batches(texts, self._tokenizer, self._embed_batch)

    def _embed_batch(self, padded: Ints, mask: Ints) -> Floats:
        """For each text the sum of its tokens' states, which has the direction of their mean."""
        inputs = {"input_ids": padded, "attention_mask": mask, "token_type_ids": np.zeros_like(padded)}
        states = self._session.run(None, inputs)[0]  # by text, token and dimension
        sums: Floats = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        return sums


def shared_model() -> MiniLM:
    """One model for all of a process's stores. A forked child needs its own, as threads do not follow it."""
    return _model_of_process(os.getpid())


@cache
def _model_of_process(_process_id: int) -> MiniLM:
    """The argument serves only as the cache's key."""
    return MiniLM()
