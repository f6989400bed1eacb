"""A ReAct agent that writes to its memory and searches it. It needs no key."""

import asyncio

from llama_index.core.agent.workflow import ReActAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_llamaindex import FieldChatMemory, memory_tools

# Stands in for your model.
script = iter(
    [
        'Thought: Worth keeping.\nAction: remember\nAction Input: {"text": "Ada has locker number 41."}',
        'Thought: I will check.\nAction: search_memory\nAction Input: {"query": "locker number"}',
        "Thought: It is there.\nAnswer: I have written it down.",
    ]
)
llm = MockFunctionCallingLLM(
    response_generator=lambda messages, **kwargs: ChatMessage(role="assistant", content=next(script))
)


async def main():
    agent = ReActAgent(llm=llm, tools=memory_tools("./memory", space="ada"))
    memory = FieldChatMemory.from_defaults("./memory", space="ada", warn=True)
    reply = await agent.run("Please remember that my locker is 41.", memory=memory)
    for call in reply.tool_calls:
        print(f"{call.tool_name}: {call.tool_output}")
    print(reply)


asyncio.run(main())
