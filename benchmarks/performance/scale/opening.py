"""How long a store takes to open."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.harness import print_table
from benchmarks.performance.scale import stores
from benchmarks.performance.timing import figures, interleave
from fieldmem_core.store.sql.sqlite import FILE

_TIMES = 50


def measure(memories: int) -> None:
    with tempfile.TemporaryDirectory() as empty:
        stores.opened(Path(empty)).close()
        folders = {
            "empty": Path(empty),
            "many spaces": stores.many(memories),
            "one space": stores.huge(memories),
        }
        times = interleave(
            {name: lambda _, f=folder: stores.opened(f).close() for name, folder in folders.items()}, _TIMES
        )
        ms = {name: median(each) for name, each in times.items()}
        rows = [
            [name, *figures((folder / FILE).stat().st_size / 2**20, ms[name], ms[name] / ms["empty"])]
            for name, folder in folders.items()
        ]
    print(f"Opening and closing a store of {memories:,} memories: median of {_TIMES}.\n")
    print_table(["store", "MB", "ms", "/ empty"], rows)
