"""Memory for `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Any, Literal

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langgraph.config import get_config
from langgraph.runtime import Runtime

from fieldmem_core import Thread
from fieldmem_core.adapting import Binding, MemorySource, finished_turn
from fieldmem_langchain.messages import from_core, to_core, with_memory


class FieldMemoryMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Recalls before each model call, and stores what was said once the agent has answered.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: The one space that every run uses.
        space_from: A key in the run's context or `configurable`, or a function of the `Runtime`.
        shared: Further spaces to recall from. They are never written.
        max_tokens: The budget for what is injected, or with `trim` for the whole prompt.
        trim: Also keep the history within the budget. The checkpoint is left as it is.
    """

    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: str | Callable[[Runtime[Any]], object] | None = None,
        shared: Collection[str] = (),
        max_tokens: int | None = None,
        trim: bool = False,
        on_error: Literal["raise", "log"] | None = None,
        timeout: float | None = None,
    ) -> None:
        self._binding = Binding(
            memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
        )
        self._max_tokens = max_tokens
        self._trim = trim

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_memory(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_memory, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        thread = self._thread(runtime)
        messages, fresh = finished_turn([to_core(m) for m in state["messages"]], with_tools=self._trim)
        self._binding.guarded(lambda: thread.commit(messages, fresh=fresh), None)

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        thread, system = self._thread(request.runtime), request.system_message
        messages = [to_core(message) for message in (*([system] if system else []), *request.messages)]
        prompt = self._binding.guarded(
            lambda: thread.prepare(
                messages, self._max_tokens, trim=self._trim, resume=False, shared=self._binding.shared
            ),
            None,
        )
        if prompt is None:
            return request
        if not self._trim:
            return request.override(system_message=with_memory(system, prompt.memory))
        turns: list[Any] = [from_core(turn) for turn in prompt.turns]
        kept = turns.pop(0) if system and turns and prompt.turns[0].origin is system else None
        return request.override(system_message=with_memory(kept, prompt.memory), messages=turns)

    def _thread(self, runtime: Runtime[Any]) -> Thread:
        space = self._binding.space(runtime.context, get_config().get("configurable"), run=(runtime,))
        thread = runtime.execution_info and runtime.execution_info.thread_id
        return space.thread(str(thread)) if thread else space.thread()
