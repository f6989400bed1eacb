"""fieldmem beside other memory libraries on LoCoMo. Install benchmarks/requirements.txt first."""

import argparse
import random
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.datasets import History, locomo
from benchmarks.harness import percent, print_table
from benchmarks.peers.measure import Result, at_size, conversations
from benchmarks.peers.plot import draw
from benchmarks.peers.system import System
from benchmarks.peers.with_fieldmem import Fieldmem
from benchmarks.peers.with_langgraph import LangGraph
from benchmarks.peers.with_llamaindex import LlamaIndex
from benchmarks.peers.with_mem0 import Mem0Chroma, Mem0Qdrant
from benchmarks.performance.corpus import Corpus
from benchmarks.performance.timing import figure, figures

SYSTEMS: list[type[System]] = [Fieldmem, Mem0Qdrant, Mem0Chroma, LlamaIndex, LangGraph]
PARTS = ["locomo", "subsample", "size"]

_SAMPLED_QUESTIONS = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="its file or folder")
    parser.add_argument("--data", type=Path, help="holds realtalk and longmemeval (default: beside LoCoMo)")
    parser.add_argument("--conversations", type=int, help="use only the first few")
    parser.add_argument("--size", type=int, default=10_000, help="messages in the comparison with mem0")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plot", type=Path, help="where to write the plot of recall against latency")
    arguments = parser.parse_args()
    if arguments.plot and arguments.only == ["size"]:
        parser.error("--plot needs the part locomo or subsample")
    histories = list(locomo(arguments.locomo))[: arguments.conversations]
    print(
        "Times are without the embedder. mem0's LLM extraction is not measured. fieldmem's `add` returns "
        "once the text is on disk, and indexes it afterwards; only fieldmem and mem0 write to disk.\n"
    )
    points = _whole(histories) if "locomo" in arguments.only else {}
    if "subsample" in arguments.only:
        sampled = _subsample(histories)
        points |= {f"{name} (subsample)": each for name, each in sampled.items() if name not in points}
    if arguments.plot:
        draw(points, Fieldmem.name, arguments.plot)
    if "size" in arguments.only:
        folder = arguments.locomo if arguments.locomo.is_dir() else arguments.locomo.parent
        _size(Corpus(arguments.locomo, arguments.data or folder.resolve().parent).history(arguments.size))


def _whole(histories: list[History]) -> dict[str, Result]:
    results = conversations(SYSTEMS, histories)
    print(f"LoCoMo: {len(results[Fieldmem.name].found)} questions, {len(histories)} of its conversations.\n")
    _report(SYSTEMS, results)
    return results


def _subsample(histories: list[History]) -> dict[str, Result]:
    """rotalabs-fieldmem is too slow for the whole set, so all are run again on what it gets."""
    from benchmarks.peers.with_rotalabs import Rotalabs  # brings JAX, which nothing else needs

    history, kinds = _sampled(min(histories, key=lambda each: len(each.items))), [*SYSTEMS, Rotalabs]
    results = conversations(kinds, [history])
    print(
        f"A subsample: {len(history.questions)} questions about the {len(history.items)} messages of one.\n"
    )
    _report(kinds, results)
    return results


def _size(history: History) -> None:
    results = at_size(Fieldmem, [Mem0Qdrant, Mem0Chroma], _sampled(history))
    times = {name: median(result.search) for name, result in results.items()}
    print(f"Search among {len(history.items):,} messages: {len(results[Fieldmem.name].search)} questions.\n")
    print_table(
        ["", "median ms", "/ fieldmem"],
        [[name, *figures(time, time / times[Fieldmem.name])] for name, time in times.items()],
    )


def _sampled(history: History) -> History:
    count = min(_SAMPLED_QUESTIONS, len(history.questions))
    return replace(history, questions=random.Random(0).sample(history.questions, count))


def _report(kinds: list[type[System]], results: dict[str, Result]) -> None:
    print_table(
        ["", "recall@10", "add, median ms", "search, median ms", "versions"],
        [
            [
                kind.name,
                percent(results[kind.name].found, interval=True),
                figure(median(results[kind.name].add)),
                figure(median(results[kind.name].search)),
                ", ".join(f"{package} {version(package)}" for package in kind.packages),
            ]
            for kind in kinds
        ],
    )


if __name__ == "__main__":
    main()
