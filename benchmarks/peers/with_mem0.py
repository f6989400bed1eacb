"""mem0 with `infer=False`: it stores each message as it is, and its LLM extraction is not measured."""

from abc import abstractmethod
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import chromadb
from fastembed import SparseTextEmbedding
from mem0 import Memory
from mem0.utils import spacy_models
from spacy.lang.en.stop_words import STOP_WORDS

from benchmarks.peers.system import DIMENSIONS, K, LangChainVectors, System
from benchmarks.performance.corpus import Item, spoken
from benchmarks.performance.timing import HeldVectors

_USER = "benchmark"
_BATCH = 1000


class _Mem0(System):
    uses_spacy: bool

    def __init__(self, folder: Path, vectors: HeldVectors) -> None:
        self._memory = Memory.from_config(
            {
                "vector_store": self._vector_store(folder),
                "embedder": {"provider": "langchain", "config": {"model": LangChainVectors(vectors)}},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": str(folder / "history.db"),
            }
        )

    @abstractmethod
    def _vector_store(self, folder: Path) -> dict[str, Any]: ...

    def add(self, item: Item) -> None:
        self._choose_spacy()
        self._memory.add(spoken(item), user_id=_USER, metadata={"message": item["id"]}, infer=False)

    def load(self, items: list[Item]) -> None:
        """mem0 makes each record as usual, and the store gets them in batches. Search reads no history."""
        store = self._memory.vector_store
        for first in range(0, len(items), _BATCH):
            with patch.object(store, "insert") as insert, patch.object(self._memory.db, "add_history"):
                super().load(items[first : first + _BATCH])
            calls = [call.kwargs for call in insert.call_args_list]
            store.insert(**{key: [call[key][0] for call in calls] for key in ("vectors", "ids", "payloads")})

    def search(self, question: str, now: datetime) -> list[str]:
        self._choose_spacy()
        found = self._memory.search(question, filters={"user_id": _USER}, top_k=K, threshold=0)
        return [hit["metadata"]["message"] for hit in found["results"]]

    def close(self) -> None:
        self._memory.close()
        self._memory.vector_store.client.close()

    def _choose_spacy(self) -> None:
        """mem0 has no setting for this. These flags are what it sets itself when spaCy is not installed."""
        spacy_models._load_failed_full = spacy_models._load_failed_lemma = not self.uses_spacy


class Mem0Chroma(_Mem0):
    """Dense only. spaCy would change no result here, and only slow it down."""

    name = "mem0 on Chroma"
    packages = ("mem0ai", "chromadb")
    uses_spacy = False

    def _vector_store(self, folder: Path) -> dict[str, Any]:
        path = str(folder / "chroma")
        client = chromadb.PersistentClient(path, chromadb.config.Settings(anonymized_telemetry=False))
        return {"provider": "chroma", "config": {"client": client, "path": path}}


class Mem0Qdrant(_Mem0):
    """Dense and BM25, on its default store: Qdrant's local mode, which is slower than a Qdrant server."""

    name = "mem0 on Qdrant, with BM25"
    uses_spacy = find_spec("en_core_web_sm") is not None
    packages = ("mem0ai", "qdrant-client", "fastembed", *(("spacy", "en_core_web_sm") if uses_spacy else ()))

    def __init__(self, folder: Path, vectors: HeldVectors) -> None:
        super().__init__(folder, vectors)
        # mem0 would download Qdrant/bm25 for its stop words, and go on without BM25 if that failed.
        # spaCy's, which mem0's lemmatiser drops anyway, need no download.
        self._memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", cache_dir=str(folder), specific_model_path=str(folder), stopwords=STOP_WORDS
        )

    def _vector_store(self, folder: Path) -> dict[str, Any]:
        config = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS, "on_disk": True}
        return {"provider": "qdrant", "config": config}
