"""Evidence recall by ranking and category, through the public API."""

import argparse
from collections import defaultdict
from pathlib import Path

from rich.console import Console
from rich.progress import track

from benchmarks.datasets import CUTOFF, LOADERS
from benchmarks.harness import percent, print_table, scratch_memory, share_found


def measure(name: str, path: Path, rankings: list[str]) -> dict[str, dict[str, list[float]]]:
    """Each question's recall, by ranking and category."""
    scores: dict[str, dict[str, list[float]]] = {ranking: defaultdict(list) for ranking in rankings}
    with scratch_memory() as memory:
        for history in track(list(LOADERS[name](path)), name, console=Console(stderr=True), transient=True):
            space = memory.space(history.name)
            space.add_many(history.items)
            for question in history.questions:
                for ranking in rankings:
                    hits = space.recall(question.text, CUTOFF[name], now=question.now, ranking=ranking)
                    found = share_found(question.evidence, (hit.id for hit in hits))
                    scores[ranking]["all"].append(found)
                    scores[ranking][question.category].append(found)
                    scores[ranking]["recall@1"].append(share_found(question.evidence, [hits[0].id]))
            space.erase()
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=LOADERS)
    parser.add_argument("path", type=Path, help="its file or folder")
    parser.add_argument("--rankings", nargs="+", default=["vector", "hybrid", "field"])
    arguments = parser.parse_args()
    scores = measure(arguments.dataset, arguments.path, arguments.rankings)
    first = scores[arguments.rankings[0]]
    categories = ["all", *sorted(first.keys() - {"all", "recall@1"}), "recall@1"]
    print_table(
        [f"recall@{CUTOFF[arguments.dataset]}", *(f"{name} ({len(first[name])})" for name in categories)],
        [
            [ranking, *(percent(by[c], interval=c == "all") for c in categories)]
            for ranking, by in scores.items()
        ],
    )


if __name__ == "__main__":
    main()
