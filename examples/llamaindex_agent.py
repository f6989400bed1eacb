"""One LlamaIndex agent and one memory object for many users. It needs no key."""

import asyncio
from contextvars import ContextVar

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_llamaindex import FieldChatMemory

user = ContextVar("user")


def echo(messages, **kwargs):
    """Stands in for your model, and prints the last message that it is sent."""
    print(f"--- for {user.get()}\n{messages[-1].content}")
    return ChatMessage(role="assistant", content="Noted.")


async def main():
    agent = FunctionAgent(llm=MockFunctionCallingLLM(response_generator=echo))
    memory = FieldChatMemory.from_defaults("./memory", space_from=user.get)
    for name, locker in (("ada", 41), ("bob", 77)):
        user.set(name)
        await agent.run(f"My locker number is {locker}.", memory=memory)
        await memory.areset()  # a new conversation; nothing is forgotten
        await agent.run("What is my locker number?", memory=memory)


asyncio.run(main())
