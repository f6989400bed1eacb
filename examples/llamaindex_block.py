"""fieldmem as a block of LlamaIndex's built-in Memory. It needs no key."""

from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_llamaindex import FieldMemoryBlock


def echo(messages, **kwargs):
    """Stands in for your model, and prints the last message that it is sent."""
    print(messages[-1].content)
    return ChatMessage(role="assistant", content="Noted.")


llm = MockFunctionCallingLLM(response_generator=echo)
block = FieldMemoryBlock("./memory", space="ada")
for text in ("My locker number is 41.", "What is my locker number?"):
    # Each Memory is a new session, so the second knows of the first only by recall.
    SimpleChatEngine.from_defaults(llm=llm, memory=block.as_memory()).chat(text)
