"""What an agent tells the instrumentation and not its memory: who it is, and which tools raised."""

import inspect
from collections import deque
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from llama_index.core.tools import BaseTool
from llama_index_instrumentation import get_dispatcher
from llama_index_instrumentation.span_handlers import NullSpanHandler

from fieldmem_core import Thread
from fieldmem_core.adapting import Binding
from fieldmem_llamaindex.replay import AgentReplay

_agent: ContextVar[FunctionAgent | ReActAgent | None] = ContextVar("fieldmem_agent", default=None)
_errors: deque[int] = deque(maxlen=1000)  # the hashes of their texts


@cache
def start() -> None:
    """Once in a process."""
    get_dispatcher().add_span_handler(_Watcher())


def was_raised(result: str) -> bool:
    """An agent gives the model an exception's text as if the tool had returned that."""
    return hash(result) in _errors


def offer_replay(binding: Binding, thread: Thread) -> None:
    """Of the agent that is running, if there is one and it can be replayed."""
    agent = _agent.get()
    if binding.verifies and agent is not None and agent.tool_retriever is None:
        binding.offer_replay(thread, partial(_replay_of, agent))


def _replay_of(agent: FunctionAgent | ReActAgent, reward: Any, max_steps: int) -> AgentReplay:
    return AgentReplay(agent, reward=reward, max_steps=max_steps)


class _Watcher(NullSpanHandler):
    def span_enter(
        self, id_: str, bound_args: inspect.BoundArguments, instance: Any = None, *_: Any, **__: Any
    ) -> None:
        if type(instance) in (FunctionAgent, ReActAgent):
            _agent.set(instance)

    def span_drop(
        self,
        id_: str,
        bound_args: inspect.BoundArguments,
        instance: Any = None,
        err: BaseException | None = None,
        **_: Any,
    ) -> None:
        if isinstance(instance, BaseTool) and err is not None:
            _errors.append(hash(str(err)))
