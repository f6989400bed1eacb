import pytest
from llama_index.core.schema import MetadataMode

from fieldmem_core import FieldMemError
from fieldmem_llamaindex import FieldChatMemory, FieldRetriever
from tests.helpers import fill
from tests.llamaindex_adapter.scripted import LOCKER, QUESTION, USER, Model, make_engine


async def test_nodes_carry_the_memory_and_show_the_model_only_date_and_speaker(memory, ada):
    fill(ada).add(LOCKER, id="m1", speaker="Ada", at="2025-03-01T10:00:00Z", metadata={"ticket": 12})
    retriever = FieldRetriever(memory, space="ada", k=1)
    for [found] in (retriever.retrieve(QUESTION), await retriever.aretrieve(QUESTION)):
        assert (found.node_id, found.metadata["ticket"], found.metadata["space"]) == ("m1", 12, "ada")
        assert found.node.get_content(MetadataMode.LLM) == f"date: 2025-03-01\nspeaker: Ada\n\n{LOCKER}"
    assert retriever.retrieve(" ") == []


async def test_it_reaches_the_users_space_and_the_shared_ones_even_with_equal_ids(memory):
    for name, number in (("ada", 41), ("bob", 77), ("kb", 1)):
        memory.space(name).add(f"The locker number is {number}.", id="m1")
    USER.set("bob")
    nodes = await FieldRetriever(memory, space_from=USER.get, shared=["kb"]).aretrieve(QUESTION)
    assert {node.metadata["space"] for node in nodes} == {"bob", "kb"}


def test_filters_apply_and_wrong_ones_are_named(memory, ada):
    ada.add(LOCKER, role="user")
    ada.add("Your locker number is 14.", role="assistant")
    nodes = FieldRetriever(memory, space="ada", filters={"role": "user"}).retrieve(QUESTION)
    assert [node.text for node in nodes] == [LOCKER]
    with pytest.raises(FieldMemError, match="rol"):
        FieldRetriever(memory, space="ada", filters={"rol": "user"}).retrieve(QUESTION)


@pytest.mark.parametrize("kind", ["context", "condense"])
def test_a_placeholder_lets_the_model_answer_when_nothing_is_found(memory, kind):
    def ask(**options):
        chat = FieldChatMemory.from_defaults(memory, space="chat")
        retriever = FieldRetriever(memory, space="empty", **options)
        return str(make_engine(kind, Model("I do not know."), chat, retriever).chat(QUESTION))

    assert ask() == "Empty Response"
    assert ask(placeholder="Nothing is remembered.") == "I do not know."
