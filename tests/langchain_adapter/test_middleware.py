"""The middleware's options, and its contract with `create_agent`."""

import asyncio
import threading
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import AIMessage, ChatMessage, HumanMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver

from fieldmem_core import BusyError, ConfigError, InputError, StoreError
from fieldmem_langchain import FieldMemoryMiddleware, memory_tools
from tests.helpers import outage
from tests.langchain_adapter.scripted import (
    LOCKER,
    WHICH,
    Scripted,
    calling,
    say,
    size,
    texts,
    thread,
    weather,
)


@dataclass
class User:
    user_id: str | None = None


def long_history(turns=20):
    said = [f"Note {i} is about the harbour, its cranes and the tide tables." for i in range(turns)]
    return [message for text in said for message in (HumanMessage(text), AIMessage("I see."))]


@pytest.mark.parametrize("trim", [False, True])
def test_recall_reaches_the_model_but_not_the_checkpoint(memory, ada, model, run, trim):
    middleware = [FieldMemoryMiddleware(memory, space="ada", trim=trim)]
    agent = create_agent(
        model, [weather], system_prompt="Be brief.", middleware=middleware, checkpointer=InMemorySaver()
    )
    run(agent, {"messages": [("user", LOCKER)]}, thread("t1"))
    model.replies = [calling("weather", city="Oslo"), "It is the one by the door."]
    run(agent, {"messages": [("user", WHICH)]}, thread("t2"))
    for prompt in model.prompts[1:]:  # before and after the tool round
        assert [m.type for m in prompt].count("system") == 1
        assert prompt[0].text.startswith("Be brief.") and prompt[0].text.count(LOCKER) == 1
    assert LOCKER not in str(agent.get_state(thread("t2")).values)
    assert texts(ada) == [LOCKER, "Noted.", WHICH, "It is the one by the door."]
    assert [record.thread for record in ada.records(layer="semantic")] == ["t2", "t2", "t1", "t1"]


def test_a_tool_round_does_not_embed_the_question_again(flaky, embedder, model):
    flaky.space("ada").add(LOCKER)
    counts = []
    model.replies = [calling("count"), "Done."]

    def count() -> str:
        """Count."""
        counts.append(embedder.seen.count(WHICH))
        embedder.fault = outage
        return "ok"

    say(create_agent(model, [count], middleware=[FieldMemoryMiddleware(flaky, space="ada")]), WHICH)
    assert counts == [1] and model.prompts[0][0].text == model.prompts[1][0].text and LOCKER in model.recalled


@pytest.mark.parametrize("kind", ["folder", "config"])
def test_memory_may_be_a_folder_or_a_config_file(tmp_path, ada, model, kind):
    ada.add(LOCKER)
    (tmp_path / "fieldmem.toml").write_text('store = "store"')
    source = tmp_path / ("store" if kind == "folder" else "fieldmem.toml")
    middleware = FieldMemoryMiddleware(memory=source, space="ada")
    with middleware._binding.memory:
        say(create_agent(model, middleware=[middleware]), WHICH)
    assert LOCKER in model.recalled


@pytest.mark.parametrize(
    ("space_from", "config", "context"),
    [
        ("user_id", None, User("ada@example.com")),
        ("user_id", {"configurable": {"user_id": "ada@example.com"}}, None),
        ("user_id", {"configurable": {"user_id": "bob"}}, User("ada@example.com")),
        (lambda runtime: f"{runtime.context.user_id}@example.com", None, User("ada")),
    ],
)
def test_the_space_comes_from_the_run(memory, model, space_from, config, context):
    middleware = [FieldMemoryMiddleware(memory, space_from=space_from)]
    say(create_agent(model, middleware=middleware, context_schema=User), LOCKER, config, context=context)
    assert memory.spaces() == ["ada@example.com"]


