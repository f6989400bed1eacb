"""What the built-in reader gains and costs, beside no reranker and the stock cross-encoder.

The stock one needs the extra `sentence-transformers`.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.datasets import CUTOFF, FITTED_CONVERSATIONS, LOADERS, History
from benchmarks.harness import percent, print_table, scratch_memory, share_found
from fieldmem_core.models.reader.model import SOURCE
from fieldmem_core.recall.stages import cross_encoder

# The setting, and what differs from the reader's own way.
ARMS: dict[str, tuple[str | None, dict[str, Any]]] = {
    "no reranker": (None, {}),
    "builtin": ("builtin", {}),
    "builtin, 8 deep": ("builtin", {"depth": 8}),
    "builtin, always 30 deep": ("builtin", {"depth": 30, "sure": 1}),
    "stock": (SOURCE.repository, {}),
}


class Result(NamedTuple):
    found: float
    first: float
    is_multi_hop: bool
    ms: float


def measure(histories: Sequence[History], k: int, arm: str, every: int = 1) -> list[Result]:
    reranker, changes = ARMS[arm]
    results = []
    way = cross_encoder.BUILT_IN._replace(**changes)
    with scratch_memory(reranker=reranker) as memory, patch.object(cross_encoder, "BUILT_IN", way):
        memory.warm_up()
        for history in histories:
            space = memory.space(history.name)
            space.add_many(history.items)
            memory.flush()
            for question in history.questions[::every]:
                start = time.perf_counter()
                ids = [hit.id for hit in space.recall(question.text, k, now=question.now)]
                ms = 1000 * (time.perf_counter() - start)
                found, first = (share_found(question.evidence, each) for each in (ids, ids[:1]))
                results.append(Result(found, first, question.category == "multi-hop", ms))
    return results


def plot(results: dict[str, list[Result]], title: str, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.6), layout="constrained")
    for axes, (label, column) in zip(figure.subplots(1, 2), (("recall@10", 0), ("recall@1", 1)), strict=True):
        for arm, found in results.items():
            axes.scatter(
                mean(each.ms for each in found), 100 * mean(each[column] for each in found), label=arm
            )
        axes.set(xscale="log", xlabel="mean time of a recall, ms", ylabel=f"{label} on {title}, %")
        axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("dataset", choices=LOADERS)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--left-out", action="store_true", help="not the chats that the blend was chosen on")
    parser.add_argument("--every", type=int, default=1, help="ask only each nth question")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    histories = list(LOADERS[options.dataset](options.data / options.dataset))
    histories = histories[FITTED_CONVERSATIONS if options.left_out else 0 :]
    k = CUTOFF[options.dataset]
    results = {arm: measure(histories, k, arm, options.every) for arm in options.arms}
    rows = [
        [
            arm,
            percent([each.found for each in found], interval=True),
            percent([each.first for each in found]),
            percent([each.found for each in found if each.is_multi_hop] or [float("nan")]),
            *(f"{middle(each.ms for each in found):.0f}" for middle in (median, mean)),
        ]
        for arm, found in results.items()
    ]
    print_table(["", f"recall@{k}", "recall@1", "multi-hop", "median ms", "mean ms"], rows)
    if options.plot:
        plot(results, options.dataset, options.plot)


if __name__ == "__main__":
    main()
