"""Replaying cases through a LlamaIndex agent."""

import asyncio
import contextvars
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from llama_index.core.agent import workflow
from llama_index.core.agent.workflow import AgentOutput, FunctionAgent, ReActAgent, ToolCallResult
from llama_index.core.base.llms.types import ChatMessage, ChatResponse
from llama_index.core.callbacks.token_counting import get_tokens_from_response
from llama_index.core.tools import FunctionTool, ToolMetadata
from workflows.errors import WorkflowRuntimeError

from fieldmem_core import Case, ConfigError, Message, ToolCall
from fieldmem_core.adapting import Replay, Setup, Tape
from fieldmem_llamaindex.injection import inject

Agent = FunctionAgent | ReActAgent

# A case's output is the reply's text, and few LLMs report their tokens in a stream.
_FIXED = {
    "streaming": False,
    "early_stopping_method": "force",
    "output_cls": None,
    "structured_output_fn": None,
}


class AgentReplay(Replay):
    """The `run` for `Space.propose`: a copy of your agent, with its tools answered from the case.

    Args:
        agent: A `FunctionAgent` or `ReActAgent`, or a function that makes one for each run.
        reward: Scores a replay, given the case and a case of the new output and tool calls.
        max_steps: The most model calls in which to answer. After them the output is empty.
    """

    def __init__(
        self,
        agent: Agent | Callable[[], Agent],
        *,
        reward: Callable[[Case, Case], float | bool],
        max_steps: int = 20,
    ) -> None:
        super().__init__(reward, max_steps)
        self._source = agent if callable(agent) else _parts(agent)

    def _run(self, question: str, memory: str, tape: Tape | None) -> tuple[list[Message], Setup, int]:
        kind, fields = _parts(self._source()) if callable(self._source) else self._source
        shown: list[ToolMetadata] = [tool.metadata for tool in fields["tools"]]
        if tape:
            fields = {**fields, "tools": [_stand_in(metadata, tape) for metadata in shown]}
        agent = kind(**fields)
        asked = ChatMessage(role="user", content=question)
        if memory:
            inject([asked], memory, into="last")

        def run() -> tuple[list[Message], int]:
            return asyncio.run(self._follow(agent, asked))

        if _in_event_loop():
            with ThreadPoolExecutor(1) as pool:
                messages, tokens = pool.submit(contextvars.copy_context().run, run).result()
        else:
            messages, tokens = run()
        if tape:  # the agent itself answers a call to a tool that it lacks
            for call in (call for message in messages for call in message.tool_calls):
                if all(call.name != metadata.name for metadata in shown):
                    tape.answer(call.name, json.loads(call.arguments))
        described = [(tool.get_name(), tool.description, tool.get_parameters_dict()) for tool in shown]
        return messages, Setup.of(agent.llm, agent.system_prompt or "", described), tokens

    async def _follow(self, agent: Agent, asked: ChatMessage) -> tuple[list[Message], int]:
        messages: list[Message] = []
        tokens = steps = 0
        # The agent discards the model call that reaches its limit, even one that answers.
        handler = agent.run(user_msg=asked, max_iterations=self._max_steps + 1)
        async for event in handler.stream_events():
            if isinstance(event, AgentOutput):
                steps += 1
                tokens += sum(get_tokens_from_response(ChatResponse(message=event.response, raw=event.raw)))
            elif isinstance(event, ToolCallResult):
                messages.append(Message("tool", event.tool_output.content, tool_call_id=event.tool_id))
            elif isinstance(event, workflow.ToolCall):
                call = ToolCall(event.tool_id, event.tool_name, json.dumps(event.tool_kwargs, default=str))
                messages.append(Message("assistant", tool_calls=(call,)))
        try:
            output: AgentOutput = await handler
            reply = output.response.content or ""
        except WorkflowRuntimeError:
            if steps <= self._max_steps:
                raise
            reply = ""
        return [*messages, Message("assistant", reply)], tokens


def _parts(agent: Agent) -> tuple[type[Agent], dict[str, Any]]:
    """What a like agent is made from. Other kinds may act without their tools, as CodeActAgent does."""
    if type(agent) not in (FunctionAgent, ReActAgent):
        raise ConfigError(
            f"Only a FunctionAgent or a ReActAgent can be replayed, not {type(agent).__name__}."
        )
    if agent.tool_retriever is not None:
        raise ConfigError("An agent with a tool_retriever cannot be replayed. Give it its tools as a list.")
    fields = {name: getattr(agent, name) for name in type(agent).model_fields}
    return type(agent), fields | _FIXED | {"tools": list(agent.tools or ())}


def _stand_in(metadata: ToolMetadata, tape: Tape) -> FunctionTool:
    async def answer(**arguments: Any) -> str:
        return tape.answer(metadata.get_name(), arguments)

    return FunctionTool(async_fn=answer, metadata=metadata)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
