"""The multilingual embedder: IBM's granite-embedding-107m-multilingual, an XLM-RoBERTa, run in NumPy."""

from collections.abc import Sequence
from functools import cache

import ml_dtypes  # noqa: F401  # teaches NumPy the weights' type, bfloat16
import numpy as np
from safetensors.numpy import load_file
from scipy.special import ndtr, softmax

from fieldmem_core.models import hub
from fieldmem_core.values.arrays import Floats, Ints

SOURCE = hub.Source(
    "ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5", 230
)

_LAYERS = 6
_HEADS = 12
_FIRST_POSITION = 2  # XLM-RoBERTa counts on from its padding token
_EPSILON = 1e-12


class Granite:
    """The model, loaded. Creating one downloads its files, unless they are cached."""

    def __init__(self) -> None:
        self._tokenizer = SOURCE.tokenizer()
        stored = load_file(SOURCE.fetch("model.safetensors"))
        self._words = stored.pop("embeddings.word_embeddings.weight")  # nine tenths of it, so left in 16 bits
        self._weights = {name: values.astype(np.float32) for name, values in stored.items()}

    def __call__(self, texts: Sequence[str]) -> Floats:
        return hub.in_batches(texts, self._tokenizer, self._embed_batch)

    def _embed_batch(self, tokens: Ints, mask: Ints) -> Floats:
        """For each text the state of its first token."""
        states = self._words[tokens].astype(np.float32)
        states += self._weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:][: tokens.shape[1]]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised(states, "embeddings")
        hidden = np.where(mask, 0, -np.inf).astype(np.float32)[:, None, None]
        for number in range(_LAYERS):
            layer = f"encoder.layer.{number}"
            attended = self._linear(self._attention(states, hidden, layer), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            inner = self._linear(states, f"{layer}.intermediate.dense")
            inner *= ndtr(inner)  # GELU
            states = self._normalised(
                states + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output"
            )
        first: Floats = states[:, 0]
        return first

    def _attention(self, states: Floats, hidden: Floats, layer: str) -> Floats:
        queries, keys, values = (
            self._linear(states, f"{layer}.attention.self.{name}")
            .reshape(*states.shape[:2], _HEADS, -1)
            .swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        shares = softmax(queries @ keys.swapaxes(2, 3) * queries.shape[-1] ** -0.5 + hidden, axis=-1)
        mixed: Floats = (shares @ values).swapaxes(1, 2).reshape(states.shape)
        return mixed

    def _linear(self, states: Floats, name: str) -> Floats:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        result: Floats = (flat + self._weights[f"{name}.bias"]).reshape(*states.shape[:2], -1)
        return result

    def _normalised(self, states: Floats, name: str) -> Floats:
        centred = states - states.mean(axis=-1, keepdims=True)
        unit = centred / np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + _EPSILON)
        scaled: Floats = (
            unit * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        )
        return scaled


@cache
def shared_model() -> Granite:
    """One model for all of a process's stores."""
    return Granite()
