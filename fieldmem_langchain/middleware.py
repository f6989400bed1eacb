"""Memory for `create_agent`."""

import asyncio
import operator
import zlib
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any, Literal, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.messages import AnyMessage, SystemMessage
from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime
from langgraph.types import Command

from fieldmem_core import ConfigError, Prompt, Receipt, Record, Repair, Space, Thread
from fieldmem_core.adapting import Binding, MemorySource, Setup, finished_turn
from fieldmem_langchain.messages import from_core, to_core, with_memory
from fieldmem_langchain.runs import SpaceFrom, space_of
from fieldmem_langchain.setups import setup_of
from fieldmem_langchain.tools import FieldTool, tools_for

_Response = ModelResponse[Any] | ExtendedModelResponse[Any]


def _latest(_: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Lets several instances write in one step."""
    return new


class _State(AgentState[Any]):
    fieldmem_question: NotRequired[Annotated[list[AnyMessage], PrivateStateAttr]]
    fieldmem_setup: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, _latest]]
    fieldmem_receipts: NotRequired[Annotated[dict[str, str], PrivateStateAttr, operator.or_]]
    """By the name of the middleware, what this run's prompts have shown. It holds ids, and no text."""


class FieldMemoryMiddleware(AgentMiddleware[_State, Any]):
    """Recalls before each model call, and stores what was said once the agent has answered.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: The one space that every run uses.
        space_from: A key in the run's context or `configurable`, or a function of the `Runtime`.
        shared: Further spaces to recall from. They are never written.
        max_tokens: The budget for what is injected, or with `trim` for the whole prompt.
        trim: Also keep the history within the budget. The checkpoint is left as it is.
        tools: Give the agent the memory tools, on the same space.
        allow_delete: With `tools`, the model's forgetting is for good. Without this it archives.
        record_cases: Keep each run as a `Case`, with its tool results, for `Space.propose` to replay.
        on_error: In an outage, raise, or log and go on without memory.
        timeout: Seconds to wait for each call on the memory.
        name: Unique within an agent. By default it follows from the space and the store.
    """

    state_schema = _State

    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: SpaceFrom | None = None,
        shared: Collection[str] = (),
        max_tokens: int | None = None,
        trim: bool = False,
        tools: bool = False,
        allow_delete: bool = False,
        record_cases: bool = False,
        on_error: Literal["raise", "log"] | None = None,
        timeout: float | None = None,
        name: str | None = None,
    ) -> None:
        if allow_delete and not tools:
            raise ConfigError("allow_delete is about the memory tools. Pass tools=True with it.")
        self._binding = Binding(
            memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
        )
        self._max_tokens = max_tokens
        self._trim = trim
        self._record_cases = record_cases
        self.tools = tools_for(self._binding, allow_delete=allow_delete) if tools else []
        # Checkpoints and traces hold the name, so it is the same after a restart and shows no user id.
        key = getattr(space_from, "__qualname__", "function") if callable(space_from) else space_from
        mark = zlib.crc32(repr((self._binding.memory.folder.name, space, key)).encode())
        self._name = name or f"{type(self).__name__}_{mark:08x}"

    @property
    def name(self) -> str:
        return self._name

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> _Response:
        changed, receipt = self._with_memory(request)
        return self._with_state(request, handler(changed), receipt)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> _Response:
        changed, receipt = await asyncio.to_thread(self._with_memory, request)
        return self._with_state(request, await handler(changed), receipt)

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        """Keep the question, which summarising middleware may remove from the state before the run ends."""
        question = [message for message in state["messages"][-1:] if message.type == "human"]
        return {"fieldmem_question": question, "fieldmem_receipts": {self.name: ""}}

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        space = space_of(self._binding, runtime)
        thread = _thread_of(space, runtime)
        kept = {message.id for message in state["messages"]}
        removed = [message for message in state.get("fieldmem_question", []) if message.id not in kept]
        history = [to_core(message) for message in (*removed, *state["messages"])]
        messages, fresh = finished_turn(history, with_tools=self._trim)
        receipt = self._receipt_so_far(state, space)
        commit = partial(thread.commit, messages, fresh=fresh, receipt=receipt, shared=self._binding.shared)
        stored = self._binding.guarded(commit, None, space)
        if self._record_cases and stored is not None:
            self._binding.record(thread, history, Setup(**state.get("fieldmem_setup", {})))

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def feedback(
        self,
        *,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        passed: bool | None = None,
        text: str | None = None,
        config: RunnableConfig | None = None,
        context: Any = None,
    ) -> Repair | None:
        """Say how the last run went, as `Thread.feedback` does. Pass its `config` and `context`."""
        configurable = (config or {}).get("configurable") or {}
        space = self._binding.space(context, configurable, run=(Runtime(context=context),))
        return self._binding.feedback(
            _named(space, configurable.get("thread_id")), helpful, harmful, passed, text
        )

    def _with_state(
        self, request: ModelRequest[Any], response: ModelResponse[Any], receipt: Receipt
    ) -> _Response:
        """What the model was given can be seen only here, so the state carries it to the run's end.

        That may come in another worker, after an interrupt.
        """
        update: dict[str, Any] = {"fieldmem_receipts": {self.name: receipt.to_json()}}
        if self._record_cases:
            update["fieldmem_setup"] = asdict(setup_of(request))
        return ExtendedModelResponse(response, Command(update=update))

    def _receipt_so_far(self, state: Mapping[str, Any], space: Space) -> Receipt | None:
        """A receipt of another middleware, or of another user before a resume, lends only its privacy."""
        saved = state.get("fieldmem_receipts", {})
        receipts = {name: Receipt.from_json(text) for name, text in saved.items() if text}
        if self.name not in receipts:
            return None
        anything_private = Receipt(space.name, private=any(receipt.private for receipt in receipts.values()))
        own = receipts[self.name]
        return own | anything_private if own.space == space.name else anything_private

    def _with_memory(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Receipt]:
        """The request with our part of the prompt, and the receipt of the run's prompts so far."""
        space = space_of(self._binding, request.runtime)
        receipt = self._receipt_so_far(request.state, space) or Receipt(space.name)
        prompt = self._prepare(request, _thread_of(space, request.runtime))
        if prompt is None:
            return request, receipt
        turns: list[Any] = (
            [from_core(turn) for turn in prompt.turns] if self._trim else _all_messages(request)
        )
        # Many chat templates take one system message only, so ours joins the one that leads.
        system = turns.pop(0) if turns and isinstance(turns[0], SystemMessage) else None
        changed = request.override(system_message=with_memory(system, prompt.memory), messages=turns)
        return changed, receipt | prompt.receipt

    def _prepare(self, request: ModelRequest[Any], thread: Thread) -> Prompt | None:
        prepare = partial(
            thread.prepare,
            [to_core(message) for message in _all_messages(request)],
            self._max_tokens,
            trim=self._trim,
            resume=False,  # the agent's state is the history
            warn=any(isinstance(tool, FieldTool) for tool in request.tools),
            shared=self._binding.shared,
        )
        prompt = self._binding.guarded(prepare, None, thread)
        if prompt is None and self._trim:  # the budget must hold even when recall is down
            return self._binding.guarded(partial(prepare, recall=False), None, thread)
        return prompt


def _thread_of(space: Space, runtime: Runtime[Any]) -> Thread:
    return _named(space, runtime.execution_info.thread_id if runtime.execution_info else None)


def _named(space: Space, thread: object) -> Thread:
    return space.thread() if thread in (None, "") else space.thread(str(thread))


def _all_messages(request: ModelRequest[Any]) -> list[Any]:
    return [request.system_message, *request.messages] if request.system_message else [*request.messages]
