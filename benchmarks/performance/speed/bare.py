"""A vector search with no fieldmem in it. As a script: `CHROMA MODEL TOKENIZER QUESTION`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np


@contextmanager
def open_collection(folder: Path) -> Iterator[Any]:
    import chromadb

    client: Any = chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))
    with closing(client):
        yield client.get_or_create_collection(
            "messages", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )


def top_ten(collection: Any, vector: Any) -> list[str]:
    texts: list[str] = collection.query(vector[None], n_results=10, include=["documents", "distances"])[
        "documents"
    ][0]
    return texts


def plain_model(model: str, tokenizer: str) -> Callable[[str], Any]:
    """The full-precision model, with ONNX Runtime's defaults."""
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    if hasattr(os, "sched_getaffinity"):  # the default counts the host's cores, not the container's
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    words = Tokenizer.from_file(tokenizer)
    words.no_padding()

    def embed(text: str) -> Any:
        ids = np.array([words.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, inputs)[0][0].mean(0)

    return embed


def main(folder: str, model: str, tokenizer: str, question: str) -> None:
    vector = plain_model(model, tokenizer)(question)
    with open_collection(Path(folder)) as collection:
        print(*top_ten(collection, vector), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
