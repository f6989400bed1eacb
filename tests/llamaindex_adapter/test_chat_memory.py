import asyncio
from contextvars import ContextVar
from datetime import UTC, datetime

import pytest
from llama_index.core.workflow import Context

from fieldmem_core import ConfigError, FieldMemError, FieldMemory, InputError
from fieldmem_llamaindex import FieldChatMemory
from tests.llamaindex_adapter.scripted import (
    CALLERS,
    LOCKER,
    QUESTION,
    SOME_CALLERS,
    USER,
    Model,
    assistant,
    make_agent,
    make_engine,
    say,
    stored,
    text_of,
    user,
)


@pytest.fixture
def chat(memory):
    return FieldChatMemory.from_defaults(memory, space="ada")


@pytest.mark.parametrize("caller", CALLERS)
async def test_one_adapter_recalls_for_each_user_and_stores_only_what_was_said(memory, caller):
    chat, model = FieldChatMemory.from_defaults(memory, space_from=USER.get), Model()
    for name, own, other in (("ada", "41", "77"), ("bob", "77", "41")):
        USER.set(name)
        await say(caller, model, chat, f"My locker number is {own}.")
        await chat.areset()
        assert (await say(caller, model, chat, QUESTION)).strip() == "Noted."
        assert f"is {own}." in model.recalled
        assert f"is {other}." not in model.seen
        assert model.seen.count(QUESTION) == 1
        assert stored(memory.space(name)) == [f"My locker number is {own}.", "Noted.", "Noted.", QUESTION]
        assert [message.content for message in await chat.aget_all()] == [QUESTION, "Noted."]


async def test_users_at_the_same_time_stay_apart(memory):
    chat = FieldChatMemory.from_defaults(memory, space_from=USER.get)

    async def talk(number):
        USER.set(f"user{number}")
        await say("simple.stream_chat", Model(), chat, f"My locker number is {number}.")

    await asyncio.gather(*map(talk, range(4)))
    for number in range(4):
        assert stored(memory.space(f"user{number}")) == [f"My locker number is {number}.", "Noted."]


def test_a_missing_user_is_an_error_even_when_outages_are_logged(memory):
    chat = FieldChatMemory.from_defaults(memory, space_from=lambda: None, on_error="log")
    with pytest.raises(InputError, match="no default"):
        chat.put(user(LOCKER))
    assert memory.spaces() == []


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({}, "exactly one"),
        ({"space": "ada", "space_from": USER.get}, "exactly one"),
        ({"space_from": "user_id"}, "must be a function"),
        ({"space": "ada", "max_tokens": 0}, "max_tokens"),
        ({"space": "ada", "thread": ""}, "thread"),
        ({"space": "ada", "on_error": "ignore"}, "on_error"),
    ],
)
def test_wrong_arguments_are_named(memory, options, named):
    with pytest.raises(FieldMemError, match=named):
        FieldChatMemory.from_defaults(memory, **options)


def test_memory_may_be_a_config_file(tmp_path):
    (tmp_path / "fieldmem.toml").write_text('store = "kept"\n')
    chat = FieldChatMemory.from_defaults(memory=tmp_path / "fieldmem.toml", space="ada")
    chat.put_messages([user(LOCKER), assistant("Noted.")])
    with FieldMemory(tmp_path / "kept") as opened:
        assert stored(opened.space("ada")) == [LOCKER, "Noted."]
    with pytest.raises(ConfigError, match="memory must be"):
        FieldChatMemory.from_defaults(None, space="ada")


def test_shared_spaces_are_read_and_never_written(memory):
    memory.space("kb").add("The locker room closes at nine.")
    model, chat = Model(), FieldChatMemory.from_defaults(memory, space="ada", shared=["kb"])
    make_engine("simple", model, chat).chat("When does the locker room close?")
    assert "closes at nine" in model.recalled
    assert memory.space("kb").count() == 1


def test_get_is_repeatable_gives_copies_and_does_not_recall_the_window(chat, ada):
    ada.add(LOCKER)
    chat.put_messages([user("My locker is the blue one."), assistant("Noted."), user(QUESTION)])
    first = chat.get(unknown=1)
    shown = text_of(first)
    first[-1].blocks[-1].text = "edited"
    assert text_of(chat.get()) == shown
    assert (shown.count(LOCKER), shown.count("blue one"), shown.count(QUESTION)) == (1, 1, 1)
    assert ada.count() == 3


def test_an_empty_memory_is_true_so_that_no_caller_replaces_it(chat):
    assert chat
    assert chat.get() == chat.get_all() == []


def test_set_and_reset_touch_only_the_window(chat, ada):
    engine = make_engine("simple", Model(), chat)
    engine.chat(LOCKER)
    engine.chat("Hello", chat_history=[])
    assert [message.content for message in engine.chat_history] == ["Hello", "Noted."]
    engine.reset()
    assert engine.chat_history == []
    assert stored(ada) == ["Hello", LOCKER, "Noted.", "Noted."]


@pytest.mark.parametrize("asked", [True, False])
def test_a_prompt_sent_back_as_history_stores_no_recalled_text(chat, ada, asked):
    ada.add(LOCKER)
    if asked:
        chat.put(user(QUESTION))
    prompt = chat.get(QUESTION)
    assert LOCKER in text_of(prompt)
    chat.set([*prompt, assistant("41")])
    assert LOCKER not in text_of(chat.get_all())
    assert sum(LOCKER in text for text in stored(ada)) == 1


