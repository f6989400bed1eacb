"""Replaying cases through `create_agent`."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableBinding
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.tools import tool as as_tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.types import Command

from fieldmem_core import Case, ConfigError, Message
from fieldmem_core.adapting import Replay, Setup, Tape
from fieldmem_langchain.messages import system_with, to_core
from fieldmem_langchain.setups import described, setup_of


class AgentReplay(Replay):
    """The `run` for `Space.propose`: your agent, with its tools answered from the case.

    Args:
        model: As for `create_agent`, like `tools` and `system_prompt`.
        reward: Scores a replay, given the case and a case of the new output and tool calls.
        max_steps: The most model calls in a run. After them the output is empty.
    """

    def __init__(
        self,
        model: str | BaseChatModel,
        tools: Sequence[BaseTool | Callable[..., Any]] = (),
        *,
        reward: Callable[[Case, Case], float | bool],
        system_prompt: str | SystemMessage | None = None,
        max_steps: int = 20,
    ) -> None:
        super().__init__(reward, max_steps)
        if not isinstance(model, str | BaseChatModel):
            raise ConfigError(f"model must be a chat model or its name, not {type(model).__name__}.")
        if not all(isinstance(tool, BaseTool) or callable(tool) for tool in tools):
            raise ConfigError("tools must be tools or functions. A provider would really run one of its own.")
        self._model, self._system_prompt = model, system_prompt
        real = [tool if isinstance(tool, BaseTool) else as_tool(tool) for tool in tools]
        self._stand_ins = [_stand_in(tool) for tool in real]
        self._real: list[BaseTool] | None = real

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_real": None}  # a worker needs no real tool, and many cannot be pickled

    def _run(self, question: str, memory: str, tape: Tape | None) -> tuple[list[Message], Setup, int]:
        tools = self._stand_ins if tape else self._real
        if tools is None:
            raise ConfigError("A copy of an AgentReplay has no real tools. Record with the original.")
        run = _Run(memory, tape, self._max_steps)
        agent = create_agent(
            self._model, tools, system_prompt=self._system_prompt, middleware=[run], checkpointer=False
        )
        state = agent.invoke(
            {"messages": [HumanMessage(question)]}, {"recursion_limit": 2 * self._max_steps + 5}
        )
        messages = state["messages"][1:]
        usage = (m.usage_metadata for m in messages if isinstance(m, AIMessage))
        return [to_core(m) for m in messages], run.setup, sum(used["total_tokens"] for used in usage if used)


def replay_of(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system: SystemMessage | None,
    reward: Callable[[Case, Case], float],
    max_steps: int,
) -> AgentReplay:
    """For `Binding.offer_replay`."""
    return AgentReplay(model, tools, reward=reward, system_prompt=system, max_steps=max_steps)


def offered_to(model: Runnable[Any, Any]) -> tuple[BaseChatModel, list[BaseTool]] | None:
    """A chat model, and stand-ins for the tools that are bound to it. None for any other runnable."""
    bound = model.kwargs.get("tools", ()) if isinstance(model, RunnableBinding) else ()
    inner = model.bound if isinstance(model, RunnableBinding) else model
    if not isinstance(inner, BaseChatModel):
        return None
    # A tool that the provider would run has no schema, and is left out.
    functions = [convert_to_openai_tool(tool)["function"] for tool in bound if _is_function(tool)]
    return inner, [
        StructuredTool(
            name=each["name"], description=each.get("description", ""), args_schema=each.get("parameters", {})
        )
        for each in functions
    ]


def _is_function(tool: Any) -> bool:
    return not isinstance(tool, dict) or "function" in tool or "input_schema" in tool


class _Run(AgentMiddleware[Any, Any]):
    """Steers one run."""

    def __init__(self, memory: str, tape: Tape | None, steps: int) -> None:
        self._memory, self._tape, self._steps_left = memory, tape, steps
        self._answers: list[tuple[ToolCall, str]] = []
        self.setup = Setup()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        if not self._steps_left:
            return ModelResponse([AIMessage("")])
        self._steps_left -= 1
        self.setup = setup_of(request)
        response = handler(request.override(system_message=system_with(request.system_message, self._memory)))
        if self._tape:
            # Looked up here, in the model's order, since the calls of one round race in threads.
            calls = (call for m in response.result if isinstance(m, AIMessage) for call in m.tool_calls)
            self._answers = [(call, self._tape.answer(call["name"], call["args"])) for call in calls]
        return response

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolMessage | Command[Any]]
    ) -> ToolMessage | Command[Any]:
        if not self._tape:
            return handler(request)
        asked = request.tool_call
        answer = next(
            answer
            for call, answer in self._answers
            if (call["id"], call["name"], call["args"]) == (asked["id"], asked["name"], asked["args"])
        )
        return ToolMessage(answer, name=asked["name"], tool_call_id=asked["id"])


def _stand_in(tool: BaseTool) -> BaseTool:
    """Looks the same to the model, and has no function to run."""
    name, description, schema = described(tool)
    return StructuredTool(
        name=name, description=description, args_schema=schema, return_direct=tool.return_direct
    )
