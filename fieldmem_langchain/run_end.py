"""Storing a turn when its run has really ended.

`after_agent` hooks run in reverse order, so a guardrail may replace the reply, or raise, after ours.
LangChain has no later hook. But a callback handler is told when the graph ends, and gets its output.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import BaseMessage
from langchain_core.runnables import ensure_config
from langchain_core.tracers.context import register_configure_hook

Store = Callable[[Sequence[BaseMessage] | None], None]
"""Is given the run's final messages, or None if no hook can have changed them."""


@dataclass
class _Waiting:
    store: Store
    has_later_hooks: bool = False


_in_nodes: dict[UUID, Store] = {}  # by the run of the node that our hook is
_in_graphs: dict[UUID, list[_Waiting]] = {}  # once that has ended, by the run of its graph


def at_the_end(store: Store) -> None:
    """Call it from a hook. Outside a graph's run, it stores at once."""
    manager = ensure_config().get("callbacks")
    if isinstance(manager, BaseCallbackManager) and manager.parent_run_id and listen() in manager.handlers:
        _in_nodes[manager.parent_run_id] = store
    else:
        store(None)


@cache
def listen() -> BaseCallbackHandler:
    """From now on every run of this process has the handler. It does nothing unless a turn waits."""
    handler = _RunEnds()
    register_configure_hook(ContextVar("fieldmem_run_ends", default=handler), inheritable=True)
    return handler


class _RunEnds(BaseCallbackHandler):
    raise_error = True  # a turn that cannot be stored fails its run, unless on_error says otherwise
    run_inline = True  # or each streamed token would cost a thread
    ignore_llm = ignore_chat_model = ignore_agent = ignore_retriever = ignore_retry = True
    ignore_custom_event = True

    @property
    def ignore_chain(self) -> bool:
        return not (_in_nodes or _in_graphs)

    def on_chain_start(self, *_: Any, parent_run_id: UUID | None = None, **__: Any) -> None:
        for waiting in _in_graphs.get(parent_run_id, ()) if parent_run_id else ():
            waiting.has_later_hooks = True

    @property
    def on_chain_end(self) -> Callable[..., Any]:
        return _off_the_loop(_ended)

    @property
    def on_chain_error(self) -> Callable[..., Any]:
        return _off_the_loop(_failed)


def _ended(outputs: object, run_id: UUID, parent_run_id: UUID | None) -> list[Callable[[], None]]:
    if run_id in _in_nodes and parent_run_id:
        _in_graphs.setdefault(parent_run_id, []).append(_Waiting(_in_nodes.pop(run_id)))
    final = outputs.get("messages") if isinstance(outputs, Mapping) else None
    return [
        partial(each.store, final if each.has_later_hooks else None) for each in _in_graphs.pop(run_id, ())
    ]


def _failed(_: object, run_id: UUID, parent_run_id: UUID | None) -> list[Callable[[], None]]:
    """A later hook that raises or interrupts has not let the reply pass. A stream that is closed has."""
    _in_nodes.pop(run_id, None)
    if parent_run_id:
        _in_graphs.pop(parent_run_id, None)
    return [partial(each.store, None) for each in _in_graphs.pop(run_id, ()) if not each.has_later_hooks]


def _off_the_loop(due: Callable[[object, UUID, UUID | None], list[Callable[[], None]]]) -> Callable[..., Any]:
    """A handler's method, which is async where an event loop must not wait for the store."""

    def handle(result: object, *, run_id: UUID, parent_run_id: UUID | None = None, **_: Any) -> None:
        for store in due(result, run_id, parent_run_id):
            store()

    async def ahandle(result: object, *, run_id: UUID, parent_run_id: UUID | None = None, **_: Any) -> None:
        for store in due(result, run_id, parent_run_id):
            await asyncio.to_thread(store)

    return ahandle if asyncio._get_running_loop() else handle
