"""The reader under ONNX Runtime, with its matrices in 8 bits."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from fieldmem_core.models import hub, onnx
from fieldmem_core.values.arrays import Floats

SOURCE = hub.Source("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 90)
DELTA = Path(__file__).with_name("delta.npz")
GRAPH = Path(__file__).with_name("graph.onnx")

WORDS, POSITIONS, SEGMENTS = (
    f"bert.embeddings.{name}_embeddings.weight" for name in ("word", "position", "token_type")
)

_MOST_TOKENS = 128  # of a question and its passage together
_MOST_CHARACTERS = 1000  # of either; more would only be cut after being split into tokens
_LARGEST_WEIGHT = 63  # with all 8 bits, sums overflow on processors that have AVX2 and no VNNI


class Reader:
    """The model, loaded. Creating one downloads its base, unless that is cached."""

    def __init__(self, delta: Path = DELTA) -> None:
        self._tokenizer = pair_tokenizer()
        weights = load_file(SOURCE.fetch("model.safetensors"))
        with np.load(delta) as tuned:
            _add(weights, tuned)
        self._tables = [weights.pop(name) for name in (WORDS, POSITIONS, SEGMENTS)]
        self._session = onnx.session(GRAPH.read_bytes(), as_graph_takes(weights))

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """One pair at a time, which needs no padding and keeps a score from depending on the other pairs."""
        words, positions, segments = self._tables
        logits = []
        for question, passage in pairs:
            tokens = self._tokenizer.encode(question[:_MOST_CHARACTERS], passage[:_MOST_CHARACTERS])
            states = words[tokens.ids] + positions[: len(tokens)] + segments[tokens.type_ids]
            logits.append(self._session.run(None, {"states": states[None]})[0].item())
        return np.array(logits)


def pair_tokenizer() -> Tokenizer:
    tokenizer = SOURCE.tokenizer()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return tokenizer


def as_graph_takes(weights: Mapping[str, Floats]) -> dict[str, Floats]:
    """Each matrix of the encoder becomes integers, with a scale for each of its outputs."""
    taken: dict[str, Any] = {}
    for name, values in weights.items():
        if values.ndim == 2 and ".encoder." in name:
            scale = np.abs(values).max(axis=1) / _LARGEST_WEIGHT
            taken[name] = np.ascontiguousarray(np.rint(values.T / scale), np.int8)
            taken[f"{name}.scale"] = scale
        elif values.dtype == np.float32:
            taken[name] = values
    return taken


def shared_model() -> Reader:
    return onnx.of_this_process(Reader)


def _add(weights: dict[str, Floats], delta: Mapping[str, Floats]) -> None:
    """A matrix changes by the product of two thin ones."""
    for name in weights:
        if name in delta:
            weights[name] = weights[name] + delta[name]
        elif f"{name}.up" in delta:
            up, down = (delta[f"{name}.{part}"].astype(np.float32) for part in ("up", "down"))
            weights[name] = weights[name] + up @ down