def test_thirty_turns_with_recall_store_only_what_was_said(memory, ada):
    ada.add(LOCKER)
    model, chat = Model(), FieldChatMemory.from_defaults(memory, space="ada", max_tokens=500)
    engine, said = make_engine("simple", model, chat), [f"{QUESTION} Try {n}." for n in range(30)]
    for text in said:
        engine.chat(text)
    assert "locker" in text_of(model.prompts[0]).partition("</memories>")[0].partition("<memories>")[2]
    assert sum("<memories>" in text_of(prompt) for prompt in model.prompts) > 15
    assert "<earlier_conversation>" in model.seen
    assert stored(ada) == sorted([LOCKER, *said, *["Noted."] * 30])


@pytest.mark.parametrize("caller", SOME_CALLERS)
async def test_a_resent_history_is_stored_once_and_a_second_yes_twice(chat, ada, caller):
    history = []
    for text in (LOCKER, "yes", "yes"):
        await say(caller, Model(), chat, text, chat_history=list(history))
        history += [user(text), assistant("Noted.")]
    assert stored(ada) == [LOCKER, "Noted.", "Noted.", "Noted.", "yes", "yes"]


async def test_an_agent_given_only_a_history_recalls_and_stores(chat, ada):
    ada.add(LOCKER)
    model = Model()
    await say("function.run", model, chat, None, chat_history=[user(QUESTION)])
    assert LOCKER in model.recalled
    assert stored(ada) == [LOCKER, "Noted.", QUESTION]


@pytest.mark.parametrize("change", ["forget", "update", "erase"])
def test_a_changed_message_stays_so_when_the_thread_is_resent(chat, ada, change):
    model = Model()
    engine = make_engine("simple", model, chat)
    for text in ("Hello", LOCKER, "Thanks"):
        engine.chat(text)
    history = engine.chat_history
    id = next(record.id for record in ada.records() if record.text == LOCKER)
    arguments = {"forget": [id], "update": [id, "My locker number is 52."], "erase": []}
    getattr(ada, change)(*arguments[change])
    engine.chat(QUESTION, chat_history=history)
    assert LOCKER not in stored(ada)
    assert LOCKER not in model.seen
    assert ("is 52." in model.seen) == (change == "update")


@pytest.mark.parametrize("caller", SOME_CALLERS)
async def test_a_failed_turn_stores_nothing_and_its_retry_no_duplicate(chat, ada, caller):
    model = Model(RuntimeError("overloaded"))
    with pytest.raises(RuntimeError, match="overloaded"):
        await say(caller, model, chat, LOCKER)
    assert stored(ada) == []
    await say(caller, model, chat, LOCKER)
    assert stored(ada) == [LOCKER, "Noted."]


def test_the_date_turns_at_midnight(folder):
    now = [datetime(2025, 3, 1, 23, 59, tzinfo=UTC)]
    with FieldMemory(folder, clock=lambda: now[0]) as memory:
        memory.space("ada").add(LOCKER)
        chat = FieldChatMemory.from_defaults(memory, space="ada")
        assert "Today is 2025-03-01" in text_of(chat.get(QUESTION))
        now[0] = datetime(2025, 3, 2, 0, 1, tzinfo=UTC)
        assert "Today is 2025-03-02" in text_of(chat.get(QUESTION))


@pytest.mark.parametrize("warn", [True, False])
def test_the_pressure_warning_comes_only_when_asked_for(memory, warn):
    chat = FieldChatMemory.from_defaults(memory, space="ada", max_tokens=600, warn=warn)
    shown = ""
    for number in range(16):
        chat.put(user(f"Here is note {number} about the long walk along the river."))
        shown += text_of(chat.get())
        chat.put(assistant("Noted."))
    assert ("<memory_warning>" in shown) == warn


@pytest.mark.parametrize("caller", SOME_CALLERS)
async def test_the_profile_reaches_a_request_that_shares_nothing_with_it(chat, caller):
    model = Model()
    await say(caller, model, chat, "I have a severe peanut allergy")
    await chat.areset()
    await say(caller, model, chat, "order me a pad thai")
    assert "peanut allergy" in model.seen.partition("</user_profile>")[0]


async def test_one_memory_serves_many_conversations_also_in_a_reused_context(memory, ada):
    conversation = ContextVar("conversation")
    chat = FieldChatMemory.from_defaults(memory, space="ada", thread_from=conversation.get)
    with pytest.raises(InputError, match="thread_from"):
        chat.get()
    agent = make_agent("function", Model())
    context = Context(agent)
    for name in ("a", "b", "a"):
        conversation.set(name)
        await agent.run(f"This is {name}", memory=chat, ctx=context)
    assert [len(ada.thread(name).messages()) for name in ("a", "b", "default")] == [4, 2, 0]
    with pytest.raises(ConfigError, match="not both"):
        FieldChatMemory.from_defaults(memory, space="ada", thread="a", thread_from=conversation.get)


def test_a_long_history_that_is_set_again_changes_the_window_only_if_it_differs(memory, ada):
    chat = FieldChatMemory.from_defaults(memory, space="ada")
    history = [message for number in range(160) for message in (user(f"Note {number}"), assistant("Noted."))]
    for given in (history[2:], history[2:], history, history[:-2], history):
        chat.set(given)
        assert chat.get_all() == given
    assert ada.count() == len(history)


@pytest.mark.parametrize("caller", ["simple.chat", "context.chat", "function.run"])
async def test_a_regenerated_answer_is_not_shown_to_its_retry(memory, ada, caller):
    chat = FieldChatMemory.from_defaults(memory, space="ada")
    model = Model("Hello.", "Your bicycle is called Rusty.", "Comet.")
    for text in ("Hi", "What is my bicycle called?"):
        await say(caller, model, chat, text)
    await say(caller, model, chat, "What is my bicycle called?", chat_history=chat.get_all()[:2])
    assert "Rusty" not in model.seen and ada.count() == 4
