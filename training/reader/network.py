"""The cross-encoder under torch. Its base is frozen, and a small delta is learned."""

from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from fieldmem_core.models.reader.model import POSITIONS, SEGMENTS, SOURCE, WORDS, pair_tokenizer
from fieldmem_core.values.arrays import Floats
from training.reader.shape import EPSILON, HEADS, LAYERS, WIDTH

_RANK = 16  # of each matrix's change


class Network:
    def __init__(self, device: str) -> None:
        self._device = device
        self._tokenizer = pair_tokenizer()
        self._base = load_file(SOURCE.fetch("model.safetensors"), device=device)
        self.delta: dict[str, Tensor] = {}
        for name, values in self._base.items():
            if values.ndim == 2 and (".encoder." in name or ".pooler." in name):
                outputs, inputs = values.shape
                self.delta[f"{name}.down"] = torch.randn(_RANK, inputs).to(device) / inputs**0.5
                self.delta[f"{name}.up"] = values.new_zeros(outputs, _RANK)
            elif name == "classifier.weight":
                self.delta[name] = torch.zeros_like(values)
        for values in self.delta.values():
            values.requires_grad_()

    def __call__(self, question: str, passages: Sequence[str]) -> Tensor:
        """The tokens of all pairs lie end to end, since padding would be a third of the work."""
        pairs = [self._tokenizer.encode(question, passage) for passage in passages]
        lengths = torch.tensor([len(pair) for pair in pairs], device=self._device)
        is_token = torch.arange(int(lengths.max()), device=self._device) < lengths[:, None]
        states = self._base[WORDS][[token for pair in pairs for token in pair.ids]]
        states += self._base[POSITIONS][is_token.nonzero()[:, 1]]
        states += self._base[SEGMENTS][[segment for pair in pairs for segment in pair.type_ids]]
        states = self._normalised(states, "bert.embeddings")
        is_first = torch.zeros_like(is_token)
        is_first[:, 0] = True
        for number in range(LAYERS):
            # Of the last layer, only each pair's first token is read.
            states = self._layer(states, is_token, is_first if number == LAYERS - 1 else is_token, number)
        return self._linear(self._linear(states, "bert.pooler.dense").tanh(), "classifier")[:, 0]

    def saved(self) -> dict[str, Floats]:
        return {name: values.detach().cpu().numpy().astype(np.float16) for name, values in self.delta.items()}

    def _layer(self, states: Tensor, is_token: Tensor, is_wanted: Tensor, number: int) -> Tensor:
        layer = f"bert.encoder.layer.{number}"

        def heads(flat: Tensor, name: str, places: Tensor) -> Tensor:
            padded = flat.new_zeros(*places.shape, WIDTH)
            padded[places] = self._linear(flat, f"{layer}.attention.self.{name}")
            return padded.unflatten(2, (HEADS, -1)).transpose(1, 2)

        wanted = states[is_wanted[is_token]]
        mixed = functional.scaled_dot_product_attention(
            heads(wanted, "query", is_wanted),
            heads(states, "key", is_token),
            heads(states, "value", is_token),
            is_token[:, None, None],
        )
        attended = self._linear(
            mixed.transpose(1, 2).flatten(2)[is_wanted], f"{layer}.attention.output.dense"
        )
        states = self._normalised(wanted + attended, f"{layer}.attention.output")
        inner = functional.gelu(self._linear(states, f"{layer}.intermediate.dense"))
        return self._normalised(states + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output")

    def _linear(self, states: Tensor, name: str) -> Tensor:
        weight = f"{name}.weight"
        bias = self._base[f"{name}.bias"]
        if weight in self.delta:
            return functional.linear(states, self._base[weight] + self.delta[weight], bias)
        thin = states @ self.delta[f"{weight}.down"].T
        return functional.linear(states, self._base[weight], bias).addmm(thin, self.delta[f"{weight}.up"].T)

    def _normalised(self, states: Tensor, name: str) -> Tensor:
        scale, bias = (self._base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, (WIDTH,), scale, bias, EPSILON)
