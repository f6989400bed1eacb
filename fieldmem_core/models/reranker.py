"""The optional cross-encoder."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from fieldmem_core.errors import ConfigError, FieldMemError, ModelError
from fieldmem_core.models.embedder import sentence_transformers
from fieldmem_core.models.failures import cause
from fieldmem_core.values.arrays import Floats


class Reranker:
    """Loads on first use."""

    def __init__(self, source: Any) -> None:
        if not (isinstance(source, str) or callable(source)):
            raise ConfigError(
                'reranker must be "builtin", a cross-encoder\'s name or folder, '
                "or a function from pairs to logits."
            )
        self._source = source
        self.is_builtin = isinstance(source, str) and source == "builtin"
        self._lock = threading.Lock()

    def load(self) -> Any:
        with self._lock:
            if isinstance(self._source, str):
                try:
                    self._source = _by_name(self._source)
                except FieldMemError:
                    raise
                except Exception as error:
                    raise ModelError(f"Cannot load the reranker {self._source}: {error}") from error
            return self._source

    def logits(self, question: str, texts: Sequence[str]) -> Floats:
        pairs = [(question, text) for text in texts]
        try:
            values = np.asarray(self._scores(pairs), float)
        except FieldMemError:
            raise
        except Exception as error:
            raise ModelError(f"The reranker raised {cause(error, [question, *texts])}") from error
        if values.shape != (len(texts),) or not np.isfinite(values).all():
            raise ModelError("The reranker must give one finite number for each pair.")
        return values

    def _scores(self, pairs: list[tuple[str, str]]) -> Any:
        """A function is called side by side, so that a slow service holds up no other recall."""
        model = self.load()
        if not hasattr(model, "predict"):
            return model(pairs)
        # A local model's tokenizer is not safe to share.
        with self._lock if hasattr(model, "tokenizer") else nullcontext():
            return model.predict(pairs, activation_fn=_unchanged, batch_size=8, show_progress_bar=False)


def _by_name(name: str) -> Any:
    if name != "builtin":
        return sentence_transformers().CrossEncoder(name)
    from fieldmem_core.models.reader.model import shared_model

    return shared_model()


def _unchanged(logits: Any) -> Any:
    return logits
