"""fieldmem for LlamaIndex."""

from importlib.util import find_spec

from fieldmem_core import MissingExtraError

if not find_spec("llama_index"):
    raise MissingExtraError.of("llamaindex")

from fieldmem_llamaindex.chat_memory import FieldChatMemory

__all__ = ["FieldChatMemory"]
