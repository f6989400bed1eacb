"""A LangGraph store that lasts, and is searched by meaning. It needs no key."""

from langgraph.func import entrypoint
from langgraph.store.base import BaseStore

from fieldmem_langchain import FieldStore

notes = FieldStore("./memory")
notes.put(("users", "ada"), "pet", {"text": "I adopted a parrot called Biscuit."})
notes.put(("users", "ada"), "train", {"text": "The night train to Vienna leaves at ten."}, ttl=60)


@entrypoint(store=notes)
def look_up(question: str, *, store: BaseStore) -> str:
    return store.search(("users", "ada"), query=question, limit=1)[0].value["text"]


print(look_up.invoke("Do I have a pet bird?"))
