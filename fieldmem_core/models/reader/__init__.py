"""The built-in reranker: a cross-encoder, tuned to correct the field's ranking of a chat's turns.

`model` loads and runs it. Its base comes from the hub. `delta.npz` holds what tuning added to that, and
`graph.onnx` the computation without any weights. `training/reader/` makes both.
"""
