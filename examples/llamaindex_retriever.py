"""Memories as LlamaIndex nodes. It needs no key."""

from fieldmem_core import FieldMemory
from fieldmem_llamaindex import FieldRetriever

with FieldMemory("./memory") as memory:
    memory.space("ada").add("My locker number is 41.", id="locker", speaker="Ada")
    memory.space("gym").add("The locker room closes at nine.", id="hours")

    retriever = FieldRetriever(memory, space="ada", shared=["gym"], k=2)
    for node in retriever.retrieve("What is my locker number?"):
        print(f"{node.metadata['space']}: {node.text}")
