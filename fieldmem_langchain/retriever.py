"""Recall as a LangChain retriever."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any, Literal

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig, ensure_config
from pydantic import ConfigDict, Field, SkipValidation

from fieldmem_core import Hit, InputError
from fieldmem_core.adapting import Binding, MemorySource, checked_options
from fieldmem_langchain.runs import current_runtime

_SHOWN = ("space", "role", "speaker", "thread", "verified", "score", "confidence", "why")


class FieldRetriever(BaseRetriever):
    """The `k` memories that answer a question best. A call may pass its own `k` and `filters`."""

    model_config = ConfigDict(extra="forbid")

    # All of them are fields, because `configurable_fields` makes a retriever anew from its fields.
    memory: Any = Field(exclude=True, repr=False)
    """A `FieldMemory`, a folder or a config file."""
    space: str | None = None
    """The one space that every run uses."""
    space_from: str | Callable[[RunnableConfig], object] | None = None
    """A key in a graph's context or the run's `configurable`, or a function of the run's config."""
    shared: SkipValidation[Collection[str]] = ()
    """Further spaces to recall from."""
    k: int = Field(default=4, ge=1)
    filters: dict[str, Any] = Field(default_factory=dict)
    """Those of `Space.recall`, such as `role`, `since` or `metadata`."""
    on_error: Literal["raise", "log"] | None = None
    """In an outage, raise, or log and return nothing."""
    timeout: float | None = None
    """Seconds to wait for memory."""

    _binding: Binding

    def __init__(self, memory: MemorySource, **options: Any) -> None:
        with checked_options():
            super().__init__(**{**options, "memory": memory})
        self._binding = Binding(
            memory,
            space=self.space,
            space_from=self.space_from,
            shared=self.shared,
            on_error=self.on_error,
            timeout=self.timeout,
        )

    # LangChain keeps the config from `_get_relevant_documents`, so these two hand it on.
    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, run_config=ensure_config(config), **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await super().ainvoke(input, config, run_config=ensure_config(config), **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        return self._recall(query, **kwargs)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        return await asyncio.to_thread(self._recall, query, **kwargs)

    def _recall(
        self,
        query: str,
        run_config: RunnableConfig | None = None,
        k: int | None = None,
        filters: dict[str, Any] | None = None,
        **others: Any,
    ) -> list[Document]:
        if unknown := others.keys() - {"verbose"}:  # LangChain reads that one itself
            raise InputError(f"FieldRetriever takes k and filters, not {', '.join(sorted(unknown))}.")
        config, binding = run_config or ensure_config(), self._binding
        space = binding.space(current_runtime().context, config.get("configurable"), run=(config,))
        count, chosen = self.k if k is None else k, self.filters | (filters or {})
        hits: list[Hit] = binding.guarded(
            lambda: space.recall(query, count, shared=binding.shared, **chosen), [], space
        )
        return [_document(hit) for hit in hits]


def _document(hit: Hit) -> Document:
    ours = {name: getattr(hit, name) for name in _SHOWN} | {"at": hit.at.isoformat()}
    return Document(hit.text, id=hit.id, metadata=hit.metadata | ours)