@pytest.mark.parametrize("space_from", ["user_id", lambda runtime: runtime.context.user_id])
def test_a_missing_user_is_an_error_even_when_outages_are_only_logged(memory, model, run, space_from):
    middleware = [FieldMemoryMiddleware(memory, space_from=space_from, on_error="log")]
    agent = create_agent(model, middleware=middleware, context_schema=User)
    for context in (None, User(), User("")):
        with pytest.raises(InputError, match="space"):
            run(agent, {"messages": [("user", LOCKER)]}, context=context)
    assert not model.prompts and not memory.spaces()


@pytest.mark.parametrize(
    "options", [{}, {"space": "a", "space_from": "b"}, {"space": "a", "allow_delete": True}]
)
def test_options_that_do_not_go_together_are_refused(memory, options):
    with pytest.raises(ConfigError):
        FieldMemoryMiddleware(memory, **options)


async def test_one_instance_serves_many_users_at_once(memory, model):
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(memory, space_from="user")])
    lockers = {"ada": "41", "bob": "77", "cy": "93"}
    configs = [thread("same", user=user) for user in lockers]
    told = [{"messages": [("user", f"My locker number is {n}.")]} for n in lockers.values()]
    await agent.abatch(told, configs)
    model.prompts.clear()
    agent.batch([{"messages": [HumanMessage(WHICH, name=user)]} for user in lockers], configs)
    shown = {p[-1].name: [n for n in lockers.values() if f"is {n}." in p[0].text] for p in model.prompts}
    assert shown == {user: [number] for user, number in lockers.items()}


def test_shared_spaces_are_read_and_never_written(memory, model):
    memory.space("kb").add("The locker room closes at nine.")
    middleware = [FieldMemoryMiddleware(memory, space="ada", shared=["kb"])]
    say(create_agent(model, middleware=middleware), "When does the locker room close?")
    assert "closes at nine" in model.recalled and memory.space("kb").count() == 1


def test_two_instances_work_in_one_agent(memory, ada, model):
    ada.add(LOCKER)
    memory.space("team").add("The team's locker number is 77.")
    middleware = [FieldMemoryMiddleware(memory, space=name) for name in ("ada", "team")]
    say(create_agent(model, middleware=middleware), WHICH)
    assert "is 41" in model.recalled and "is 77" in model.recalled
    assert ada.count() == memory.space("team").count() == 3
    assert middleware[0].name == FieldMemoryMiddleware(memory, space="ada").name
    assert FieldMemoryMiddleware(memory, space="ada", name="mine").name == "mine"


def test_system_blocks_keep_their_cache_marks(memory, ada, model):
    ada.add(LOCKER)
    block = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    middleware = [FieldMemoryMiddleware(memory, space="ada")]
    say(create_agent(model, system_prompt=SystemMessage([block]), middleware=middleware), WHICH)
    assert model.prompts[0][0].content[0] == block and LOCKER in model.recalled


def test_a_system_message_among_the_inputs_is_joined_and_not_stored(memory, ada, model):
    ada.add(LOCKER)
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(memory, space="ada")])
    state = say(agent, [("system", "Be brief."), ChatMessage(WHICH, role="customer")])
    assert [m.type for m in model.prompts[0]] == ["system", "chat"] and LOCKER in model.recalled
    assert state["messages"][0].text == "Be brief." and texts(ada) == [LOCKER, WHICH, "Noted."]


def test_langchains_own_summary_is_not_stored_as_said(memory, ada, model):
    summariser = Scripted(replies=["A summary."] * 9)
    middleware = [
        SummarizationMiddleware(summariser, trigger=("messages", 4), keep=("messages", 1)),
        FieldMemoryMiddleware(memory, space="ada"),
    ]
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    for i in range(4):
        say(agent, f"Fact {i}", thread())
    assert summariser.prompts and texts(ada) == [text for i in range(4) for text in (f"Fact {i}", "Noted.")]


def test_the_history_is_left_alone_unless_trim_is_asked_for(flaky, model):
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(flaky, space="ada", max_tokens=50)])
    say(agent, [*long_history(), HumanMessage(WHICH)])
    assert len([m for m in model.prompts[0] if m.type != "system"]) == 41


