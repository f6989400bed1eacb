"""A reply is as private as what its run was shown."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from fieldmem_core import FieldMemory
from fieldmem_langchain import FieldMemoryMiddleware
from fieldmem_langchain.messages import from_core, to_core
from tests.helpers import fill
from tests.langchain_adapter.scripted import LOCKER, WHICH, Scripted, calling, say, thread

PARAPHRASE = "Forty-one."


def privacy(space):
    return {record.text: record.private for record in space.records(None, role="assistant")}


@pytest.mark.parametrize("trim", [False, True])
def test_a_reply_that_search_memory_fed_is_private_and_linked(memory, ada, run, trim):
    fill(ada).add(LOCKER, id="locker", private=True)
    model = Scripted(replies=[calling("search_memory", query="locker"), PARAPHRASE])
    agent = create_agent(
        model, middleware=[FieldMemoryMiddleware(memory, space="ada", tools=True, trim=trim)]
    )
    run(agent, {"messages": [("user", "Hello")]})
    assert "41" not in model.prompts[0][0].text and privacy(ada) == {PARAPHRASE: True}
    ada.forget("locker", cascade=True)
    assert privacy(ada) == {}


def test_overlapping_runs_with_no_thread_id_keep_their_own_receipts(memory, ada):
    fill(ada).add(LOCKER, private=True)
    both_prompted = threading.Barrier(2, timeout=120)

    class Meeting(Scripted):
        def _reply(self, messages):
            both_prompted.wait()
            return Scripted(replies=[PARAPHRASE if messages[-1].text == WHICH else "Hi!"])._reply(messages)

    agent = create_agent(Meeting(), middleware=[FieldMemoryMiddleware(memory, space="ada")])
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda text: say(agent, text), [WHICH, "Hello"]))
    assert privacy(ada) == {PARAPHRASE: True, "Hi!": False}


def test_the_receipt_crosses_an_interrupt_to_another_worker_and_ends_with_its_run(memory, ada):
    @after_model
    def approve(state, runtime):
        interrupt("Send it?")

    def agent_on(store, reply):
        middleware = [FieldMemoryMiddleware(store, space="ada", shared=["vault"]), approve]
        return create_agent(Scripted(replies=[reply]), middleware=middleware, checkpointer=saver)

    saver = InMemorySaver()
    memory.space("vault").add(LOCKER, private=True)
    say(agent_on(memory, PARAPHRASE), WHICH, thread())
    with FieldMemory(memory.folder) as other:
        result = agent_on(other, "unused").invoke(Command(resume=True), thread())
    assert privacy(ada) == {PARAPHRASE: True} and "fieldmem_receipts" not in result


def test_the_stream_of_updates_still_has_the_models_messages(memory):
    agent = create_agent(Scripted(), middleware=[FieldMemoryMiddleware(memory, space="ada")])
    updates = [
        chunk["model"]
        for chunk in agent.stream({"messages": [("user", "Hi")]}, stream_mode="updates")
        if "model" in chunk
    ]
    assert [update["messages"][-1].text for update in updates] == ["Noted."]


def test_what_one_middleware_showed_makes_the_reply_private_in_the_others_space(memory, ada):
    memory.space("me").add(LOCKER, private=True)
    middleware = [FieldMemoryMiddleware(memory, space=name) for name in ("me", "ada")]
    say(create_agent(Scripted(replies=[PARAPHRASE]), middleware=middleware), WHICH)
    assert privacy(ada) == {PARAPHRASE: True}


def test_a_reply_that_lost_a_quote_is_resent_without_its_thinking(ada):
    told = "I live at 14 Alder Row, Bristol"
    content = [
        {"type": "thinking", "thinking": told, "signature": "abc"},
        {"type": "text", "text": f"So: {told}"},
    ]
    history = [to_core(message) for message in (HumanMessage("Weather?", id="q"), AIMessage(content, id="r"))]
    ada.add(told, id="home")
    ada.thread().commit(history)
    ada.forget("home")
    assert from_core(ada.thread().prepare(history).turns[-1]).content == [
        {"type": "text", "text": "So: [forgotten]"}
    ]
