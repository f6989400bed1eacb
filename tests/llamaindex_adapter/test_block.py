import pytest
from llama_index.core.memory import Memory, StaticMemoryBlock
from llama_index.core.workflow import Context

from fieldmem_llamaindex import FieldMemoryBlock
from tests.llamaindex_adapter.scripted import (
    LOCKER,
    QUESTION,
    SOME_CALLERS,
    USER,
    Model,
    assistant,
    calls,
    make_agent,
    say,
    stored,
    text_of,
    user,
)


@pytest.fixture
def block(memory):
    return FieldMemoryBlock(memory, space="ada")


def plain(block, **options):
    return Memory.from_defaults(memory_blocks=[block], **options)


@pytest.mark.parametrize("caller", [*SOME_CALLERS, "simple.stream_chat", "condense.achat", "workflow.run"])
async def test_one_turn_is_recalled_in_the_same_users_next_session(memory, caller):
    block, model = FieldMemoryBlock(memory, space_from=USER.get), Model()
    USER.set("ada")
    await say(caller, model, block.as_memory(), LOCKER)
    for name, knows in (("bob", False), ("ada", True)):
        USER.set(name)
        await say(caller, model, block.as_memory(), QUESTION)
        assert (LOCKER in model.recalled) == knows
    assert stored(memory.space("ada")) == [LOCKER, "Noted.", "Noted.", QUESTION]


async def test_a_plain_memory_stores_an_agents_turn_at_once_and_an_engines_at_the_next_read(block, ada):
    await say("function.run", Model(), plain(block), LOCKER)
    assert stored(ada) == [LOCKER, "Noted."]
    chat = plain(block)
    await say("simple.achat", Model("41"), chat, QUESTION)
    assert text_of(await chat.aget()).count(QUESTION) == 1
    assert stored(ada) == ["41", LOCKER, "Noted.", QUESTION]


@pytest.mark.parametrize("make", [plain, FieldMemoryBlock.as_memory])
async def test_overflow_stores_nothing_twice_and_no_recalled_text(block, ada, make):
    ada.add(LOCKER)
    model, chat = Model(), make(block, token_limit=100, token_flush_size=20, insert_method="user")
    said = [*(f"{QUESTION} Try {n}." for n in range(28)), "yes", "yes"]
    for text in said:
        await say("simple.achat", model, chat, text)
    assert said[0] not in [message.blocks[-1].text for message in model.prompts[-1]]
    assert "<memories>" in text_of(model.prompts[20])
    await chat.aget()
    assert stored(ada) == sorted([LOCKER, *said, *["Noted."] * 30])


async def test_what_overflows_unread_is_stored(block, ada):
    chat, turns = plain(block, token_limit=40, token_flush_size=10), []
    for number in range(8):
        turns += [user(f"Note {number} is about the river."), assistant(f"Kept {number}.")]
    await chat.aput_messages(turns)
    assert "Note 0 is about the river." in stored(ada)
    await chat.aget()
    assert stored(ada) == sorted(message.content for message in turns)


@pytest.mark.parametrize("make", [plain, FieldMemoryBlock.as_memory])
async def test_a_failure_a_retry_and_a_tool_round_store_one_turn(block, ada, make):
    def look_up() -> str:
        """Look the locker up."""
        return "Row 4"

    model, chat = Model(RuntimeError("overloaded"), calls("look_up"), "41"), make(block)
    agent = make_agent("function", model, tools=[look_up])
    with pytest.raises(RuntimeError, match="overloaded"):
        await agent.run(QUESTION, memory=chat)
    assert stored(ada) == []
    await agent.run(QUESTION, memory=chat)
    assert stored(ada) == ["41", QUESTION]


async def test_a_forgotten_message_stays_forgotten_though_the_memory_still_shows_it(block, ada):
    chat = block.as_memory()
    await say("simple.achat", Model(), chat, LOCKER)
    ada.forget(ada.recall(QUESTION)[0].id)
    await say("simple.achat", Model(), chat, "Thanks")
    assert stored(ada) == ["Noted.", "Noted.", "Thanks"]


async def test_a_prompt_sent_back_as_history_stores_no_recalled_text(block, ada):
    ada.add(LOCKER)
    chat = block.as_memory(chat_history=[user(QUESTION)])
    await chat.aset(await chat.aget())
    await chat.aput(assistant("41"))
    assert stored(ada) == ["41", LOCKER, QUESTION]


async def test_the_session_can_name_the_space_beside_other_blocks(memory):
    memory.space("kb").add("The locker room closes at nine.")
    block, model = FieldMemoryBlock(memory, space_from="session_id", shared=["kb"]), Model()
    chat = block.as_memory(session_id="bob", memory_blocks=[StaticMemoryBlock(static_content="Be brief.")])
    await say("simple.achat", model, chat, "When does the locker room close?")
    assert "closes at nine" in model.recalled
    assert "Be brief." in model.seen
    assert memory.space("bob").count() == 2


async def test_the_budget_bounds_the_block(memory, ada):
    ada.add_many([{"text": f"My locker number in gym {n} is {n}."} for n in range(30)])
    small, large = [
        await FieldMemoryBlock(memory, space="ada", max_tokens=budget).aget([user(QUESTION)])
        for budget in (100, 400)
    ]
    assert 0 < len(small.split()) < min(100, len(large.split()))


@pytest.mark.filterwarnings("ignore:Skipping serialization")
async def test_a_reused_context_works_when_the_memory_is_passed_each_run(block, ada):
    model, chat = Model(), block.as_memory()
    agent = make_agent("function", model)
    context = Context(agent)
    for text in (LOCKER, QUESTION):
        await agent.run(text, ctx=context, memory=chat)
    assert model.seen.count(LOCKER) == 1
    assert stored(ada) == [LOCKER, "Noted.", "Noted.", QUESTION]
