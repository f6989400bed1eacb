"""Record a LlamaIndex agent's runs, then test two lessons by replaying them. It needs no key."""

import asyncio
import re
import tempfile

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_core import FieldMemory
from fieldmem_llamaindex import AgentReplay, FieldChatMemory


def clerk(messages, **kwargs):
    """Stands in for your model. It weighs the parcel, and uses the unit that its prompt asks for."""
    question = next(message.content for message in reversed(messages) if message.role == "user")
    if messages[-1].role == "tool":
        unit = re.search(r"weight in (\w+)", question)
        return ChatMessage(role="assistant", content=f"{messages[-1].content} {unit[1] if unit else 'units'}")
    parcel = int(re.findall(r"\d+", question)[-1])
    call = ToolCallBlock(tool_call_id="1", tool_name="weigh", tool_kwargs={"parcel": parcel})
    return ChatMessage(role="assistant", blocks=[call])


def weigh(parcel: int) -> int:
    """Put a parcel on the scales."""
    return 2 * parcel


def reward(case, replayed):
    return replayed.output == f"{case.tool_calls[0].result} kilograms"


async def work(agent, chat):
    for parcel in range(1, 9):
        await agent.run(f"How heavy is parcel {parcel}?", memory=chat)


with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
    agent = FunctionAgent(llm=MockFunctionCallingLLM(response_generator=clerk), tools=[weigh])
    asyncio.run(work(agent, FieldChatMemory.from_defaults(memory, space="depot", record_cases=True)))

    replay = AgentReplay(agent, reward=reward)  # answers `weigh` from the recordings
    for lesson in ("Give a parcel's weight in pounds.", "Give a parcel's weight in kilograms."):
        print(f"{memory.space('depot').propose(lesson, run=replay).status}: {lesson}")
