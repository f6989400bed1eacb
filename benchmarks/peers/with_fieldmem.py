"""fieldmem, with its default settings."""

from datetime import datetime
from pathlib import Path

from benchmarks.peers.system import K, System
from benchmarks.performance.corpus import Item
from benchmarks.performance.timing import HeldVectors
from fieldmem_core import FieldMemory


class Fieldmem(System):
    name = "fieldmem"
    packages = ("fieldmem",)

    def __init__(self, folder: Path, vectors: HeldVectors) -> None:
        self._memory = FieldMemory(folder, embedder=vectors)
        self._space = self._memory.space("benchmark")

    def add(self, item: Item) -> None:
        self._space.add(**item)

    def load(self, items: list[Item]) -> None:
        self._space.add_many(items)

    def search(self, question: str, now: datetime) -> list[str]:
        return [hit.id for hit in self._space.recall(question, K, now=now)]

    def settle(self) -> None:
        self._memory.flush()

    def close(self) -> None:
        self._memory.close()
