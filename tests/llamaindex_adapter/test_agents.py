import copy
import gc
import json
import pickle

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context

from fieldmem_core import ConfigError
from fieldmem_llamaindex import FieldChatMemory
from tests.helpers import ROOT, run_python
from tests.llamaindex_adapter.scripted import (
    AGENTS,
    LOCKER,
    QUESTION,
    USER,
    Model,
    calls,
    make_agent,
    stored,
    user,
)


def look_up() -> str:
    """Read the FAQ."""
    return "Question: Where is the key?\nThought: hm\nAnswer: under the mat"


@pytest.fixture
def chat(memory):
    return FieldChatMemory.from_defaults(memory, space="ada")


@pytest.mark.parametrize("kind", AGENTS)
async def test_a_reused_context_follows_the_user_without_the_original_memory(memory, kind):
    model = Model()
    agent = make_agent(kind, model)
    context = Context(agent)
    USER.set("ada")
    await agent.run(LOCKER, ctx=context, memory=FieldChatMemory.from_defaults(memory, space_from=USER.get))
    for name, knows in (("bob", False), ("ada", True)):
        gc.collect()
        USER.set(name)
        await agent.run(QUESTION, ctx=context)
        assert (LOCKER in model.seen) == knows
    assert stored(memory.space("bob")) == ["Noted.", QUESTION]


async def test_a_context_is_restored_from_json_in_a_new_process(chat, ada, tmp_path):
    ada.add("My locker key is in the blue bag.")
    saved = {}
    for kind in AGENTS:
        agent = make_agent(kind, Model())
        context = Context(agent)
        await agent.run(LOCKER, ctx=context, memory=chat)
        saved[kind] = context.to_dict()
    (tmp_path / "saved.json").write_text(json.dumps(saved))
    code = """
        import asyncio, json, sys
        from llama_index.core.workflow import Context
        from tests.llamaindex_adapter.scripted import LOCKER, Model, make_agent

        async def main():
            for kind, saved in json.load(open(sys.argv[1])).items():
                model = Model()
                agent = make_agent(kind, model)
                await agent.run("Where is my locker key?", ctx=Context.from_dict(agent, saved))
                print(LOCKER in model.seen and "blue bag" in model.recalled)

        asyncio.run(main())
    """
    assert run_python(code, tmp_path / "saved.json", cwd=ROOT).stdout.split() == ["True"] * 3
    assert stored(ada).count("Where is my locker key?") == 3


async def test_a_saved_context_whose_function_is_gone_says_so_and_takes_a_new_memory(memory):
    USER.set("ada")
    agent = make_agent("function", Model())
    saved = FieldChatMemory.from_defaults(memory, space_from=USER.get).to_json()
    gc.collect()
    context = Context(agent)
    await context.store.set("memory", FieldChatMemory.from_json(saved))
    with pytest.raises(ConfigError, match="space_from"):
        await agent.run(LOCKER, ctx=context)
    context = Context.from_dict(agent, context.to_dict())
    await context.store.set("memory", FieldChatMemory.from_defaults(memory, space_from=USER.get))
    await agent.run(LOCKER, ctx=context)
    assert stored(memory.space("ada")) == [LOCKER, "Noted."]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda chat: pickle.loads(pickle.dumps(chat))])
def test_other_copies_work_too(chat, duplicate):
    chat.put(user(LOCKER))
    assert duplicate(chat).get_all() == [user(LOCKER)]


async def test_a_tool_round_keeps_recall_and_stays_in_the_window_but_is_no_memory(chat, ada):
    ada.add(LOCKER)
    model = Model(calls("look_up"), "It is 41.")
    await make_agent("function", model, tools=[look_up]).run(QUESTION, memory=chat)
    assert LOCKER in model.recalled
    assert [message.role for message in chat.get_all()] == ["user", "assistant", "tool", "assistant"]
    assert stored(ada) == ["It is 41.", LOCKER, QUESTION]


async def test_of_a_react_trace_only_the_answer_is_kept(chat, ada):
    ada.add(LOCKER)
    answer = "It is 41.\nAnswer: final."
    model = Model(
        "Thought: I will look.\nAction: look_up\nAction Input: {}", f"Thought: Done.\nAnswer: {answer}"
    )
    await make_agent("react", model, tools=[look_up]).run(QUESTION, memory=chat)
    assert "under the mat" in model.seen
    assert LOCKER in model.recalled
    assert stored(ada) == [answer, LOCKER, QUESTION]


async def test_a_tool_that_returns_directly_ends_the_turn(chat, ada):
    tool = FunctionTool.from_defaults(lambda: "Locker 41", name="find", return_direct=True)
    await make_agent("function", Model(calls("find")), tools=[tool]).run(QUESTION, memory=chat)
    assert stored(ada) == ["Locker 41", QUESTION]


async def test_recall_survives_a_handoff_to_a_react_agent(chat, ada):
    ada.add(LOCKER)
    first, second = Model(calls("handoff", to_agent="desk", reason="lockers")), Model("It is 41.")
    agents = [
        FunctionAgent(name="door", description="Greets.", llm=first.llm),
        make_agent("react", second, name="desk", description="Knows lockers."),
    ]
    await AgentWorkflow(agents, root_agent="door").run(QUESTION, memory=chat)
    assert LOCKER in second.recalled
    assert stored(ada) == ["It is 41.", LOCKER, QUESTION]


async def test_an_agents_state_reaches_the_model_and_not_the_store(chat, ada):
    model = Model()
    await make_agent("function", model, initial_state={"mood": "sunny"}).run(LOCKER, memory=chat)
    assert "sunny" in model.seen
    assert stored(ada) == [LOCKER, "Noted."]
