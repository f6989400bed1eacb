"""Many spaces, one huge space, and many workers on one folder."""

import argparse
import shutil
import sys
import time

from benchmarks.performance.scale import cold, forgetting, one_space, opening, resident, stores, workers

MEASURES = {
    "resident": resident.measure,
    "open": opening.measure,
    "huge": one_space.measure,
    "chroma": one_space.measure_with_chroma,
    "forget": forgetting.measure,
    "cold": cold.measure,
    "workers": workers.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--memories", type=int, default=1_000_000, help="in each of the two large stores")
    parser.add_argument(
        "--keep", action="store_true", help="keep the large stores, about 10 GB, for next time"
    )
    arguments = parser.parse_args()
    if arguments.memories <= 0 or arguments.memories % stores.SEED:
        parser.error(f"--memories must be a positive multiple of {stores.SEED}")
    for name in arguments.only:
        start = time.perf_counter()
        MEASURES[name](arguments.memories)
        print(f"({name} took {time.perf_counter() - start:.0f} s)\n", file=sys.stderr)
    if not arguments.keep:
        shutil.rmtree(stores.kept_folder(), ignore_errors=True)


if __name__ == "__main__":
    main()
