import pytest
from langchain.agents import create_agent
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_core.tools import create_retriever_tool
from langchain_tests.integration_tests import RetrieversIntegrationTests

from fieldmem_core import ConfigError, InputError, ModelError
from fieldmem_langchain import FieldRetriever
from tests.helpers import fill, ids, outage
from tests.langchain_adapter.scripted import LOCKER, WHICH, calling, say


class TestStandardSuite(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _filled(self, memory, ada):
        fill(ada)
        self.memory = memory

    @property
    def retriever_constructor(self):
        return FieldRetriever

    @property
    def retriever_constructor_params(self):
        return {"memory": self.memory, "space": "ada"}

    @property
    def retriever_query_example(self):
        return "What is my parrot called?"


async def test_k_may_be_passed_to_an_async_call_or_configured(memory, ada):
    fill(ada)
    retriever = FieldRetriever(memory, space="ada")
    assert ids(await retriever.ainvoke("What is my parrot called?", k=1)) == ["parrot"]
    configurable = retriever.configurable_fields(k=ConfigurableField("k"))
    assert len(configurable.invoke("parrot", {"configurable": {"k": 2}})) == 2


def test_documents_say_where_they_come_from(memory, ada):
    record = ada.add(LOCKER, id="m1", speaker="Ada", metadata={"ticket": 12, "space": "theirs"})
    [document] = FieldRetriever(memory, space="bob", shared=["ada"]).invoke(WHICH)
    assert (document.id, document.page_content) == ("m1", LOCKER)
    wanted = {"ticket": 12, "space": "ada", "speaker": "Ada", "at": record.at.isoformat()}
    assert wanted.items() <= document.metadata.items() and 0 <= document.metadata["confidence"] <= 1


def test_a_calls_filters_join_the_retrievers(memory, ada):
    ada.add_many(
        {"id": r + t, "text": LOCKER, "role": r, "thread": t} for r in ("user", "assistant") for t in "12"
    )
    retriever = FieldRetriever(memory, space="ada", filters={"role": "user"})
    assert ids(retriever.invoke(WHICH, filters={"thread": "2"})) == ["user2"]


@pytest.mark.parametrize("space_from", ["user", lambda config: config["configurable"]["user"]])
def test_the_space_comes_from_the_config(memory, run, space_from):
    for user, number in (("ada", 41), ("bob", 77)):
        memory.space(user).add(f"My locker number is {number}.")
    retriever = FieldRetriever(memory, space_from=space_from)
    for runnable in (retriever, RunnableLambda(str.strip) | retriever):
        found = str(run(runnable, WHICH, {"configurable": {"user": "bob"}}))
        assert "is 77" in found and "is 41" not in found
        with pytest.raises(InputError, match="user"):
            run(runnable, WHICH)


def test_as_a_tool_it_reads_the_agents_context(memory, ada, model):
    ada.add(LOCKER)
    tool = create_retriever_tool(FieldRetriever(memory, space_from="user"), "look", "Look it up.")
    model.replies = [calling("look", query=WHICH)]
    say(create_agent(model, [tool]), WHICH, context={"user": "ada"})
    assert model.prompts[-1][-1].text == LOCKER


def test_an_outage_raises_or_gives_nothing(flaky, embedder):
    embedder.fault = outage
    with pytest.raises(ModelError):
        FieldRetriever(flaky, space="ada").invoke(WHICH)
    assert FieldRetriever(flaky, space="ada", on_error="log").invoke(WHICH) == []


def test_wrong_arguments_are_named(memory):
    with pytest.raises(ConfigError, match="top_k"):
        FieldRetriever(memory, space="ada", top_k=3)
    with pytest.raises(InputError, match="top_k"):
        FieldRetriever(memory, space="ada").invoke(WHICH, top_k=3)
    with pytest.raises(InputError, match="k must"):
        FieldRetriever(memory, space="ada").invoke(WHICH, k=0)
