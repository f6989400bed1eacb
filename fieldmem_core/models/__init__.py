"""The models that fieldmem runs or calls, each behind one checked interface and loaded on first use.

`embedder` wraps any embedder, of which `minilm` is the default, and `calibration` measures how its cosines
are to be read. `reranker`, `tokenizer` and `llm` are optional. `weights` declares the features of our own
small linear models, and reads the weights that `training/` fitted for them. A model that fails raises
`ModelError`.
"""
