"""A LlamaIndex agent that does better on its second try, after one line of feedback. It needs no key."""

import asyncio
import re
import tempfile

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_core import FieldMemory
from fieldmem_llamaindex import FieldChatMemory

CHAPTERS = ("sales", "staff", "costs", "risks", "stock", "travel", "rent", "taxes")
QUESTION = "What do I need to know about the quarterly report?"


def read(messages, **kwargs):
    """Stands in for your model. It knows only what its prompt says."""
    found = re.search(r"deadline is (.*)", messages[-1].content)
    return ChatMessage(role="assistant", content=f"Hand it in by {found[1]}" if found else "I do not know.")


async def main(memory):
    notes = [f"The quarterly report needs a chapter on {topic}." for topic in CHAPTERS]
    memory.space("ada").add_many({"text": text} for text in (*notes, "Our deadline is 9 March."))
    chat = FieldChatMemory.from_defaults(memory, space="ada")
    agent = FunctionAgent(llm=MockFunctionCallingLLM(response_generator=read))

    print("First try:", await agent.run(QUESTION, memory=chat))
    chat.feedback(passed=False, text="nothing about the deadline")
    print("Second try:", await agent.run(QUESTION, memory=chat))


with tempfile.TemporaryDirectory() as folder, FieldMemory(folder, context_tokens=150) as opened:
    asyncio.run(main(opened))
