"""A LlamaIndex chat engine that remembers across restarts. It needs no key. Run it twice:

python examples/llamaindex_chat.py "My locker number is 41."
python examples/llamaindex_chat.py "Which locker is mine?"
"""

import sys
import uuid

from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import CompletionResponse, MockLLM

from fieldmem_llamaindex import FieldChatMemory


class ShowPrompt(MockLLM):
    """Stands in for your model, and prints what it is sent."""

    def complete(self, prompt, formatted=False, **kwargs):
        print(prompt)
        return CompletionResponse(text="Noted.")


# Each run is a new thread, so whatever the model sees of earlier runs was recalled.
memory = FieldChatMemory.from_defaults(memory="./memory", space="ada", thread=uuid.uuid4().hex)
engine = SimpleChatEngine.from_defaults(llm=ShowPrompt(), memory=memory)
engine.chat(" ".join(sys.argv[1:]) or "Hello!")
