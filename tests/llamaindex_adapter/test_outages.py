import asyncio
import threading

import pytest

from fieldmem_core import BusyError, FieldMemory, StoreError, Thread
from fieldmem_llamaindex import FieldChatMemory, FieldMemoryBlock, FieldRetriever, memory_tools
from tests.helpers import Flaky, outage
from tests.llamaindex_adapter.scripted import (
    LOCKER,
    QUESTION,
    SOME_CALLERS,
    USER,
    Model,
    assistant,
    say,
    stored,
    text_of,
    user,
)


@pytest.fixture
def embedder():
    return Flaky()


@pytest.fixture
def memory(folder, embedder):
    with FieldMemory(folder, embedder=embedder) as opened:
        opened.space("ada").add(LOCKER)
        opened.flush()
        yield opened
        embedder.fault = None


async def test_without_the_embedder_the_model_gets_the_window(memory, embedder, caplog):
    model, chat = Model(), FieldChatMemory.from_defaults(memory, space="ada", on_error="log")
    chat.put_messages([user("Good morning"), assistant("Hello")])
    embedder.fault = outage
    await say("function.run", model, chat, QUESTION)
    assert "Good morning" in model.seen
    assert model.seen.count(QUESTION) == 1
    assert "the service is down" in caplog.text


@pytest.mark.parametrize("caller", SOME_CALLERS)
async def test_without_the_store_the_model_gets_the_question(memory, caller, caplog):
    model, chat = Model(), FieldChatMemory.from_defaults(memory, space="ada", on_error="log")
    memory.close()
    await say(caller, model, chat, QUESTION)
    assert model.seen.count(QUESTION) == 1
    assert "Going on without memory" in caplog.text


def test_the_kept_turn_is_each_users_own(memory):
    chat = FieldChatMemory.from_defaults(memory, space_from=USER.get, on_error="log")
    memory.close()
    USER.set("ada")
    chat.set([user(LOCKER)])
    USER.set("bob")
    assert chat.get() == chat.get_all() == []
    chat.put(user(QUESTION))
    assert chat.get() == [user(QUESTION)]
    USER.set("ada")
    assert chat.get() == [user(LOCKER)]


def test_a_question_that_missed_the_store_is_shown_and_stored_with_its_reply(memory, monkeypatch):
    def refuse(self, messages, **options):
        raise StoreError("The disk is full.")

    chat = FieldChatMemory.from_defaults(memory, space="ada", on_error="log")
    with monkeypatch.context() as patch:
        patch.setattr(Thread, "put", refuse)
        chat.put(user(QUESTION))
    shown = text_of(chat.get())
    assert QUESTION in shown
    assert LOCKER in shown
    chat.put(assistant("41"))
    assert stored(memory.space("ada")) == ["41", LOCKER, QUESTION]


async def test_by_default_an_outage_is_raised(memory):
    chat = FieldChatMemory.from_defaults(memory, space="ada")
    memory.close()
    with pytest.raises(StoreError):
        await say("function.run", Model(), chat, QUESTION)


def test_a_hung_embedder_is_given_up_on(memory, embedder):
    release = threading.Event()
    embedder.fault = lambda texts, vectors: release.wait(30) and vectors
    try:
        with pytest.raises(BusyError, match="timeout"):
            FieldChatMemory.from_defaults(memory, space="ada", timeout=0.2).get(QUESTION)
        chat = FieldChatMemory.from_defaults(memory, space="ada", timeout=1, on_error="log")
        window = [user("Good morning"), assistant("Hello"), user(QUESTION)]
        chat.put_messages(window)
        shown = chat.get()
        assert LOCKER in shown[0].content and shown[1:] == window[1:]  # found by keyword
    finally:
        release.set()


async def test_block_retriever_and_tools_go_on_without_the_store(memory):
    options = {"space": "ada", "on_error": "log"}
    block, retriever = FieldMemoryBlock(memory, **options), FieldRetriever(memory, **options)
    search, model = memory_tools(memory, **options)[0], Model()
    memory.close()
    await say("function.run", model, block.as_memory(), QUESTION)
    assert model.seen == QUESTION
    assert await retriever.aretrieve(QUESTION) == []
    assert "unavailable" in (await search.acall(query=QUESTION)).content


@pytest.mark.parametrize(
    "call",
    [
        lambda memory: FieldChatMemory.from_defaults(memory, space="ada").aget(QUESTION),
        lambda memory: FieldMemoryBlock(memory, space="ada").aget([user(QUESTION)]),
        lambda memory: FieldRetriever(memory, space="ada").aretrieve(QUESTION),
        lambda memory: memory_tools(memory, space="ada")[0].acall(query=QUESTION),
    ],
    ids=["chat", "block", "retriever", "tool"],
)
async def test_async_calls_leave_the_event_loop_free(memory, embedder, call):
    loop, answered = asyncio.get_running_loop(), []

    def wait_for_the_loop(texts, vectors):
        ran = threading.Event()
        loop.call_soon_threadsafe(ran.set)
        answered.append(ran.wait(5))
        return vectors

    embedder.fault = wait_for_the_loop
    await call(memory)
    assert answered
    assert all(answered)
