"""How long `add` and a whole turn take. Both write to copies of the kept stores."""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.harness import print_table
from benchmarks.performance.corpus import spoken
from benchmarks.performance.speed.bare import open_collection
from benchmarks.performance.speed.workload import SPACE, Kept, Workload, opened
from benchmarks.performance.timing import figures, interleave
from benchmarks.quality.learning import errands
from fieldmem_core import Message, Space, ToolCall
from fieldmem_core.models.embedder import Embedder

# Calls run back to back in blocks, with a flush between, so that the background thread competes with
# fieldmem's own calls and never with the baseline's.
_BLOCK = 10
_CALLS = 60


def add(work: Workload) -> None:
    rows = [_add(kept, work) for kept in work.stores]
    print("`add`, as the caller waits: median ms.\n")
    print_table(["messages", "add", "embed + Chroma add", "times as fast"], rows)


def turn(work: Workload) -> None:
    hands = work.deal(len(work.stores), _CALLS + 1)
    rows = [_turn(kept, work, questions) for kept, questions in zip(work.stores, hands, strict=True)]
    assert "jax" not in sys.modules, "A turn imported JAX."
    print(
        "A turn (`prepare`, `commit`) with a profile, episodes, lessons and skills: median ms. "
        "JAX was not imported, so nothing was compiled. "
        "A turn that rebuilt the index would take as long as the first read of the space.\n"
    )
    print_table(["messages", "turn", "three embeddings", "ratio", "slowest turn", "first read"], rows)


def _add(kept: Kept, work: Workload) -> list[str]:
    embedder = Embedder("default")
    with (
        _copy(kept.fieldmem) as store,
        _copy(kept.chroma) as chroma,
        opened(store) as memory,
        open_collection(chroma) as collection,
    ):
        space = memory.space(SPACE)
        space.recall(work.questions[0])  # an agent's space is held in memory while it is written to

        def own(call: int) -> None:
            space.add(**work.spare[call])

        def bare(call: int) -> None:
            texts = [spoken(work.spare[call])]
            collection.add([work.spare[call]["id"]], embedder.documents(texts), documents=texts)

        times = interleave({"own": own, "bare": bare}, _CALLS, block=_BLOCK, settle=lambda _: memory.flush())
    ours, theirs = (median(each[_BLOCK:]) for each in times.values())
    return [f"{kept.size:,}", *figures(ours, theirs, theirs / ours)]


def _turn(kept: Kept, work: Workload, questions: list[str]) -> list[str]:
    embedder, replies = Embedder("default"), [item["text"] for item in work.spare]
    with _copy(kept.fieldmem) as store, opened(store) as memory:
        space = memory.space(SPACE)
        start = time.perf_counter()
        space.context(questions.pop())
        first_read = 1000 * (time.perf_counter() - start)
        learn_errands(space)
        memory.flush()

        def own(call: int) -> None:
            thread = space.thread(f"live {call // _BLOCK}")
            asked = [Message("user", questions[call])]
            receipt = thread.prepare(asked, trim=False).receipt
            thread.commit([*asked, Message("assistant", replies[call])], receipt=receipt)

        def bare(call: int) -> None:
            embedder.documents([questions[call]])
            embedder.query(questions[call])
            embedder.documents([replies[call]])

        times = interleave(
            {"own": own, "bare": bare}, len(questions), block=_BLOCK, settle=lambda _: memory.flush()
        )
    # A reply is embedded during the next turn, so the first of a block pays for only two embeddings.
    ours, theirs = ([ms for call, ms in enumerate(each) if call % _BLOCK] for each in times.values())
    typical, floor = median(ours), median(theirs)
    return [f"{kept.size:,}", *figures(typical, floor, typical / floor, max(times["own"]), first_read)]


def learn_errands(space: Space) -> None:
    """Episodes, with the skills and lessons that come of them."""
    for number, task in enumerate(errands.tasks(10, 0, unseen=False)):
        turn = [Message("user", task.text)]
        for option, result in (("usual", "Error: unknown option"), ("other", "Done.")):
            call = ToolCall(f"{number} {option}", task.tool, json.dumps({**task.arguments, "option": option}))
            turn += [Message("assistant", tool_calls=(call,)), Message("tool", result, tool_call_id=call.id)]
        thread = space.thread(f"errand {number}")
        thread._learns = True  # as under an adapter
        thread.commit([*turn, Message("assistant", "Done.")])


@contextmanager
def _copy(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch) / folder.name)
        os.sync()  # or the first writes would wait for the copy to reach the disk
        yield copy
