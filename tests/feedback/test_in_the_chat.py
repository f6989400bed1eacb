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


@pytest.mark.parametrize(
    "correction", ["No, the Roma is on Queen St.", "No, that's wrong, it closed last year."]
)
def test_a_fact_that_the_correction_is_not_about_stands(ada, correction):
    allergy = ada.add("I am allergic to peanuts.", role="user")
    turn(ada, "Where should I eat?", "Since you're allergic to peanuts, try the Roma on King St.")
    turn(ada, correction, "Sorry.")
    [repair] = ada.repairs()
    assert not repair.superseded and not ada.get(allergy.id).superseded_by


def test_a_fact_that_the_correction_restates_stands(ada):
    fact = ada.add("My dentist is Dr Patel.", role="user")
    turn(ada, WHO, "Your dentist is Dr Jones.")
    turn(ada, "No! It's Dr Patel.", "Sorry.")
    assert ada.repairs() and not ada.get(fact.id).superseded_by


def test_a_sentence_that_holds_another_fact_too_stays_in_the_profile(ada):
    ada.add("My dentist is Dr Patel and I am allergic to penicillin.", role="user")
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    assert "penicillin" in ada.profile().text


def test_each_telling_of_a_fact_is_superseded(ada):
    told = [ada.add(text, role="user") for text in ("My dentist is Dr Patel.", "Dr Patel is my dentist.")]
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    assert all(ada.get(each.id).superseded_by for each in told)


def test_a_corrected_sentence_is_marked_where_its_message_is_shown(ada):
    ada.add("My dentist is Dr Patel. The surgery is behind the old brewery.", role="user")
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    assert (
        "Dr Patel. [no longer holds] The surgery" in ada.context("Which surgery is behind the brewery?").text
    )


@pytest.mark.parametrize("asks_again", [False, True])
def test_a_second_correction_replaces_the_first(ada, asks_again):
    ada.add("My dentist is Dr Patel.", role="user")
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    if asks_again:
        turn(ada, WHO, "Your dentist is Dr Dana Okafor.")
    turn(ada, "No wait, it's Dr Lee.", "Sorry.")
    first = next(each for each in ada.records(None) if each.text.startswith("No! "))
    assert first.superseded_by
    assert "Lee" in ada.recall(WHO)[0].text


def test_a_correction_holds_only_on_its_own_branch(ada):
    old = ada.add("My dentist is Dr Patel.", role="user")
    start = [Message("user", WHO, id="1q"), Message("assistant", "Your dentist is Dr Patel.", id="1a")]
    correcting = [
        Message("user", "No! It's Dr Dana Okafor.", id="2q"),
        Message("assistant", "Sorry.", id="2a"),
    ]
    edited = [Message("user", "When does the surgery open?", id="3q"), Message("assistant", "At 9.", id="3a")]
    for branch in ([], correcting, edited, correcting):
        ada.thread("t").commit([*start, *branch])
        assert bool(ada.get(old.id).superseded_by) == bool(ada.repairs()) == (branch is correcting)


@pytest.mark.parametrize("told", ["My dentist is Dr Patel.", "My dentist is Dr Patel. I keep bees."])
@pytest.mark.parametrize("forgotten", [WHO, "No! It's Dr Dana Okafor."])
def test_a_forgotten_exchange_leaves_no_change_that_cannot_be_undone(ada, told, forgotten):
    ada.add(told, role="user")
    turn(ada, WHO, "Your dentist is Dr Patel.")
    turn(ada, "No! It's Dr Dana Okafor.", "Sorry.")
    assert "Patel" not in ada.profile().text
    ada.forget(next(each.id for each in ada.records(None) if each.text == forgotten))
    assert ada.repairs() == [] and "Patel" in ada.profile().text
