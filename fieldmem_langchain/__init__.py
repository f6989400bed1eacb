"""fieldmem for LangChain and LangGraph.

`middleware` serves `create_agent`, `wrapped_model` a graph built by hand, `chain_memory` the classic chains,
`retriever` any chain, and `store` LangGraph's store interface. The first two share `prompting`. The
middleware learns what passed the guardrails from `model_calls`, `run_end` and `said`. `tools` gives a model
the memory tools, and `replay` runs an agent again for admission. Each only translates LangChain's types, in
`messages` and `runs`, and leaves the memory logic to `fieldmem_core`.
"""

from importlib.util import find_spec

from fieldmem_core import MissingExtraError

if not (find_spec("langchain") and find_spec("langchain_classic")):
    raise MissingExtraError.of("langchain")

from fieldmem_langchain.chain_memory import FieldChainMemory
from fieldmem_langchain.middleware import FieldMemoryMiddleware
from fieldmem_langchain.replay import AgentReplay
from fieldmem_langchain.retriever import FieldRetriever
from fieldmem_langchain.store import FieldStore
from fieldmem_langchain.tools import memory_tools
from fieldmem_langchain.wrapped_model import with_memory

__all__ = [
    "AgentReplay",
    "FieldChainMemory",
    "FieldMemoryMiddleware",
    "FieldRetriever",
    "FieldStore",
    "memory_tools",
    "with_memory",
]
