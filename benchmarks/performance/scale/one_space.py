"""Recall from one huge space, beside one of 10,000: without Chroma, with it embedded, and with its server."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores, synthetic
from benchmarks.performance.scale.processes import apart, resident_mb
from benchmarks.performance.timing import figures, interleave
from fieldmem_core.models.embedder import Embedder

_WARM = 30
_COLUMNS = [
    "first answer, s",
    "warm, ms",
    "slowest warm",
    "MB above start",
    "at the peak",
    "the cache's count",
]


def measure(memories: int) -> None:
    rows = [[f"{size:,}", *apart(_recall, stores.huge(size))] for size in (stores.SEED, memories)]
    print(f"One space of {memories:,} memories. A warm recall includes the default embedder's time.\n")
    print_table(["memories", *_COLUMNS], rows)


def measure_with_chroma(memories: int) -> None:
    small, folder = stores.huge(stores.SEED), stores.huge_in_chroma(memories)
    rows = [[f"{stores.SEED:,}", *apart(_recall, small)], ["embedded", *apart(_recall, folder)]]
    with _server_for(folder) as (url, pid):
        rows.append(["server", *apart(_recall, folder, url)])
        held_by_server = resident_mb(pid=pid)
    print(f"One space of {memories:,} memories, all in Chroma. Its server holds {held_by_server:,.0f} MB.\n")
    print_table(["Chroma", *_COLUMNS], rows)
    print("The first write to that space, and its flush into embedded Chroma.\n")
    print_table(["", "add, ms", "flush, s", "MB above start"], [["first write", *apart(_write, folder)]])


def _recall(folder: Path, chroma: str | None = None) -> list[str]:
    questions, embedder = synthetic.questions(1 + _WARM), Embedder("default")
    embedder.query(questions[0])
    start, began = resident_mb(), time.perf_counter()
    memory = stores.opened(folder, chroma=chroma)
    space = memory.space(stores.name(0))
    space.recall(questions.pop())
    first = time.perf_counter() - began

    def recall(call: int) -> None:
        # The store's own embedder costs next to nothing.
        embedder.query("What did I say about the boiler last spring?")
        space.recall(questions[call])

    warm = interleave({"recall": recall}, _WARM)["recall"]
    sizes = resident_mb() - start, resident_mb(peak=True) - start, memory._store.cache.nbytes / 2**20
    return figures(first, float(np.median(warm)), max(warm), *sizes)


def _write(folder: Path) -> list[str]:
    start = resident_mb()
    with stores.opened(folder) as memory:
        began = time.perf_counter()
        memory.space(stores.name(0)).add("The boiler was serviced in May.")
        added = time.perf_counter()
        memory.flush()
        return figures(1000 * (added - began), time.perf_counter() - added, resident_mb() - start)


@contextmanager
def _server_for(folder: Path) -> Iterator[tuple[str, int]]:
    """Its URL and its process. It gets a copy of the embedded index, since filling another takes as long."""
    import chromadb

    (index,) = (folder / "chroma").iterdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(index, Path(scratch) / "index")
        program = Path(sys.executable).with_name("chroma")
        command = [program, "run", "--path", copy, "--host", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                url = f"http://127.0.0.1:{port}"
                with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as client:
                    client.get(f"{url}/api/v2/heartbeat")
                settings = chromadb.config.Settings(anonymized_telemetry=False)
                collection = chromadb.HttpClient("127.0.0.1", port, settings=settings).get_collection(
                    "memories"
                )
                collection.modify(name=f"fieldmem-{index.name}")
                collection.query(synthetic.embed(["warm"]))  # a server is long up when a worker starts
                yield url, server.pid
            finally:
                server.kill()
