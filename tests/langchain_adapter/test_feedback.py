import pytest
from langchain.agents import create_agent

from fieldmem_langchain import FieldChainMemory, FieldMemoryMiddleware
from tests.helpers import fill, ids
from tests.langchain_adapter.scripted import calling, say, thread, weather


@pytest.mark.parametrize("trim", [False, True])
def test_a_run_with_tools_is_an_episode_that_the_next_run_sees(memory, ada, model, trim):
    middleware = FieldMemoryMiddleware(memory, space_from="user", trim=trim)
    agent, config = create_agent(model, [weather], middleware=[middleware]), thread(user="ada")
    model.replies = [calling("weather", city="Oslo"), "Sleet."]
    say(agent, "What is the weather in Oslo?", config)
    middleware.feedback(passed=True, config=config)
    [record] = ada.records(layer="episodic")
    assert ada.episode(record.id).steps == ['weather(city="Oslo")'] and ada.episode(record.id).success
    say(agent, "What is the weather in Bergen?", thread("t2", user="ada"))
    assert 'weather(city="Oslo")' in model.recalled and "succeeded" in model.recalled


def test_the_model_rates_its_memories(memory, ada, model):
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(memory, space="ada", tools=True)])
    model.replies = [calling("rate_memory", question="Any pets?", helpful=["soup"], harmful=["parrot"])]
    fill(ada)
    say(agent, "Go on.")
    assert ids(ada.recall("Any pets?", 1)) == ["soup"] and ada.records(layer="episodic") == []


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")
def test_a_chain_takes_feedback(memory, ada):
    chain = FieldChainMemory(memory, space="ada")
    fill(ada)
    chain.save_context({"input": "Any pets?"}, {"output": "No idea."})
    assert chain.feedback(helpful=["soup"]).question == "Any pets?"
