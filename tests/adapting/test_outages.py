"""A turn goes on when a part is down, and is stored once that is back."""

import threading
from contextlib import contextmanager

import pytest
from langchain.agents import create_agent

from fieldmem_core import FieldMemory, Thread
from fieldmem_langchain import FieldMemoryMiddleware
from fieldmem_llamaindex import FieldChatMemory
from tests.helpers import Flaky, outage
from tests.langchain_adapter.scripted import LOCKER, WHICH, Scripted, say, texts
from tests.llamaindex_adapter import scripted


@contextmanager
def locked(folder):
    """By another worker, for as long as the block runs. A caller that waited for it would wait for ever."""
    held, done = threading.Event(), threading.Event()

    def hold():
        with other._store.database.write(["ada"]):
            held.set()
            done.wait()

    with FieldMemory(folder) as other:
        holder = threading.Thread(target=hold)
        holder.start()
        held.wait()
        try:
            yield
        finally:
            done.set()
            holder.join()


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("fieldmem_core.api.outages._LOCK_SECONDS", 0.3)
    monkeypatch.setattr("fieldmem_core.runtime.late_writes._LOCK_SECONDS", 0.3)


@pytest.mark.parametrize("down", ["embedder", "reranker"])
def test_with_a_model_down_a_turn_gets_the_profile_the_blocks_and_keywords(folder, caplog, down):
    embedder = Flaky()
    reranker = (lambda pairs: 1 / 0) if down == "reranker" else None
    with FieldMemory(folder, embedder=embedder, reranker=reranker) as memory:
        ada = memory.space("ada")
        ada.add("I have a severe peanut allergy.", role="user")
        ada.add(LOCKER)
        ada.set_block("user", "Ada likes trains.")
        memory.flush()
        embedder.fault = outage if down == "embedder" else None
        model = Scripted()
        for text in ("hello", WHICH):
            say(create_agent(model, middleware=[FieldMemoryMiddleware(memory, space="ada")]), text)
            assert "peanut" in model.seen and "likes trains" in model.seen
        assert LOCKER in model.seen and down in caplog.text
        embedder.fault = None


@pytest.mark.both_back_ends
@pytest.mark.parametrize("framework", ["langchain", "llamaindex"])
async def test_turns_that_found_the_store_busy_are_stored_later_once_and_in_order(
    folder, memory, ada, framework
):
    ada.add(LOCKER)
    agent = create_agent(Scripted(), middleware=[FieldMemoryMiddleware(memory, space="ada", on_error="log")])
    chat = FieldChatMemory.from_defaults(memory, space="ada", on_error="log")
    llm = scripted.Model()
    with locked(folder):
        for text in (WHICH, "Thanks"):
            if framework == "langchain":
                await agent.ainvoke({"messages": [("user", text)]})
            else:
                await scripted.say("simple.achat", llm, chat, text)
        assert texts(ada) == [LOCKER] and (
            framework == "langchain" or llm.seen.endswith(f"{WHICH}\nNoted.\nThanks")
        )
    for waiting in threading.enumerate():
        if waiting.name == "fieldmem-late" and memory._store.late_writes.holds("ada"):
            waiting.join(30)
    assert texts(ada) == [LOCKER, WHICH, "Noted.", "Thanks", "Noted."]


@pytest.mark.parametrize(("then", "count"), [("close", 2), ("flush", 2), ("erase", 0), ("forget", 0)])
def test_a_late_turn_is_stored_by_the_end_but_never_after_its_erasure(folder, monkeypatch, then, count):
    monkeypatch.setattr("fieldmem_core.runtime.late_writes._FIRST_PAUSE", 600)
    with FieldMemory(folder) as memory:
        ada = memory.space("ada")
        with locked(folder):
            say(
                create_agent(
                    Scripted(), middleware=[FieldMemoryMiddleware(memory, space="ada", on_error="log")]
                ),
                LOCKER,
            )
        calls = {"close": memory.close, "flush": memory.flush, "erase": ada.erase}
        calls.get(then, lambda: ada.forget(thread="default"))()
    with FieldMemory(folder) as memory:
        assert memory.space("ada").count() == count


def test_a_write_that_outlasts_its_timeout_is_not_made_twice(memory, ada, monkeypatch):
    release = threading.Event()
    put = Thread.put
    monkeypatch.setattr(Thread, "put", lambda *given, **options: release.wait(30) and put(*given, **options))
    chat = FieldChatMemory.from_defaults(memory, space="ada", on_error="log", timeout=0.1)
    chat.put_messages([scripted.user(LOCKER), scripted.assistant("Noted.")])
    release.set()
    memory.flush()
    assert texts(ada) == [LOCKER, "Noted."]
