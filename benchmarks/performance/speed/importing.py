"""How fast a file becomes searchable."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.harness import print_table
from benchmarks.performance.corpus import spoken
from benchmarks.performance.speed.workload import SPACE, Workload
from benchmarks.performance.timing import HeldVectors, figure, figures
from fieldmem_core import FieldMemory
from fieldmem_core.models.embedder import Embedder

_SAMPLE = 1000


def bulk(work: Workload) -> None:
    """Embedding the larger sizes takes many minutes, so their imports are timed without the embedder."""
    questions = iter(work.questions)
    embedding = _with_embedder(work.stores[0].messages, next(questions))
    rows, before = [], None
    for kept, question in zip(work.stores, questions, strict=False):
        vectors = HeldVectors([question, *_texts(kept.messages)])
        with _empty(embedder=vectors) as memory:
            seconds = _until_searchable(memory, kept.messages, question)
        each = seconds / kept.size
        growth = figure(each / before) if before else ""
        share = f"{embedding / (embedding + each):.0%}"
        rows.append([f"{kept.size:,}", *figures(seconds, 1000 * each), growth, share])
        before = each
    print("The same with vectors served from memory. The estimate adds the embedder's time from above.\n")
    print_table(["messages", "seconds", "ms a message", "/ previous size", "estimated share"], rows)


def _with_embedder(messages: Path, question: str) -> float:
    """Prints the table, and returns the embedder's own seconds a message."""
    embedder = Embedder("default")
    with tempfile.TemporaryDirectory() as scratch, _empty() as memory:
        sample = Path(scratch) / "sample.jsonl"
        sample.write_text("\n".join(messages.read_text().splitlines()[:_SAMPLE]))
        texts = _texts(sample)
        memory.warm_up()
        embedder.documents(texts[:20])
        import chromadb  # noqa: F401  # a cost of the process, not of the import

        # Half before and half after, so that a drift in the machine's speed cancels.
        alone = _embedding(embedder, texts[::2])
        searchable = _until_searchable(memory, sample, question)
        start = time.perf_counter()
        memory.flush()
        flushed = searchable + time.perf_counter() - start
        alone += _embedding(embedder, texts[1::2])
    print(f"Bulk import of {len(texts):,} messages.\n")
    stages = {"the embedder alone": alone, "until searchable": searchable, "until also in Chroma": flushed}
    print_table(
        ["", "seconds", "messages a second", "share of the embedder's throughput"],
        [[name, *figures(took, len(texts) / took), f"{alone / took:.0%}"] for name, took in stages.items()],
    )
    return alone / len(texts)


def _embedding(embedder: Embedder, texts: list[str]) -> float:
    start = time.perf_counter()
    embedder.documents(texts)
    return time.perf_counter() - start


def _until_searchable(memory: FieldMemory, messages: Path, question: str) -> float:
    space, start = memory.space(SPACE), time.perf_counter()
    space.import_file(messages)
    space.recall(question)
    seconds = time.perf_counter() - start
    assert not memory.stats().unembedded, "The recall did not wait for the import."
    return seconds


def _texts(messages: Path) -> list[str]:
    return [spoken(json.loads(line)) for line in messages.read_text().splitlines()]


@contextmanager
def _empty(**settings: Any) -> Iterator[FieldMemory]:
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder, **settings) as memory:
        yield memory
        memory.space(SPACE).erase()  # or closing would first write it all to Chroma
