"""Memories as the nodes of a LlamaIndex retriever."""

import asyncio
from collections.abc import Collection, Mapping
from datetime import tzinfo
from typing import Any

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.callbacks import CallbackManager
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from fieldmem_core import Hit
from fieldmem_core.adapting import MemorySource, positive
from fieldmem_llamaindex import arguments
from fieldmem_llamaindex.arguments import OnError, SpaceFrom


class FieldRetriever(BaseRetriever):
    """Recalls from a space. It never writes."""

    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: SpaceFrom | None = None,
        shared: Collection[str] = (),
        k: int = 5,
        filters: Mapping[str, Any] | None = None,
        placeholder: str | None = None,
        on_error: OnError | None = None,
        timeout: float | None = None,
        callback_manager: CallbackManager | None = None,
    ) -> None:
        """
        Args:
            k: The most nodes to return.
            filters: Those of `Space.recall`, such as {"role": "user"}.
            placeholder: The text of one node to return in place of none. Given no nodes, LlamaIndex's
                context engines answer "Empty Response" without asking the model.
        """
        super().__init__(callback_manager=callback_manager)
        self._k = positive(k, "k")
        self._filters = dict(filters or {})
        self._placeholder = placeholder
        self._binding = arguments.binding(memory, space, space_from, shared, on_error, timeout)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        space, query = self._binding.space(), query_bundle.query_str

        def recall() -> list[NodeWithScore]:
            hits = space.recall(query, self._k, shared=self._binding.shared, **self._filters)
            zone = space.timezone
            return [_node(hit, space.name, zone) for hit in hits]

        nodes = self._binding.guarded(recall, list[NodeWithScore](), space) if query.strip() else []
        if not nodes and self._placeholder:
            return [NodeWithScore(node=TextNode(text=self._placeholder, id_="placeholder"), score=0.0)]
        return nodes

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(hit: Hit, home: str, zone: tzinfo) -> NodeWithScore:
    shown = {
        "date": hit.at.astimezone(zone).date().isoformat(),
        "speaker": hit.speaker or hit.role,
        "unverified": not hit.verified,
    }
    shown = {key: value for key, value in shown.items() if value}
    hidden = {
        "id": hit.id,
        "space": hit.space,
        "role": hit.role,
        "thread": hit.thread,
        "at": hit.at.isoformat(),
        "confidence": hit.confidence,
        "why": hit.why,
    }
    metadata = {**hit.metadata, **hidden, **shown}
    node = TextNode(
        # Ids are unique only within a space, and LlamaIndex drops nodes that share one.
        id_=hit.id if hit.space == home else f"{hit.space}:{hit.id}",
        text=hit.text,
        metadata=metadata,
        excluded_llm_metadata_keys=[key for key in metadata if key not in shown],
        excluded_embed_metadata_keys=list(metadata),
    )
    return NodeWithScore(node=node, score=hit.score)
