"""Recall as a step in LlamaIndex's instrumentation: a span, with a retriever's two events."""

from collections.abc import Callable

from llama_index.core.instrumentation.events.retrieval import RetrievalEndEvent, RetrievalStartEvent
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index_instrumentation import get_dispatcher

from fieldmem_core import Hit, Prompt

_OF_A_HIT = ("id", "space", "confidence", "why", "tokens")


def recall(question: str, prepare: Callable[[], Prompt | None]) -> Prompt | None:
    dispatcher = get_dispatcher("fieldmem")
    prompts = []

    def recall() -> int:
        """A span shows its function's arguments and result, so the words travel only in the events."""
        dispatcher.event(RetrievalStartEvent(str_or_query_bundle=question))
        prompts.append(prepare())
        nodes = [_node(hit) for hit in prompts[0].hits] if prompts[0] else []
        dispatcher.event(RetrievalEndEvent(str_or_query_bundle=question, nodes=nodes))
        return len(nodes)

    recall.__qualname__ = "fieldmem.recall"  # the span's name
    dispatcher.span(recall)()
    return prompts[0]


def _node(hit: Hit) -> NodeWithScore:
    metadata = {name: getattr(hit, name) for name in _OF_A_HIT}
    return NodeWithScore(node=TextNode(id_=hit.id, text=hit.excerpt, metadata=metadata), score=hit.confidence)
