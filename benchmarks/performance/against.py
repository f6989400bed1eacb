"""This checkout's speed beside that of another, such as the last release, in one run.

Each checkout serves calls in a process of its own, through the public API. They take turns call by call.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.harness import print_table
from benchmarks.performance.corpus import Corpus, json_lines
from benchmarks.performance.timing import figures

HERE = Path(__file__).parents[2]
CALLS = 200
OPERATIONS = ("recall", "context", "add", "turn", "turn by put", "middleware")


class Checkout:
    def __init__(self, root: Path, folder: Path, messages: Path, embedder: str) -> None:
        worker = Path(__file__).with_name("against_worker.py")
        self.process = subprocess.Popen(
            [sys.executable, "-P", worker, folder, messages, embedder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "PYTHONPATH": str(root)},
        )
        assert Path(self.process.stdout.readline().strip()).is_relative_to(root.resolve())

    def milliseconds(self, operation: str, text: str) -> float:
        print(json.dumps([operation, text]), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def compare(other: Path, corpus: Corpus, size: int, embedder: str) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        messages = Path(scratch, "messages.jsonl")
        messages.write_text(json_lines(corpus.history(size).items), encoding="utf-8")
        arms = [
            Checkout(root, Path(scratch, str(n)), messages, embedder) for n, root in enumerate((other, HERE))
        ]
        for arm in arms:
            running.enter_context(arm.process)
        for operation in OPERATIONS:
            times: list[list[float]] = [[], []]
            for number, question in enumerate(corpus.questions()[:CALLS]):
                for arm in (number % 2, 1 - number % 2):
                    # Each text is new, because recent questions' vectors are kept.
                    times[arm].append(arms[arm].milliseconds(operation, f"{question} ({operation})"))
            for arm in arms:
                arm.milliseconds("flush", "")
            theirs, ours = map(median, times)
            rows.append([embedder, operation, *figures(theirs, ours, ours / theirs)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="another checkout of fieldmem")
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=10_000, help="messages in the space")
    parser.add_argument(
        "--embedders", nargs="+", default=["default", "trivial"], choices=["default", "trivial"]
    )
    arguments = parser.parse_args()
    corpus = Corpus(arguments.data / "locomo", arguments.data)
    rows = [
        row for name in arguments.embedders for row in compare(arguments.other, corpus, arguments.size, name)
    ]
    print_table(["embedder", "median ms", "other", "this", "ratio"], rows)


if __name__ == "__main__":
    main()
