"""One retriever for many users. It needs no key."""

from fieldmem_core import FieldMemory
from fieldmem_langchain import FieldRetriever

with FieldMemory("./memory") as memory:
    ada = memory.space("ada")
    ada.add("I adopted a parrot called Biscuit.", id="pet")
    ada.add("The night train to Vienna leaves at ten.", id="train")

    retriever = FieldRetriever(memory, space_from="user_id", k=1)
    for document in retriever.invoke("Do I have a pet bird?", {"configurable": {"user_id": "ada"}}):
        print(document.metadata["at"], document.page_content)
