"""What the benchmark asks of a library. Each instance holds one history, and sees no labels."""

from abc import ABC, abstractmethod
from datetime import datetime
from pathlib import Path

from langchain_core.embeddings import Embeddings

from benchmarks.performance.corpus import Item
from benchmarks.performance.timing import HeldVectors

K = 10
DIMENSIONS = 384


class System(ABC):
    name: str
    packages: tuple[str, ...]

    @abstractmethod
    def __init__(self, folder: Path, vectors: HeldVectors) -> None: ...

    @abstractmethod
    def add(self, item: Item) -> None: ...

    @abstractmethod
    def search(self, question: str, now: datetime) -> list[str]:
        """The ids of the best `K` messages."""

    def load(self, items: list[Item]) -> None:
        """Leave what adding each would leave, by any faster way. Never timed."""
        for item in items:
            self.add(item)

    def settle(self) -> None:  # noqa: B027
        """Finish any work that `add` put off."""

    def close(self) -> None:  # noqa: B027
        """Let go of the folder."""


class LangChainVectors(Embeddings):
    def __init__(self, vectors: HeldVectors) -> None:
        self._vectors = vectors

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        rows: list[list[float]] = self._vectors(texts).tolist()
        return rows

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
