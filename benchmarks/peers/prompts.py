"""What mem0's ten best hits show of what a request needs, scored as ours are."""

import argparse
import tempfile
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks import requests
from benchmarks.harness import percent, print_table, share_found
from benchmarks.peers.with_mem0 import Mem0Chroma
from benchmarks.performance.corpus import spoken
from benchmarks.performance.timing import HeldVectors
from benchmarks.requests import History, Request, holds, plain

# In the other sets, ten whole messages are far more than 1,000 tokens.
SETS = (requests.WRITTEN, "periods", "cues", "errands", "locomo", "realtalk")


def score(history: History, request: Request, ids: list[str]) -> float:
    if request.kind == "period":
        return float(np.mean([id in request.evidence for id in ids]))
    if not request.needs:
        return share_found(request.evidence, ids)
    shown = plain(" ".join(message["text"] for message in history.messages if message["id"] in ids))
    return float(np.mean([holds(shown, runs) for runs in request.needs]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the quiz sets and the folder requests")
    data = parser.parse_args().data
    scores = defaultdict(list)
    for history in (history for name in SETS for history in requests.load(data, name)):
        asked = [request for request in history.requests if not request.fitted]
        if asked:
            vectors = HeldVectors(map(spoken, history.messages))
            with tempfile.TemporaryDirectory() as folder, closing(Mem0Chroma(Path(folder), vectors)) as mem0:
                mem0.load(history.messages)
                scores[history.set] += [
                    score(history, each, mem0.search(each.text, datetime.now())) for each in asked
                ]
    print_table(
        ["%", "of", Mem0Chroma.name], [[name, len(each), percent(each)] for name, each in scores.items()]
    )


if __name__ == "__main__":
    main()
