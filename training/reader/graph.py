"""The reader's computation for ONNX Runtime. It names the weights, and holds none."""

from collections.abc import Mapping
from typing import Any

from onnx import TensorProto, helper

from fieldmem_core.values.arrays import Floats
from training.reader.shape import EPSILON, HEADS, LAYERS, WIDTH

_FUSED = "com.microsoft"  # ONNX Runtime's own operators


def serialised(weights: Mapping[str, Floats]) -> bytes:
    """From one pair's embedded tokens to its logit. Only the weights' shapes and types are read."""
    nodes: list[Any] = []

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [str(len(nodes))], **attributes))
        return str(len(nodes) - 1)

    def linear(states: str, name: str) -> str:
        matrix = (f"{name}.weight", f"{name}.weight.scale", "", f"{name}.bias")
        return node("DynamicQuantizeMatMul", states, *matrix, domain=_FUSED)

    def normalised(states: str, name: str) -> str:
        scaling = (f"{name}.LayerNorm.weight", f"{name}.LayerNorm.bias")
        return node("LayerNormalization", states, *scaling, epsilon=EPSILON)

    states = normalised("states", "bert.embeddings")
    for number in range(LAYERS):
        layer = f"bert.encoder.layer.{number}"
        keys, values = (linear(states, f"{layer}.attention.self.{name}") for name in ("key", "value"))
        if number == LAYERS - 1:  # only its first token is read
            states = node("Gather", states, node("Constant", value_ints=[0]), axis=1)
        queries = linear(states, f"{layer}.attention.self.query")
        mixed = node("MultiHeadAttention", queries, keys, values, num_heads=HEADS, domain=_FUSED)
        attended = linear(mixed, f"{layer}.attention.output.dense")
        states = normalised(node("Add", states, attended), f"{layer}.attention.output")
        inner = node("Gelu", linear(states, f"{layer}.intermediate.dense"), domain=_FUSED)
        states = normalised(node("Add", states, linear(inner, f"{layer}.output.dense")), f"{layer}.output")
    pooled = node(
        "Gemm", node("Flatten", states), "bert.pooler.dense.weight", "bert.pooler.dense.bias", transB=1
    )
    logit = node("Gemm", node("Tanh", pooled), "classifier.weight", "classifier.bias", transB=1)
    graph = helper.make_graph(
        nodes,
        "reader",
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "tokens", WIDTH])],
        [helper.make_tensor_value_info(logit, TensorProto.FLOAT, [1, 1])],
        [_named(name, values) for name, values in sorted(weights.items())],
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    written: bytes = helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
    return written


def _named(name: str, values: Floats) -> Any:
    tensor = TensorProto(
        name=name, dims=values.shape, data_type=helper.np_dtype_to_tensor_dtype(values.dtype)
    )
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="given at run time")
    return tensor
