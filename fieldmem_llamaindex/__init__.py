"""fieldmem for LlamaIndex.

`chat_memory` serves chat engines and agents, `block` the built-in `Memory`, and `retriever` query engines.
`tools` gives a model the memory tools, and `replay` runs an agent again for admission. Each only translates
LlamaIndex's types, in `messages`, and leaves the memory logic to `fieldmem_core`. `watching` reads from the
instrumentation what an agent does not tell its memory.
"""

from importlib.util import find_spec

from fieldmem_core import MissingExtraError

if not find_spec("llama_index"):
    raise MissingExtraError.of("llamaindex")

from fieldmem_llamaindex.block import FieldMemoryBlock
from fieldmem_llamaindex.chat_memory import FieldChatMemory
from fieldmem_llamaindex.replay import AgentReplay
from fieldmem_llamaindex.retriever import FieldRetriever
from fieldmem_llamaindex.tools import memory_tools

__all__ = ["AgentReplay", "FieldChatMemory", "FieldMemoryBlock", "FieldRetriever", "memory_tools"]
