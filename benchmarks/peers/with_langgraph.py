"""LangGraph's `InMemoryStore` with an index: exact cosine search, and nothing on disk."""

from datetime import datetime
from pathlib import Path

from langgraph.store.memory import InMemoryStore

from benchmarks.peers.system import DIMENSIONS, K, LangChainVectors, System
from benchmarks.performance.corpus import Item, spoken
from benchmarks.performance.timing import HeldVectors

_NAMESPACE = ("benchmark",)


class LangGraph(System):
    name = "LangGraph InMemoryStore"
    packages = ("langgraph", "langgraph-checkpoint")

    def __init__(self, folder: Path, vectors: HeldVectors) -> None:
        self._store = InMemoryStore(
            index={"embed": LangChainVectors(vectors), "dims": DIMENSIONS, "fields": ["text"]}
        )

    def add(self, item: Item) -> None:
        self._store.put(_NAMESPACE, item["id"], {"text": spoken(item)})

    def search(self, question: str, now: datetime) -> list[str]:
        return [hit.key for hit in self._store.search(_NAMESPACE, query=question, limit=K)]
