"""How long `recall` takes."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median
from typing import Any

import numpy as np

from benchmarks.harness import percent, print_table, share_found
from benchmarks.performance.speed.bare import open_collection, plain_model, top_ten
from benchmarks.performance.speed.workload import SPACE, Kept, Workload, opened
from benchmarks.performance.timing import Arm, figure, figures, interleave
from fieldmem_core import Space
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.models.minilm import SOURCE

_CALLS = 250
_WARM_UP = 5
_BLOCK = 10
_SPINNING = 0.1  # seconds


def recall(work: Workload) -> None:
    embedder, hands = Embedder("default"), work.deal(len(work.stores), _CALLS + _WARM_UP)
    plain = plain_model(*map(SOURCE.fetch, ("onnx/model.onnx", "tokenizer.json")))
    arms: dict[tuple[int, str], Arm] = {}
    with ExitStack() as stack:
        for kept, questions in zip(work.stores, hands, strict=True):
            space = stack.enter_context(opened(kept.fieldmem)).space(SPACE)
            collection = stack.enter_context(open_collection(kept.chroma))
            arms[kept.size, "recall"] = _recalling(space, kept, questions)
            arms[kept.size, "bare"] = _searching(plain, collection, questions)
        arms[0, "embed"] = lambda call: embedder.query(hands[0][call])
        # The plain model's threads spin on after a call, which must not slow the next arm.
        taken = interleave(arms, len(hands[0]), block=_BLOCK, settle=lambda _: time.sleep(_SPINNING))
        times = {key: each[_WARM_UP:] for key, each in taken.items()}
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
    ways = {"exact": {"exact_limit": 10**9}, "sketch": {"exact_limit": 0}, "Chroma": {"hold_limit": 0}}
    hands = iter(work.deal(len(ways) * len(work.stores), 30 + _WARM_UP))
    rows = []
    for kept in work.stores:
        with ExitStack() as stack:
            spaces = {
                way: stack.enter_context(opened(kept.fieldmem, **ways[way])).space(SPACE) for way in ways
            }
            times = interleave(
                {way: _recalling(spaces[way], kept, next(hands)) for way in ways}, 30 + _WARM_UP
            )
            medians = figures(*(median(times[way][_WARM_UP:]) for way in ways))
            rows.append(
                [f"{kept.size:,}", *medians, *(percent(_evidence(spaces[way], kept)) for way in ways)]
            )
    print(f"Ways to find candidates, and recall@10 of {len(work.stores[0].labelled)} LoCoMo questions.\n")
    print_table(["messages", *(f"{way}, ms" for way in ways), *(f"{way}, recall" for way in ways)], rows)


def _recalling(space: Space, kept: Kept, questions: list[str]) -> Arm:
    return lambda call: space.recall(questions[call], 10, now=kept.now)


def _searching(embed: Callable[[str], Any], collection: Any, questions: list[str]) -> Arm:
    return lambda call: top_ten(collection, embed(questions[call]))


def _evidence(space: Space, kept: Kept) -> list[float]:
    return [
        share_found(question.evidence, (hit.id for hit in space.recall(question.text, 10, now=question.now)))
        for question in kept.labelled
    ]
