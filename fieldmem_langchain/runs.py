"""Finding the user of the run in progress."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import ensure_config
from langgraph.runtime import Runtime, get_runtime

from fieldmem_core import Space
from fieldmem_core.adapting import Binding

SpaceFrom = str | Callable[[Runtime[Any]], object]


def current_runtime() -> Runtime[Any]:
    """Outside a graph, one with no context."""
    try:
        runtime: Runtime[Any] | None = get_runtime()
    except (RuntimeError, KeyError):  # LangGraph's ways of saying that no graph is running
        runtime = None
    return runtime or Runtime()


def space_of(binding: Binding, runtime: Runtime[Any]) -> Space:
    return binding.space(runtime.context, ensure_config().get("configurable"), run=(runtime,))
