"""A reply is as private as what its run was shown."""

import pytest

from fieldmem_llamaindex import FieldChatMemory, FieldMemoryBlock, memory_tools
from tests.helpers import fill
from tests.llamaindex_adapter.scripted import LOCKER, QUESTION, SOME_CALLERS, Model, calls, make_agent, say

SCRIPTS = {
    "function": [calls("search_memory", query="locker"), "Forty-one."],
    "react": [
        'Thought: I will search.\nAction: search_memory\nAction Input: {"query": "locker"}',
        "Thought: Found.\nAnswer: Forty-one.",
    ],
}


def memory_of(kind, memory, **options):
    if kind == "chat":
        return FieldChatMemory.from_defaults(memory, space="ada", **options)
    return FieldMemoryBlock(memory, space="ada", **options).as_memory()


@pytest.mark.parametrize("agent", SCRIPTS)
@pytest.mark.parametrize("kind", ["chat", "block"])
async def test_a_reply_that_search_memory_fed_is_private_and_linked(memory, ada, kind, agent):
    fill(ada).add(LOCKER, id="locker", private=True)
    tools = memory_tools(memory, space="ada")
    await make_agent(agent, Model(*SCRIPTS[agent]), tools=tools).run("Hello", memory=memory_of(kind, memory))
    [reply] = ada.records(role="assistant")
    assert reply.private
    ada.forget("locker", cascade=True)
    assert ada.get(reply.id) is None


@pytest.mark.parametrize("caller", SOME_CALLERS)
async def test_a_private_memory_of_a_shared_space_makes_the_reply_private(memory, ada, caller):
    memory.space("vault").add(LOCKER, private=True)
    await say(caller, Model("Forty-one."), memory_of("chat", memory, shared=["vault"]), QUESTION)
    assert [reply.private for reply in ada.records(role="assistant")] == [True]
