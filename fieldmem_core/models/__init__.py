"""The models that fieldmem runs or calls, each behind one checked interface and loaded on first use.

`embedder` wraps any embedder: `minilm`, the default, and `granite`, both from the `hub`; or one `by_name`.
`calibration` measures how its cosines are to be read. `reranker`, `tokenizer` and `llm` are optional.
`intent` and `statements/` are our own readers of text. `weights` declares the features of our small linear
models, and reads the weights that `training/` fitted for them. A model that fails raises `ModelError`.
"""
