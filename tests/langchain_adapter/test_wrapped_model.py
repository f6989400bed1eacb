import pytest
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.prompts import ChatPromptTemplate

from fieldmem_core import InputError
from fieldmem_langchain import with_memory
from tests.langchain_adapter.scripted import LOCKER, WHICH, calling, texts, thread


def test_it_recalls_and_stores_however_it_is_run(memory, ada, model, run):
    ada.add(LOCKER)
    chain = ChatPromptTemplate([("user", "{text}")]) | with_memory(model, memory, space_from="user")
    run(chain, {"text": WHICH}, thread(user="ada"))
    assert LOCKER in model.recalled and texts(ada) == [LOCKER, WHICH, "Noted."]
    assert len(ada.thread("t1").messages()) == 2


def test_what_is_wrapped_decides_what_is_stored(memory, ada, model, run):
    model.replies = ['Here it is: ```json\n{"sky": "grey"}\n```']
    run(with_memory(model | JsonOutputParser(), memory, space="ada"), "And the sky?")
    assert texts(ada) == ["And the sky?", '{"sky": "grey"}']


def test_a_streamed_tool_call_carries_its_privacy_to_the_reply(memory, ada, model):
    ada.add(LOCKER, private=True)
    model.replies = [calling("weather", city="Oslo"), "It is the usual one."]
    remembering = with_memory(model, memory, space="ada")
    first, *rest = remembering.stream(WHICH)
    call = sum(rest, first)
    assert texts(ada) == [LOCKER]
    remembering.invoke(
        [("user", WHICH), call, {"role": "tool", "tool_call_id": "call-weather", "content": "ok"}]
    )
    assert ada.records(role="assistant")[0].private and model.prompts[1][:2] == model.prompts[0]


def test_a_whole_state_is_refused(memory, model):
    with pytest.raises(InputError, match="messages"):
        with_memory(model, memory, space="ada").invoke({"messages": []})