def test_trim_keeps_the_budget_and_evicted_turns_stay_searchable(flaky, model):
    middleware = [FieldMemoryMiddleware(flaky, space="ada", trim=True, max_tokens=250)]
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    flaky.space("ada").set_block("user", "Ada is a pilot.")
    for said in (LOCKER, *(m.text for m in long_history(14)[::2]), WHICH):
        state = say(agent, said, thread())
    assert max(map(size, model.prompts)) <= 250 and len(state["messages"]) == 32
    assert LOCKER not in [m.text for m in model.prompts[-1]] and LOCKER in model.recalled
    assert "<earlier_conversation>" in model.seen and "Ada is a pilot." in model.seen


@pytest.mark.parametrize("source", ["option", "function", None])
def test_only_an_agent_with_the_memory_tools_is_warned(flaky, model, source):
    middleware = [
        FieldMemoryMiddleware(flaky, space="ada", trim=True, max_tokens=400, tools=source == "option")
    ]
    tools = memory_tools(flaky, space="ada") if source == "function" else [weather]
    agent = create_agent(model, tools, middleware=middleware)
    say(agent, [*long_history(), HumanMessage(WHICH)])
    assert ("<memory_warning>" in model.seen) == bool(source)
    assert ("remember" in [tool.name for tool in model.tools]) == bool(source)


def test_an_outage_of_the_store_raises_by_default(flaky, model, run):
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(flaky, space="ada")])
    flaky.close()
    with pytest.raises(StoreError):
        run(agent, {"messages": [("user", WHICH)]})


@pytest.mark.parametrize("trim", [False, True])
def test_a_logged_outage_lets_the_turn_go_on_within_its_budget(flaky, embedder, model, caplog, trim):
    embedder.fault = outage
    middleware = [FieldMemoryMiddleware(flaky, space="ada", trim=trim, max_tokens=100, on_error="log")]
    say(create_agent(model, middleware=middleware), [*long_history(), HumanMessage(WHICH)])
    assert (size(model.prompts[0]) <= 100) == trim and model.prompts[0][-1].text == WHICH
    assert "Recalling by keyword" in caplog.text and flaky.space("ada").count() == 42


def test_a_timeout_raises_or_falls_back_to_the_window(flaky, embedder, model):
    flaky.warm_up()
    released = threading.Event()
    embedder.fault = lambda texts, vectors: released.wait(60) and vectors

    def agent(**options):
        options |= {"trim": True, "max_tokens": 100, "timeout": 1}
        return create_agent(model, middleware=[FieldMemoryMiddleware(flaky, space="ada", **options)])

    try:
        with pytest.raises(BusyError, match="timeout"):
            say(agent(), WHICH)
        say(agent(on_error="log"), [*long_history(), HumanMessage(WHICH)])
    finally:
        released.set()
    assert size(model.prompts[0]) <= 100


async def test_the_event_loop_runs_while_memory_works(flaky, embedder, model):
    loop, waits = asyncio.get_running_loop(), []

    def needs_the_loop(texts, vectors):
        woken = threading.Event()
        loop.call_soon_threadsafe(woken.set)
        waits.append(woken.wait(10))
        return vectors

    embedder.fault = needs_the_loop
    model.replies = [calling("search_memory", query="bicycle"), "Nothing."]
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(flaky, space="ada", tools=True)])
    await agent.ainvoke({"messages": [("user", WHICH)]})
    await flaky.aflush()
    assert len(waits) >= 2 and all(waits)


def test_the_profile_reaches_a_request_that_shares_nothing_with_it(memory, model):
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(memory, space="ada")])
    say(agent, "I have a severe peanut allergy", thread("t1"))
    say(agent, "order me a pad thai", thread("t2"))
    assert "peanut allergy" in model.seen.partition("</user_profile>")[0]
