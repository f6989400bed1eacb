"""Verified admission: its error rates, FEVER-symmetric with a local solver, and transfer to HotpotQA."""

import argparse
from pathlib import Path

from benchmarks.quality.admission import errors, fever, transfer, tuning

PARTS = {
    "errors": lambda given: errors.rates(given.trials),
    "tuning": lambda given: tuning.prompt_and_k(given.data),
    "fever": lambda given: fever.compare(given.data, given.groups, given.k),
    "transfer": lambda given: transfer.to_hotpotqa(given.data, given.k),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of the data sets; `errors` needs none")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--groups", type=int, help="how many FEVER groups; by default all")
    parser.add_argument(
        "-k", type=int, choices=range(1, 6), default=1, help="how many memories the solver reads"
    )
    parser.add_argument("--trials", type=int, default=500, help="simulated trials a cell")
    arguments = parser.parse_args()
    if arguments.data is None and arguments.only != ["errors"]:
        parser.error("give the folder of the data sets, or --only errors")
    for name in arguments.only:
        PARTS[name](arguments)


if __name__ == "__main__":
    main()
