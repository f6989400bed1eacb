"""Peak memory of importing a ChatGPT export.

    python -m benchmarks.performance.large_import MEGABYTES FOLDER

Run it once for each size. FOLDER must be new, and is left for you to remove.
"""

import argparse
import json
import os
import random
import resource
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from fieldmem_core import FieldMemory

_VECTORS = np.random.default_rng(0).standard_normal((4096, 32), dtype=np.float32)


def quick_embedder(texts: Sequence[str]) -> Any:
    return _VECTORS[[crc32(text.encode()) % len(_VECTORS) for text in texts]]


def write_export(path: Path, megabytes: float, hidden: int) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(5000)]
    with path.open("w", encoding="utf-8") as file:
        for number in count():
            nodes = {}
            for turn in range(30):
                role = ("user", "tool", "assistant")[turn % 3]
                text = "x" * hidden if role == "tool" else "The " + " ".join(chance.choices(words, k=40))
                message = {
                    "author": {"role": role},
                    "create_time": 1_700_000_000 + 30 * number + turn,
                    "content": {"content_type": "text", "parts": [text]},
                }
                nodes[str(turn)] = {"parent": str(turn - 1), "message": message}
            file.write(("," if number else "[") + json.dumps({"id": f"c{number}", "mapping": nodes}))
            if file.tell() >= megabytes * 1e6:
                break
        file.write("]")


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6  # Linux counts in KiB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hidden", type=int, default=0, help="characters of tool output in each exchange")
    given = parser.parse_args()
    given.folder.mkdir(parents=True)
    write_export(export := given.folder / "conversations.json", given.megabytes, given.hidden)
    space = FieldMemory(given.folder / "store", embedder=quick_embedder).space("large")
    before, start = peak_megabytes(), time.perf_counter()
    report = space.import_file(export)
    print(
        f"{given.megabytes:g} MB, {report.added:,} memories, {time.perf_counter() - start:.0f} s: "
        f"peak {peak_megabytes():.0f} MB, {before:.0f} MB before the import",
        flush=True,
    )
    os._exit(0)  # closing would fill Chroma, which is not what is measured


if __name__ == "__main__":
    main()
