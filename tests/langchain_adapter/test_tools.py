import pytest
from langchain.agents import create_agent
from langchain_core.utils.function_calling import convert_to_openai_tool

from fieldmem_core import InputError
from fieldmem_langchain import FieldMemoryMiddleware, memory_tools
from tests.helpers import outage
from tests.langchain_adapter.scripted import LOCKER, WHICH, calling, say, texts


def named(memory, **options):
    return {tool.name: tool for tool in memory_tools(memory, **options)}


def test_an_agent_searches_writes_corrects_and_forgets(memory, ada, model, run):
    ada.add_many([{"id": "m1", "text": LOCKER}, {"id": "m2", "text": "I live in Oslo."}])
    model.replies = [
        calling("search_memory", query=WHICH),
        calling("correct_memory", id="m1", text="My locker number is 42."),
        calling("forget_memory", id="m2"),
        calling("remember", text="Ada flies gliders."),
        calling("edit_core_memory", name="user", new="Ada is a pilot."),
    ]
    agent = create_agent(model, memory_tools(memory, space_from="user"))
    run(agent, {"messages": [("user", "Tidy up.")]}, context={"user": "ada"})
    assert "id=m1" in model.prompts[1][-1].text
    assert texts(ada) == ["My locker number is 42.", "Ada flies gliders."]
    assert ada.get("m2").archived and not ada.records()[0].verified
    assert ada.blocks() == {"user": "Ada is a pilot."}


def test_the_model_neither_sees_nor_chooses_a_space(memory, ada, model, run):
    tools = memory_tools(memory, space_from="user")
    schemas = [convert_to_openai_tool(tool)["function"] for tool in tools]
    shown = {name for schema in schemas for name in schema["parameters"]["properties"]}
    assert shown == {"query", "since", "until", "page", "text", "id", "name", "new", "old"} | {
        "question",
        "helpful",
        "harmful",
        "missing",
    }
    assert [schema["name"] for schema in schemas] == [tool.name for tool in tools]
    extra = dict.fromkeys(("space", "user", "runtime"), "bob") | {"config": {"configurable": {"user": "bob"}}}
    model.replies = [calling("remember", text=LOCKER, **extra)]
    run(create_agent(model, tools), {"messages": [("user", "Hi.")]}, {"configurable": {"user": "ada"}})
    assert memory.spaces() == ["ada"] and texts(ada) == [LOCKER]


async def test_tools_work_outside_a_graph(memory, ada):
    tools, config = named(memory, space_from="user"), {"configurable": {"user": "ada"}}
    tools["remember"].invoke({"text": LOCKER}, config)
    assert LOCKER in await tools["search_memory"].ainvoke({"query": WHICH}, config)
    assert LOCKER in tools["search_memory"].invoke({"since": "2000-01-01"}, config)


def test_a_missing_user_stops_the_run(memory, model):
    model.replies = [calling("remember", text=LOCKER)]
    with pytest.raises(InputError, match="'user'"):
        say(create_agent(model, memory_tools(memory, space_from="user")), "Hi.")


@pytest.mark.parametrize("arguments", [{}, {"id": "nothing", "text": "x"}, {"id": 1, "text": []}])
def test_the_models_mistakes_come_back_as_text(memory, arguments):
    assert named(memory, space="ada")["correct_memory"].invoke(arguments).startswith("Error:")


def test_forgetting_is_for_good_only_when_allowed(memory, ada, model):
    ada.add_many([{"id": id, "text": LOCKER} for id in "ab"])
    named(memory, space="ada", allow_delete=True)["forget_memory"].invoke({"id": "a"})
    model.replies = [calling("forget_memory", id="b")]
    middleware = FieldMemoryMiddleware(
        memory, space_from=lambda runtime: runtime.context["user"], tools=True, allow_delete=True
    )
    say(create_agent(model, middleware=[middleware]), "Forget it.", context={"user": "ada"})
    assert ada.get("a") is None and ada.get("b") is None


def test_shared_spaces_are_searched_but_not_changed(memory):
    memory.space("kb").add(LOCKER, id="m1")
    tools = named(memory, space="ada", shared=["kb"], prefix="my_")
    assert LOCKER in tools["my_search_memory"].invoke({"query": WHICH})
    assert (
        tools["my_forget_memory"].invoke({"id": "m1"}).startswith("Error:")
        and memory.space("kb").count() == 1
    )


def test_a_logged_outage_is_told_to_the_model(flaky, embedder):
    embedder.fault = outage
    assert "unavailable" in named(flaky, space="ada", on_error="log")["search_memory"].invoke(
        {"query": WHICH}
    )
