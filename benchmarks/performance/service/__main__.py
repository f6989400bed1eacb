"""The HTTP service: what it adds to a recall, and what it loses or leaks while workers are killed."""

import argparse
from pathlib import Path

from benchmarks.performance.service import crowd, latency


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = parser.add_subparsers(dest="measure", required=True)
    timed = measures.add_parser("latency", help=latency.__doc__)
    timed.add_argument("data", type=Path, help="a folder that holds locomo, realtalk and longmemeval")
    timed.add_argument("--sizes", nargs="+", type=int, default=[1_000, 10_000])
    killed = measures.add_parser("crowd", help="Many clients, while workers are killed. Needs Linux.")
    killed.add_argument("--database", required=True, help="the URL of a PostgreSQL database to write to")
    killed.add_argument("--chroma", required=True, help="that of a Chroma server")
    killed.add_argument("--seconds", type=float, default=240)
    arguments = parser.parse_args()
    if arguments.measure == "latency":
        latency.measure(arguments.data, arguments.sizes)
    else:
        crowd.measure({"database": arguments.database, "chroma": arguments.chroma}, arguments.seconds)


if __name__ == "__main__":
    main()
