"""One `forget`, which reads the whole file to clear what SQLite leaves in its pages."""

import tempfile
import time
from pathlib import Path

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores, synthetic
from benchmarks.performance.scale.processes import apart
from benchmarks.performance.timing import figures
from fieldmem_core.store.sql.sqlite import FILE


def measure(memories: int) -> None:
    with tempfile.TemporaryDirectory() as small:
        with stores.opened(Path(small)) as memory:
            memory.space(stores.name(0)).add_many(synthetic.messages(stores.SMALL_SPACE, 0))
        folders = {
            f"{stores.SMALL_SPACE} memories": Path(small),
            "many spaces": stores.many(memories),
            "one space": stores.huge(memories),
        }
        rows = [
            [name, *figures((folder / FILE).stat().st_size / 2**20, *(apart(_forget, folder) for _ in "12"))]
            for name, folder in folders.items()
        ]
    print("One `forget`, in ms. A store's first also clears what all earlier writes left behind.\n")
    print_table(["store", "MB", "first", "second"], rows)


def _forget(folder: Path) -> float:
    memory = stores.opened(folder)
    memory._store.worker.stop()  # or it would start to fill Chroma meanwhile
    space = memory.space(stores.name(0))
    id = next(f"m{n}" for n in range(stores.SMALL_SPACE) if space.get(f"m{n}"))
    start = time.perf_counter()
    assert space.forget(id)
    return 1000 * (time.perf_counter() - start)
