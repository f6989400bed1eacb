import json

import pytest

from fieldmem_llamaindex import FieldChatMemory, memory_tools
from tests.llamaindex_adapter.scripted import LOCKER, QUESTION, USER, Model, calls, make_agent, stored


def by_name(memory, **options):
    return {tool.metadata.name: tool for tool in memory_tools(memory, **options)}


def test_no_schema_mentions_a_space(memory):
    schemas = [tool.metadata.to_openai_tool() for tool in memory_tools(memory, space="ada")]
    assert len(schemas) == 6
    assert "space" not in json.dumps(schemas)


async def test_an_agent_remembers_in_the_users_space_whatever_space_it_passes(memory, ada):
    USER.set("ada")
    model = Model(calls("remember", text=LOCKER, space="bob"))
    await make_agent("function", model, tools=memory_tools(memory, space_from=USER.get)).run("Keep that.")
    assert [(record.text, record.verified) for record in ada.records()] == [(LOCKER, False)]
    assert memory.spaces() == ["ada"]


async def test_what_a_react_agent_finds_is_not_stored_again(memory, ada):
    ada.add(LOCKER)
    search = 'Thought: I will search.\nAction: search_memory\nAction Input: {"query": "locker number"}'
    model = Model(search, "Thought: Found.\nAnswer: 41")
    agent = make_agent("react", model, tools=memory_tools(memory, space="ada"))
    await agent.run(QUESTION, memory=FieldChatMemory.from_defaults(memory, space="ada"))
    assert LOCKER in model.prompts[-1][-1].content
    assert stored(ada) == ["41", LOCKER, QUESTION]


def test_search_correct_and_core_memory_work_synchronously(memory, ada):
    ada.add(LOCKER, id="m1")
    memory.space("kb").add("The locker room closes at nine.")
    tools = by_name(memory, space="ada", shared=["kb"])
    assert "closes at nine" in tools["search_memory"](query="When does the locker room close?").content
    tools["correct_memory"](id="m1", text="My locker number is 52.")
    assert stored(ada) == ["My locker number is 52."]
    tools["edit_core_memory"](name="user", new="Likes tea.")
    assert "Likes tea." in FieldChatMemory.from_defaults(memory, space="ada").get()[0].content
    assert tools["correct_memory"](id="nothing", text="x").content.startswith("Error")


@pytest.mark.parametrize("allow_delete", [False, True])
async def test_forgetting_archives_unless_deleting_is_allowed(memory, ada, allow_delete):
    ada.add(LOCKER, id="m1")
    await by_name(memory, space="ada", allow_delete=allow_delete)["forget_memory"].acall(id="m1")
    assert (ada.count(), ada.count(deep=True)) == (0, 0 if allow_delete else 1)
