"""The stores and questions that are measured. Stores are slow to build, so they are kept between runs."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.datasets import History, Question, longmemeval
from benchmarks.harness import cache_folder
from benchmarks.performance.corpus import ByLines, Corpus, Item, fingerprint, json_lines, spoken
from benchmarks.performance.speed.bare import open_collection
from benchmarks.performance.timing import keep
from fieldmem_core import FieldMemory

SPACE = "benchmark"

_CHROMA_BATCH = 5000


@dataclass(frozen=True)
class Kept:
    size: int
    messages: Path
    """A JSON Lines file."""
    fieldmem: Path
    chroma: Path
    labelled: list[Question]

    @property
    def now(self) -> datetime:
        return self.labelled[0].now


@dataclass(frozen=True)
class Workload:
    stores: list[Kept]
    questions: list[str]
    spare: list[Item]
    """Messages that are in no store."""
    with_assistant: list[Item]
    """A history of a user and an assistant."""

    def deal(self, hands: int, most: int) -> list[list[str]]:
        """Equal shares of the questions with none in common, because fieldmem keeps recent ones' vectors."""
        each = min(most, len(self.questions) // hands)
        return [self.questions[hand * each : (hand + 1) * each] for hand in range(hands)]


def prepare(data: Path, sizes: list[int], *, rebuild: bool) -> Workload:
    corpus = Corpus(data / "locomo", data)
    return Workload(
        [_kept(corpus.history(size), rebuild) for size in sizes],
        corpus.questions(),
        corpus.spare,
        next(longmemeval(data / "longmemeval")).items,
    )


def opened(folder: Path, **settings: Any) -> FieldMemory:
    """With the real embedder loaded, and nothing left for the background thread to do."""
    memory = FieldMemory(folder, create=False, **settings)
    memory.warm_up()
    memory.flush()
    return memory


def _kept(history: History, rebuild: bool) -> Kept:
    items = history.items
    folder = cache_folder() / "speed" / fingerprint(items)
    store = keep(folder / "fieldmem", partial(_build_fieldmem, items), rebuild=rebuild)
    chroma = keep(folder / "chroma", partial(_build_chroma, items))
    messages = folder / "messages.jsonl"
    messages.write_text(json_lines(items))
    return Kept(len(items), messages, store, chroma, history.questions)


def _build_fieldmem(items: list[Item], folder: Path) -> None:
    with FieldMemory(folder, embedder=ByLines()) as memory:
        memory.space(SPACE).add_many(items)
        memory.flush()


def _build_chroma(items: list[Item], folder: Path) -> None:
    embed = ByLines()
    with open_collection(folder) as collection:
        for first in range(0, len(items), _CHROMA_BATCH):
            batch = items[first : first + _CHROMA_BATCH]
            texts = [spoken(item) for item in batch]
            collection.add([item["id"] for item in batch], embed(texts), documents=texts)
