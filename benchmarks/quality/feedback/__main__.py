"""What feedback does to later recalls, and what the repair loop gains."""

import argparse
from pathlib import Path

from benchmarks.quality.feedback import lasting, loop

PARTS = {"lasting": lasting.run, "loop": loop.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    arguments = parser.parse_args()
    PARTS[arguments.part](arguments.data)


if __name__ == "__main__":
    main()
