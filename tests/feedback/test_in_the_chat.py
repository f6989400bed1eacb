"""Feedback on a thread's turns: given by a call, or read from what the user says next."""

import pytest

from fieldmem_core import FieldMemory, Message, NotFoundError
from tests.helpers import fill

WHO = "Who is my dentist?"


def turn(space, question, reply, thread="t", **who):
    asked = [Message("user", question, **who)]
    receipt = space.thread(thread).prepare(asked).receipt
    space.thread(thread).put([*asked, Message("assistant", reply)], receipt=receipt)
    return receipt


@pytest.mark.parametrize("by", ["id", "record", "receipt"])
def test_feedback_names_an_earlier_reply(ada, by):
    fill(ada)
    receipt = turn(ada, "What is my parrot called?", "It is called Rex.")
    turn(ada, "When does the night train leave?", "At eleven.")
    reply = next(each for each in ada.records(None) if each.text == "It is called Rex.")
    naming = {"id": {"reply": reply.id}, "record": {"reply": reply}, "receipt": {"receipt": receipt}}[by]
    assert ada.thread("t").feedback(passed=False, **naming).question == "What is my parrot called?"


def test_a_reply_of_another_thread_is_refused(ada):
    turn(ada, WHO, "I do not know.", "other")
    turn(ada, "Hello", "Hello.")
    reply = next(each for each in ada.records(None) if each.text == "I do not know.")
    with pytest.raises(NotFoundError, match="no reply in the thread"):
        ada.thread("t").feedback(passed=False, reply=reply)


def test_a_bare_thumbs_down_keeps_the_current_fact(ada):
    fill(ada)
    turn(ada, "I live in Leeds.", "Noted.", "spring")
    turn(ada, "I moved to Bristol last week.", "Noted.", "summer")
    for thread in "abc":
        turn(ada, "Where do I live?", "I am not sure.", thread)
        ada.thread(thread).feedback(passed=False)
        assert "Bristol" in ada.context("Where do I live?").text


def test_a_denial_takes_the_fact_out_of_the_profile(ada):
    old = ada.add("I work at Siemens.", role="user")
    turn(ada, "Where do I work?", "You work at Siemens.")
    turn(ada, "that's out of date", "Sorry.")
    assert ada.get(old.id).superseded_by
    assert "Siemens" not in ada.profile().text


def test_the_other_facts_of_a_corrected_message_stand(ada):
    old = ada.add("My dentist is Dr Patel. I am allergic to penicillin.", role="user")
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    assert not ada.get(old.id).superseded_by
    assert "penicillin" in ada.profile().text and "Patel" not in ada.profile().text


def test_only_the_asker_can_correct(ada):
    turn(ada, "My dentist is Dr Patel.", "Noted.", "before", name="Ada")
    turn(ada, WHO, "Your dentist is Dr Patel.", name="Ada")
    turn(ada, "No! It's Dr Dana Okafor.", "I see.", name="Bob")
    assert ada.repairs() == []


def test_a_message_on_another_day_is_no_reaction(folder):
    now = [1_800_000_000]
    with FieldMemory(folder, clock=lambda: now[0]) as memory:
        ada = memory.space("ada")
        turn(ada, WHO, "Your dentist is Dr Patel.")
        now[0] += 86_400
        turn(ada, "No! It's Dr Dana Okafor.", "I see.")
        assert ada.repairs() == []


def test_a_correction_of_a_private_fact_is_private(memory, ada):
    ada.add("My dentist is Dr Patel.", role="user", private=True)
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    memory.couple("ada", "bob")
    assert "Okafor" not in memory.space("bob").context(WHO).text


def test_a_correction_can_be_undone_after_an_export(memory, ada, tmp_path):
    old = ada.add("My dentist is Dr Patel.", role="user")
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    ada.export(tmp_path / "ada.jsonl")
    copy = memory.space("copy")
    copy.import_file(tmp_path / "ada.jsonl")
    assert copy.get(old.id).superseded_by
    copy.undo(copy.repairs()[0].id)
    assert not copy.get(old.id).superseded_by
