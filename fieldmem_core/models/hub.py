"""The files of the built-in models, and the batches in which the embedders read texts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from fieldmem_core.errors import ModelError
from fieldmem_core.values.arrays import Floats, Ints

DIMENSIONS = 384

_MAX_TOKENS = 512  # the models have no positions for more, so a longer text is cut
_BATCH_TOKENS = 512  # larger batches fall out of the CPU's cache, and are no faster


class Source(NamedTuple):
    repository: str
    revision: str
    """Pinned, because stored vectors are only comparable with those of the same weights."""
    megabytes: int

    def fetch(self, file: str) -> str:
        """The local path of one of the model's files. The network is used only if it is not cached."""
        cached = try_to_load_from_cache(self.repository, file, revision=self.revision)
        if isinstance(cached, str):
            return cached
        try:
            return hf_hub_download(self.repository, file, revision=self.revision)  # shows a progress bar
        except Exception as error:
            raise ModelError(
                f"Cannot download the model {self.repository} ({self.megabytes} MB, needed once) "
                "from huggingface.co. Connect to the network, or point HF_HOME at a cache that holds it. "
                f"({type(error).__name__})"
            ) from error

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(self.fetch("tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        return tokenizer


def in_batches(texts: Sequence[str], tokenizer: Tokenizer, embed: Callable[[Ints, Ints], Floats]) -> Floats:
    """`embed` gets the tokens of some texts, padded, and a mask that is 1 where they are no padding."""
    token_ids = [tokenizer.encode(text).ids for text in texts]
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    for batch in _batches_by_length([len(ids) for ids in token_ids]):
        padded = np.zeros((len(batch), len(token_ids[batch[-1]])), np.int64)
        mask = np.zeros_like(padded)
        for row, index in enumerate(batch):
            padded[row, : len(token_ids[index])] = token_ids[index]
            mask[row, : len(token_ids[index])] = 1
        vectors[batch] = embed(padded, mask)
    return vectors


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
