"""Memory for `create_agent`."""

import asyncio
import operator
from collections import ChainMap, OrderedDict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any, Literal, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from langgraph.types import Command

from fieldmem_core import ConfigError, FieldMemError, Receipt, Record, Repair, Space, Thread
from fieldmem_core.adapting import (
    Binding,
    MemorySource,
    Placement,
    Setup,
    checked_placement,
    finished_turn,
    needs_history,
)
from fieldmem_langchain import model_calls, run_end, said
from fieldmem_langchain.model_calls import ModelCalls
from fieldmem_langchain.prompting import NOTE, Prompted, Prompter, default_name
from fieldmem_langchain.replay import replay_of
from fieldmem_langchain.runs import SpaceFrom, is_in_a_tool, named_thread, space_of, thread_of
from fieldmem_langchain.setups import setup_of
from fieldmem_langchain.tools import FieldTool, tools_for

_Response = ModelResponse[Any] | ExtendedModelResponse[Any]

_MOST_BLOCKED = 50  # ids that a thread's state keeps
_MOST_FAILED = 1000  # messages that this process keeps


def _latest(_: Any, new: Any) -> Any:
    """Lets several instances write in one step."""
    return new


class _State(AgentState[Any]):
    """What is seen in a call of the model travels here to the run's end, which may be in another worker."""

    fieldmem_question: NotRequired[Annotated[list[Any], PrivateStateAttr, _latest]]
    """As it was at the first call. Summarising middleware may remove it before the run ends."""
    fieldmem_run: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, _latest]]
    """The question's id as `asked`, that of the message before it as `after`, and parts of `said.Run`."""
    fieldmem_setup: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, _latest]]
    fieldmem_receipts: NotRequired[Annotated[dict[str, str], PrivateStateAttr, operator.or_]]
    """By the name of the middleware, what this run's prompts have shown. It holds ids, and no text."""


