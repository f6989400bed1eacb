"""What an adapter adds to a turn, beyond the bare agent and the core's `prepare` and `commit`."""

import argparse
import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import ChatMemoryBuffer

from benchmarks.datasets import locomo
from benchmarks.harness import print_table
from fieldmem_core import FieldMemory, Space
from fieldmem_langchain import FieldMemoryMiddleware
from fieldmem_llamaindex import FieldChatMemory

REPLY = "I see, and I will keep that in mind."
TURNS, WARM_UP = 60, 5

Turn = Callable[[str], Awaitable[object]]


def langchain_agent(memory: FieldMemory | None, space: str) -> Turn:
    middleware = [FieldMemoryMiddleware(memory, space=space)] if memory else []
    agent = create_agent(
        FakeListChatModel(responses=[REPLY]), middleware=middleware, checkpointer=InMemorySaver()
    )

    async def turn(question: str) -> object:
        return agent.invoke({"messages": [("user", question)]}, {"configurable": {"thread_id": "t"}})

    return turn


def llamaindex_engine(memory: FieldMemory | None, space: str) -> Turn:
    engine = SimpleChatEngine.from_defaults(llm=_llm(), memory=_chat_memory(memory, space))

    async def turn(question: str) -> object:
        return engine.chat(question)

    return turn


def llamaindex_agent(memory: FieldMemory | None, space: str) -> Turn:
    agent, chat = FunctionAgent(llm=_llm()), _chat_memory(memory, space)

    async def turn(question: str) -> object:
        return await agent.run(question, memory=chat)

    return turn


def core(space: Space, *, holds_history: bool) -> Turn:
    """As the adapter uses it: beside the framework's history, or with a window of its own."""
    history: list[dict[str, str]] = []

    async def turn(question: str) -> object:
        if not holds_history:
            history.clear()
        history.append({"role": "user", "content": question})
        space.thread().prepare(history, trim=not holds_history, placement="turn")
        history.append({"role": "assistant", "content": REPLY})
        return space.thread().commit(history, fresh=2)

    return turn


def _llm() -> MockFunctionCallingLLM:
    reply = ChatMessage(role="assistant", content=REPLY)
    return MockFunctionCallingLLM(response_generator=lambda *_, **__: reply.model_copy(), is_chat_model=True)


def _chat_memory(memory: FieldMemory | None, space: str) -> Any:
    return (
        FieldChatMemory.from_defaults(memory, space=space)
        if memory
        else ChatMemoryBuffer.from_defaults(token_limit=4000)
    )


async def compare(memory: FieldMemory, make: Callable[..., Turn], data: Path) -> list[str]:
    history, name = next(locomo(data)), make.__name__
    for space in (name, f"{name} core"):
        memory.space(space).add_many(history.items)
    memory.flush()
    arms = [
        make(None, ""),
        core(memory.space(f"{name} core"), holds_history=make is langchain_agent),
        make(memory, name),
    ]
    seconds: list[list[float]] = [[] for _ in arms]
    for question in history.questions[:TURNS]:
        for arm, times in zip(arms, seconds, strict=True):
            start = time.perf_counter()
            await arm(question.text)
            times.append(time.perf_counter() - start)
    bare, own, both = (1000 * median(times[WARM_UP:]) for times in seconds)
    return [name.replace("_", " "), f"{bare:.1f}", f"{own:.1f}", f"{both:.1f}", f"{both / (bare + own):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    data = parser.parse_args().locomo
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
        rows = [
            asyncio.run(compare(memory, make, data))
            for make in (langchain_agent, llamaindex_engine, llamaindex_agent)
        ]
    print_table(["median ms", "bare", "prepare + commit", "with fieldmem", "ratio"], rows)


if __name__ == "__main__":
    main()
