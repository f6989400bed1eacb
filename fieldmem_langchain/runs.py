"""Finding the user of the run in progress."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import ensure_config
from langgraph.runtime import Runtime, get_runtime

from fieldmem_core import Space, Thread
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


def thread_of(space: Space, runtime: Runtime[Any]) -> Thread:
    return named_thread(space, runtime.execution_info.thread_id if runtime.execution_info else None)


def named_thread(space: Space, name: object) -> Thread:
    return space.thread() if name in (None, "") else space.thread(str(name))


def is_in_a_tool(runtime: Runtime[Any]) -> bool:
    """The namespace lists the nodes that a run lies within, each as `name:task`."""
    namespace = runtime.execution_info.checkpoint_ns if runtime.execution_info else ""
    return any(node.startswith("tools:") for node in namespace.split("|"))
