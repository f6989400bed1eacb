"""Memory over time: capacity, corrections, coupling, the paper's ranking, and the cost of evolving."""

import argparse
from pathlib import Path

from benchmarks.quality.lifetime import capacity, coupling, evolving, ranking

MEASURES = {
    "capacity": capacity.unseen_questions,
    "topics": capacity.topics_in_use,
    "corrections": ranking.corrections,
    "paper": ranking.paper,
    "turns": ranking.after_turns,
    "dealt": coupling.dealt,
    "distrust": coupling.distrust,
    "evolving": evolving.against_scipy,
    "gaps": evolving.gaps,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    arguments = parser.parse_args()
    for name in arguments.only:
        MEASURES[name](arguments.data)


if __name__ == "__main__":
    main()
