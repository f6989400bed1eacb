"""fieldmem for LangChain and LangGraph."""

from importlib.util import find_spec

from fieldmem_core import MissingExtraError

if not (find_spec("langchain") and find_spec("langchain_classic")):
    raise MissingExtraError.of("langchain")

from fieldmem_langchain.middleware import FieldMemoryMiddleware

__all__ = ["FieldMemoryMiddleware"]
