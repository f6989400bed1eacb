import pytest

from fieldmem_llamaindex import FieldChatMemory, FieldMemoryBlock
from tests.llamaindex_adapter.scripted import AGENTS, Model, calls, make_agent

REACT = 'Thought: I need a tool.\nAction: weather\nAction Input: {"city": "Oslo"}'


def weather(city: str) -> str:
    """The weather in a city."""
    return "Sleet all day."


@pytest.mark.parametrize("kind", AGENTS)
@pytest.mark.parametrize("as_block", [False, True])
async def test_a_run_with_tools_is_an_episode_that_the_next_run_sees(memory, ada, kind, as_block):
    block = FieldMemoryBlock(memory, space="ada")
    chat = block.as_memory(session_id="s") if as_block else FieldChatMemory.from_defaults(memory, space="ada")
    script = (
        (REACT, "Thought: Done.\nAnswer: Sleet.") if kind == "react" else (calls("weather", city="Oslo"),)
    )
    model = Model(*script)
    agent = make_agent(kind, model, tools=[weather])
    await agent.run("What is the weather in Oslo?", memory=chat)
    block.feedback(passed=True, session_id="s") if as_block else chat.feedback(passed=True)
    [record] = ada.records(layer="episodic")
    assert ada.episode(record.id).steps == ['weather(city="Oslo")'] and ada.episode(record.id).success
    await chat.areset()
    await agent.run("What is the weather in Bergen?", memory=chat)
    assert 'weather(city="Oslo")' in model.recalled
