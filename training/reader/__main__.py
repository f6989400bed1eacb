"""Tune the reader on the model-written chats, on a GPU if there is one."""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file

from fieldmem_core.models.reader import model
from training.reader import chats, graph, near_misses, tuning
from training.reader.network import Network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument(
        "--out", type=Path, default=model.DELTA.parent, help="the package's folder by default"
    )
    options = parser.parse_args()
    torch.manual_seed(0)
    network = Network("cuda" if torch.cuda.is_available() else "cpu")
    base = load_file(model.SOURCE.fetch("model.safetensors"))
    for table in (model.WORDS, model.POSITIONS, model.SEGMENTS):
        del base[table]
    (options.out / model.GRAPH.name).write_bytes(graph.serialised(model.as_graph_takes(base)))
    for loss in tuning.passes(network, list(near_misses.of(chats.read_all())), options.passes):
        print(f"loss {loss:.3f}", flush=True)
        np.savez_compressed(options.out / model.DELTA.name, allow_pickle=False, **network.saved())


if __name__ == "__main__":
    main()