class FieldMemoryMiddleware(AgentMiddleware[_State, Any]):
    """Recalls for each question, and stores what was said once the agent has answered.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: The one space that every run uses.
        space_from: A key in the run's context or `configurable`, or a function of the `Runtime`.
        shared: Further spaces to recall from. They are never written.
        max_tokens: The budget for what a turn adds, or with `trim` for the whole prompt.
        trim: Also keep the history within the budget. The checkpoint is left as it is.
        tools: Give the agent the memory tools, on the same space.
        allow_delete: With `tools`, the model's forgetting is for good. Without this it archives.
        record_cases: Keep each run as a `Case`, with its tool results, for `Space.propose` to replay.
        on_error: In an outage, raise, or log and go on without memory.
        timeout: Seconds to wait for each call on the memory.
        name: Unique within an agent. By default it follows from the space and the store.
        placement: "turn" keeps each prompt the start of the next. "system" rewrites the system message.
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
        placement: Placement = "turn",
    ) -> None:
        if allow_delete and not tools:
            raise ConfigError("allow_delete is about the memory tools. Pass tools=True with it.")
        self._binding = Binding(
            memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
        )
        self._record_cases = record_cases or self._binding.verifies
        self.tools = tools_for(self._binding, allow_delete=allow_delete) if tools else []
        name = name or default_name(type(self).__name__, self._binding, space, space_from)
        self._prompter = Prompter(self._binding, name, max_tokens, trim, checked_placement(placement))
        # What passed in a run that then raised, and so could not write that to the state.
        self._failed: OrderedDict[str, str | None] = OrderedDict()
        run_end.listen()

    @property
    def name(self) -> str:
        return self._prompter.name

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        last = state.get("fieldmem_run", {})
        unanswered = [id for id in last.get("asked", ()) if id not in last.get("passed", {})]
        asked = [message.id for message in said.questions(state["messages"])]
        blocked = [id for id in (*last.get("blocked", ()), *unanswered) if id not in asked[-1:]]
        run = {
            "asked": asked[-1:],
            "after": said.before_question(state["messages"]),
            "blocked": blocked[-_MOST_BLOCKED:],
        }
        return {"fieldmem_question": [], "fieldmem_run": run, "fieldmem_receipts": {self.name: ""}}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> _Response:
        prompted = self._prompt(request)
        with self._calling(request, prompted) as (changed, calls):
            response = handler(changed)
        return self._with_state(request, prompted, calls, response)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> _Response:
        prompted = await asyncio.to_thread(self._prompt, request)
        with self._calling(request, prompted) as (changed, calls):
            response = await handler(changed)
        return self._with_state(request, prompted, calls, response)

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        if not is_in_a_tool(runtime):  # a subagent's task is no user's words
            space = space_of(self._binding, runtime)
            run_end.at_the_end(partial(self._store, thread_of(space, runtime), space, state))

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def feedback(
        self,
        *,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        passed: bool | None = None,
        text: str | None = None,
        reply: Record | str | None = None,
        config: RunnableConfig | None = None,
        context: Any = None,
    ) -> Repair | None:
        """Say how a turn went, as `Thread.feedback` does. Pass its `config` and `context`."""
        configurable = (config or {}).get("configurable") or {}
        space = self._binding.space(context, configurable, run=(Runtime(context=context),))
        return self._binding.feedback(
            named_thread(space, configurable.get("thread_id")), helpful, harmful, passed, text, reply
        )

    def _prompt(self, request: ModelRequest[Any]) -> Prompted:
        space = space_of(self._binding, request.runtime)
        thread = thread_of(space, request.runtime)
        if self._binding.verifies and not is_in_a_tool(request.runtime):
            tools = [
                tool
                for tool in request.tools
                if isinstance(tool, BaseTool) and not isinstance(tool, FieldTool)
            ]
            self._binding.offer_replay(
                thread, partial(replay_of, request.model, tools, request.system_message)
            )
        return self._prompter.prompt(
            thread,
            [request.system_message, *request.messages] if request.system_message else request.messages,
            self._receipt_so_far(request.state, space) or Receipt(space.name),
            warn=any(isinstance(tool, FieldTool) for tool in request.tools),
            is_trimmed=_is_trimmed(request.state, request.messages),
        )

    @contextmanager
    def _calling(
        self, request: ModelRequest[Any], prompted: Prompted
    ) -> Iterator[tuple[ModelRequest[Any], ModelCalls]]:
        with model_calls.watched() as calls:
            try:
                yield request.override(system_message=prompted.system, messages=prompted.messages), calls
            except Exception:
                self._note_failure(request, calls.tried(prompted.messages))
                raise

    def _note_failure(self, request: ModelRequest[Any], prompt: Sequence[BaseMessage] | None) -> None:
        self._keep_failed(said.passed_in(prompt or (), request.state))

    def _keep_failed(self, passed: Mapping[str, str | None]) -> None:
        self._failed.update(passed)
        while len(self._failed) > _MOST_FAILED:
            self._failed.popitem(last=False)

    def _with_state(
        self, request: ModelRequest[Any], prompted: Prompted, calls: ModelCalls, response: ModelResponse[Any]
    ) -> _Response:
        state: Mapping[str, Any] = request.state
        update: dict[str, Any] = {"fieldmem_receipts": {self.name: prompted.receipt.to_json()}}
        if self._record_cases:
            update["fieldmem_setup"] = asdict(setup_of(request))
        prompt = calls.answered(prompted.messages, response.result)
        if prompt is None:
            self._note_failure(request, calls.tried(prompted.messages))
            return ExtendedModelResponse(response, Command(update=update))

        run = state.get("fieldmem_run", {})
        update["fieldmem_run"] = run | {
            "passed": said.passed_in(prompt, state) | run.get("passed", {}),
            "answered": [*run.get("answered", ()), *(message.id for message in state["messages"][-1:])],
        }
        if not state.get("fieldmem_question"):
            update["fieldmem_question"] = list(said.questions(state["messages"])[-1:])
        result = [
            self._noted(each, prompted) if isinstance(each, AIMessage) else each for each in response.result
        ]
        return ExtendedModelResponse(replace(response, result=result), Command(update=update))

    def _noted(self, reply: AIMessage, prompted: Prompted) -> AIMessage:
        note = self._prompter.note(prompted, reply.response_metadata.get(NOTE))
        note["written"] = said.checksum(reply)
        return reply.model_copy(update={"response_metadata": {**reply.response_metadata, NOTE: note}})

    def _store(
        self, thread: Thread, space: Space, state: _State, final: Sequence[BaseMessage] | None
    ) -> None:
        messages: Sequence[BaseMessage] = state["messages"] if final is None else final
        seen = state.get("fieldmem_run", {})
        run = said.Run(
            passed=ChainMap(seen.get("passed", {}), self._failed),
            answered=seen.get("answered", ()),
            blocked=seen.get("blocked", ()),
            is_trimmed=_is_trimmed(state, messages),
            is_structured=state.get("structured_response") is not None,
            is_unfinished=self._is_unfinished,
        )
        receipt = self._receipt_so_far(state, space)
        turn = said.last_turn(messages, state.get("fieldmem_question", []), run, whole=needs_history(receipt))
        history = said.history(turn, run)
        stored, fresh = finished_turn(history, with_tools=self._prompter.trim)
        commit = partial(thread.commit, stored, fresh=fresh, receipt=receipt, shared=self._binding.shared)
        try:
            self._binding.store(thread, commit)
        except FieldMemError:  # it has passed, so the thread's next turn may store it
            self._keep_failed({message.id: None for message in turn[-1:] if message.id})
            raise
        if self._record_cases:
            self._binding.record(thread, history, Setup(**state.get("fieldmem_setup", {})))

    def _is_unfinished(self, reply: BaseMessage) -> bool:
        note = reply.response_metadata.get(NOTE)
        if not isinstance(note, dict) or self.name not in note.get("inserts", ()) or reply.id in self._failed:
            return False
        return note.get("written") == said.checksum(reply)  # otherwise the application has edited it

    def _receipt_so_far(self, state: Mapping[str, Any], space: Space) -> Receipt | None:
        """A receipt of another middleware, or of another user before a resume, lends only its privacy."""
        saved = state.get("fieldmem_receipts", {})
        receipts = {name: Receipt.from_json(text) for name, text in saved.items() if text}
        if self.name not in receipts:
            return None
        anything_private = Receipt(space.name, private=any(receipt.private for receipt in receipts.values()))
        own = receipts[self.name]
        return own | anything_private if own.space == space.name else anything_private


def _is_trimmed(state: Mapping[str, Any], messages: Sequence[BaseMessage]) -> bool:
    run = state.get("fieldmem_run", {})
    return "after" in run and run["after"] != said.before_question(messages)
