"""The default embedder: all-MiniLM-L6-v2 under ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from fieldmem_core.errors import ModelError
from fieldmem_core.values.arrays import Floats

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Pinned, because stored vectors are only comparable with those of the same weights.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384

_POSITIONS = 512
_BATCH_TOKENS = 512  # larger batches fall out of the CPU's cache, and are no faster


class MiniLM:
    def __init__(self) -> None:
        # ONNX Runtime reads this when it is imported, and would otherwise report on its use.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_POSITIONS)
        options = onnxruntime.SessionOptions()
        # A spinning thread would take a core from the search that follows, and from other workers.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if hasattr(os, "sched_getaffinity"):  # the default counts the host's cores, not the container's
            options.intra_op_num_threads = min(8, len(os.sched_getaffinity(0)))
        self._session = onnxruntime.InferenceSession(
            _fetch("onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, texts: Sequence[str]) -> Floats:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for batch in _by_length([len(ids) for ids in tokens]):
            ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
            mask = np.zeros_like(ids)
            for row, i in enumerate(batch):
                ids[row, : len(tokens[i])] = tokens[i]
                mask[row, : len(tokens[i])] = 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            states = self._session.run(None, inputs)[0]
            vectors[batch] = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        return vectors


def shared_model() -> MiniLM:
    """One model for all of a process's stores. A forked child needs its own, as threads do not follow it."""
    return _model(os.getpid())


@cache
def _model(_process: int) -> MiniLM:
    return MiniLM()


def _by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of texts of like length, so that little is spent on padding."""
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[i] > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch


def _fetch(file: str) -> str:
    cached = try_to_load_from_cache(REPOSITORY, file, revision=REVISION)
    if isinstance(cached, str):
        return cached
    try:
        return hf_hub_download(REPOSITORY, file, revision=REVISION)  # shows a progress bar
    except Exception as error:
        raise ModelError(
            f"Cannot download the embedding model {REPOSITORY} (90 MB, needed once) from huggingface.co. "
            f"Connect to the network, or point HF_HOME at a cache that holds it. ({type(error).__name__})"
        ) from error
