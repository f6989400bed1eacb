"""`cascade` takes the replies that used a memory, and not those that were merely shown it."""

import pytest

from fieldmem_core import FieldMemory, Message, ToolCall
from fieldmem_core.adapting import Binding, memory_tools
from tests.forgetting.test_quoting import ADDRESS
from tests.helpers import ids, stored_bytes

pytestmark = pytest.mark.both_back_ends

CHORES = [
    "a pasta recipe",
    "a good film",
    "the train times",
    "a birthday gift",
    "a gym plan",
    "a poem about rain",
]


def converse(space, thread, question, reply):
    chat = space.thread(thread)
    prompt = chat.prepare([Message("user", question)])
    return chat.commit(
        [Message("user", question), Message("assistant", reply)], fresh=2, receipt=prompt.receipt
    )


def test_what_used_an_address_goes_and_what_was_only_shown_it_stays(folder):
    with FieldMemory(folder, abstain_below=0) as memory:
        ada = memory.space("ada")
        told, echo = converse(ada, "first", ADDRESS, "Noted: Alder Row.")
        _, in_view = converse(ada, "first", "Order a pizza", "On its way to Alder Row.")
        for n, chore in enumerate(CHORES):
            converse(ada, f"t{n}", f"Find me {chore}", f"Here is {chore}.")
        _, recalled = converse(ada, "later", "Where do I live?", "On Alder Row, in Bristol.")
        converse(ada, "trip", "Is Bristol rainy in May?", "Bristol has showers in May.")
        before = set(ids(ada.records(None)))
        assert sum(link.relation == "fed into" for link in ada.links(told.id)) > 4
        ada.forget(told.id, cascade=True)
        assert before - set(ids(ada.records(None))) == {told.id, echo.id, in_view.id, recalled.id}
        assert b"Alder" not in stored_bytes(folder)


def test_a_reply_in_other_words_goes_if_the_memory_was_the_answer(ada):
    ada.add("I am allergic to peanuts", id="allergy")
    _, reply = converse(ada, "t", "What am I allergic to?", "Groundnuts, sadly.")
    assert ada.forget("allergy", cascade=True) == 2 and ada.get(reply.id) is None


@pytest.mark.parametrize("allow_delete", [False, True])
def test_the_models_forgetting_takes_the_echo_too(memory, ada, allow_delete):
    told, echo = converse(ada, "t", "My number is 555 0142", "Got it, I will call 555-0142.")
    forget = memory_tools(Binding(memory, space="ada"), allow_delete=allow_delete)[3]
    assert forget.run(ada, {"id": told.id}) == "Forgotten."
    assert "0142" not in str(ada.thread("t").prepare([Message("user", "What is my number?")]).messages)
    assert ada.recall("my number") == []
    if not allow_delete:
        ada.restore(told.id)
        assert ids(ada.records()) == [echo.id, told.id] and ada.get(echo.id).text == echo.text


def test_the_reply_that_confirms_an_archiving_is_hidden_too(ada):
    ada.add("My number is 555 0142", id="phone")
    ada.archive("phone")
    call = ToolCall("1", "forget_memory", '{"id": "phone"}')
    turn = [Message("user", "Forget my number"), Message("assistant", tool_calls=(call,))]
    turn += [Message("tool", "Forgotten.", tool_call_id="1"), Message("assistant", "555 0142 is forgotten.")]
    ada.thread().commit(turn)
    assert [record.text for record in ada.records()] == ["Forget my number"]
