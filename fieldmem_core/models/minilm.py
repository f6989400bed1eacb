"""The default embedder: all-MiniLM-L6-v2 under ONNX Runtime.

Memories are embedded in full precision, as every store's have been. Questions, for which a caller waits, go
through the hub's 8-bit copy of the same model, whose vectors compare with those.
"""

import logging
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.models import hub, onnx
from fieldmem_core.values.arrays import Floats, Ints

log = logging.getLogger("fieldmem")

SOURCE = hub.Source("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", 115)


class MiniLM:
    """Creating one downloads its files, unless they are cached. Vectors are not of unit length."""

    def __init__(self) -> None:
        self._tokenizer = SOURCE.tokenizer()
        self._exact_file = SOURCE.fetch("onnx/model.onnx")
        self._exact: Any = None
        self._loading = threading.Lock()
        try:
            # A question is so short that handing work to a second thread takes longer than the work.
            self._quick = onnx.session(SOURCE.fetch("onnx/model_quantized.onnx"), threads=1)
        except ModelError as error:  # a machine without a network, whose cache an earlier release filled
            log.warning("Embedding questions with the slower model. %s", error)
            self._quick = self.exact()

    def exact(self) -> Any:
        """It is loaded when first needed, so that a process that only recalls starts sooner."""
        with self._loading:
            if self._exact is None:
                self._exact = onnx.session(self._exact_file)
            return self._exact

    def documents(self, texts: Sequence[str]) -> Floats:
        return hub.in_batches(texts, self._tokenizer, partial(_embed_batch, self.exact()))

    def queries(self, texts: Sequence[str]) -> Floats:
        return hub.in_batches(texts, self._tokenizer, partial(_embed_batch, self._quick))


def shared_model() -> MiniLM:
    return onnx.of_this_process(MiniLM)


def _embed_batch(session: Any, padded: Ints, mask: Ints) -> Floats:
    """For each text the sum of its tokens' states, which has the direction of their mean."""
    inputs = {"input_ids": padded, "attention_mask": mask, "token_type_ids": np.zeros_like(padded)}
    states = session.run(None, inputs)[0]  # by text, token and dimension
    sums: Floats = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
    return sums
