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

_MAX_TOKENS = 512  # the model has no positions for more, so a longer text is cut
_BATCH_TOKENS = 512  # larger batches fall out of the CPU's cache, and are no faster
_MAX_THREADS = 8


class MiniLM:
    """The model, loaded. Creating one downloads its files, unless they are cached."""

    def __init__(self) -> None:
        # ONNX Runtime reads this when it is imported, and would otherwise report on its use.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # A spinning thread would take a core from the search that follows, and from other workers.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if hasattr(os, "sched_getaffinity"):  # the default counts the host's cores, not the container's
            options.intra_op_num_threads = min(_MAX_THREADS, len(os.sched_getaffinity(0)))
        self._session = onnxruntime.InferenceSession(
            _fetch("onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A vector for each text. They are not of unit length; the caller normalises them."""
        token_ids = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for batch in _batches_by_length([len(ids) for ids in token_ids]):
            vectors[batch] = self._embed_batch([token_ids[index] for index in batch])
        return vectors

    def _embed_batch(self, token_ids: Sequence[Sequence[int]]) -> Floats:
        """For each text the sum of its tokens' states, which has the direction of their mean."""
        longest = max(len(ids) for ids in token_ids)
        padded = np.zeros((len(token_ids), longest), np.int64)
        mask = np.zeros_like(padded)
        for row, ids in enumerate(token_ids):
            padded[row, : len(ids)] = ids
            mask[row, : len(ids)] = 1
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


def _batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The texts' indices, in batches of like length, so that little is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: lengths[index]):
        padded_tokens = (len(batch) + 1) * lengths[index]  # this text would be the batch's longest
        if batch and padded_tokens > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _fetch(file: str) -> str:
    """The local path of one of the model's files. The network is used only if it is not cached."""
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
