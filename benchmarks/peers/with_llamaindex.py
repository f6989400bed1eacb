"""LlamaIndex's `VectorMemoryBlock`. It needs a store that holds text, so it gets Chroma, in memory."""

import asyncio
import re
import uuid
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

import chromadb
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import VectorMemoryBlock
from llama_index.vector_stores.chroma import ChromaVectorStore

from benchmarks.peers.system import K, System
from benchmarks.performance.corpus import Item, spoken
from benchmarks.performance.timing import HeldVectors

_MESSAGE = re.compile(r"<message role='user'>(.*?)</message>", re.DOTALL)


class _Vectors(BaseEmbedding):
    vectors: Any

    def _get_query_embedding(self, query: str) -> list[float]:
        vector: list[float] = self.vectors([query])[0].tolist()
        return vector

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_query_embedding(query)

    def _get_text_embedding(self, text: str) -> list[float]:
        """Without the block's markup, so that the vector is the one that the others get."""
        return self._get_query_embedding(_MESSAGE.sub(r"\1", text))


class LlamaIndex(System):
    name = "LlamaIndex VectorMemoryBlock"
    packages = ("llama-index-core", "llama-index-vector-stores-chroma")

    def __init__(self, folder: Path, vectors: HeldVectors) -> None:
        self._client = chromadb.EphemeralClient(chromadb.config.Settings(anonymized_telemetry=False))
        self._collection = self._client.create_collection(
            uuid.uuid4().hex, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
        self._block = VectorMemoryBlock(
            vector_store=ChromaVectorStore(chroma_collection=self._collection),
            embed_model=_Vectors(vectors=vectors),
            similarity_top_k=K,
        )
        self._loop = asyncio.new_event_loop()
        self._ids: dict[str, list[str]] = defaultdict(list)

    def add(self, item: Item) -> None:
        # One message a call, because the block makes one record of whatever it is given together.
        self._loop.run_until_complete(self._block.aput([ChatMessage(spoken(item))]))
        self._ids[spoken(item)].append(item["id"])

    def load(self, items: list[Item]) -> None:
        """The block makes each node as usual, and the store gets them together."""
        with patch.object(ChromaVectorStore, "async_add") as add:
            super().load(items)
        self._block.vector_store.add([node for call in add.call_args_list for node in call.args[0]])

    def search(self, question: str, now: datetime) -> list[str]:
        texts = _MESSAGE.findall(self._loop.run_until_complete(self._block.aget([ChatMessage(question)])))
        # The block returns no ids. A text that it shows twice stands for two messages.
        return [self._ids[text][texts[:place].count(text)] for place, text in enumerate(texts)]

    def close(self) -> None:
        self._client.delete_collection(self._collection.name)
        self._loop.close()
