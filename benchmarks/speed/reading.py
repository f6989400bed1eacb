"""How long `recall` takes."""

from contextlib import ExitStack
from statistics import median
from typing import Any

import numpy as np

from benchmarks.harness import percent, print_table, share_found
from benchmarks.speed.bare import open_collection, top_ten
from benchmarks.speed.workload import SPACE, Kept, Workload, opened
from benchmarks.timing import Arm, figure, figures, interleave
from fieldmem_core import Space
from fieldmem_core.models.embedder import Embedder

_WARM_UP = 5


def recall(work: Workload) -> None:
    embedder, hands = Embedder("default"), work.deal(len(work.stores), 250 + _WARM_UP)
    arms: dict[tuple[int, str], Arm] = {}
    with ExitStack() as stack:
        for kept, questions in zip(work.stores, hands, strict=True):
            space = stack.enter_context(opened(kept.fieldmem)).space(SPACE)
            collection = stack.enter_context(open_collection(kept.chroma))
            arms[kept.size, "recall"] = _recalling(space, kept, questions)
            arms[kept.size, "bare"] = _searching(embedder, collection, questions)
        arms[0, "embed"] = lambda call: embedder.query(hands[0][call])
        times = {key: each[_WARM_UP:] for key, each in interleave(arms, len(hands[0])).items()}
    rows, before = [], None
    for kept in work.stores:
        own, bare = median(times[kept.size, "recall"]), median(times[kept.size, "bare"])
        tail = float(np.percentile(times[kept.size, "recall"], 99))
        growth = figure(own / before) if before else ""
        rows.append([f"{kept.size:,}", *figures(own, bare, own / bare, tail, tail / own), growth])
        before = own
    embedding = times[0, "embed"]
    print(f"`recall`: median ms of {len(embedding)} questions; embedding one, {figure(median(embedding))}.\n")
    print_table(
        ["messages", "recall", "embed + Chroma query", "ratio", "p99", "p99 / median", "/ previous size"],
        rows,
    )


def candidates(work: Workload) -> None:
    hands = work.deal(2 * len(work.stores), 40 + _WARM_UP)
    spaces: dict[tuple[int, str], Space] = {}
    arms: dict[tuple[int, str], Arm] = {}
    rows = []
    with ExitStack() as stack:
        for kept in work.stores:
            for way, settings in (("default", {}), ("chroma", {"exact_limit": 0})):
                space = stack.enter_context(opened(kept.fieldmem, **settings)).space(SPACE)
                arms[kept.size, way] = _recalling(space, kept, hands[len(arms)])
                spaces[kept.size, way] = space
        times = interleave(arms, len(hands[0]))
        for kept in work.stores:
            keys = (kept.size, "default"), (kept.size, "chroma")
            exact, rough = (median(times[key][_WARM_UP:]) for key in keys)
            found = [percent(_evidence(spaces[key], kept)) for key in keys]
            rows.append([f"{kept.size:,}", *figures(exact, rough, rough / exact), *found])
    print(
        "The default's exact search, and candidates from Chroma (`exact_limit=0`): median ms, and evidence "
        f"recall@10 of one LoCoMo conversation's {len(work.stores[0].labelled)} questions.\n"
    )
    print_table(["messages", "exact", "candidates", "ratio", "recall, exact", "recall, candidates"], rows)


def _recalling(space: Space, kept: Kept, questions: list[str]) -> Arm:
    return lambda call: space.recall(questions[call], 10, now=kept.now)


def _searching(embedder: Embedder, collection: Any, questions: list[str]) -> Arm:
    return lambda call: top_ten(collection, embedder.query(questions[call]))


def _evidence(space: Space, kept: Kept) -> list[float]:
    return [
        share_found(question.evidence, (hit.id for hit in space.recall(question.text, 10, now=question.now)))
        for question in kept.labelled
    ]
