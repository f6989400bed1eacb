"""Episodes: storing them, recording them from turns, and packing them into a prompt."""

import pytest

from fieldmem_core import FieldMemory, InputError, Message, NotFoundError, ToolCall
from tests.helpers import Flaky, fill, ids, outage, stored_bytes

pytestmark = pytest.mark.both_back_ends

STEPS = ["go to fridge", "take egg from fridge", "heat egg with microwave"]
TURN = [
    Message("user", "Book a table at Quokka for two"),
    Message("assistant", tool_calls=(ToolCall("1", "search_memory", '{"query": "tables"}'),)),
    Message("tool", "Nothing.", tool_call_id="1"),
    Message("assistant", tool_calls=(ToolCall("2", "book", '{"place": "Quokka", "seats": 2}'),)),
    Message("tool", "Done.", tool_call_id="2"),
    Message("assistant", "It is booked."),
]


def episodes(space):
    return [space.episode(record.id) for record in space.records(None, layer="episodic")]


def test_an_episode_is_grounded_in_what_was_recalled_for_its_task(ada):
    hits = fill(ada).recall("cook lentil soup", 2)
    episode = ada.add_episode("cook lentil soup", ["boil", "season"], id="e")
    assert episode.facts == ids(hits[:1]) and episode.success is None
    assert ada.episode("e") == episode == ada.add_episode("cook lentil soup", ["boil", "season"], id="e")
    assert ada.report_episode("e", False, "Too salty").outcome == "Too salty"
    assert "failed; Too salty" in ada.get("e").text and ada.episode("soup") is None


def test_context_packs_facts_like_episodes_and_their_skill(ada):
    fill(ada).add("The appliance in the corner needs its door slammed", id="door")
    for thing in ("egg", "potato"):
        ada.add_episode(f"heat a {thing}", [s.replace("egg", thing) for s in STEPS], True, facts=["door"])
    ada.add_episode("wash the car", ["fetch the hose"], True)
    ada.consolidate()
    packed = ada.context("heat a tomato")
    assert [hit.layer for hit in packed.hits if hit.layer != "semantic"][:2] == ["procedural", "episodic"]
    assert "door" in ids(packed.hits) and "heat {a} with microwave" in packed.text
    assert "hose" not in packed.text
    assert {hit.layer for hit in ada.context("When is my tax return due?").hits} == {"semantic"}
    assert {hit.layer for hit in ada.context("heat a tomato", layer="episodic").hits} == {"episodic"}
    assert all(ada.context("heat a tomato", budget).tokens <= budget for budget in (0, 40, 90, 150))


def test_facts_are_still_recalled_when_the_embedder_fails(folder):
    with FieldMemory(folder, embedder=(embedder := Flaky())) as memory:
        ada = fill(memory.space("ada"))
        ada.add_episode("heat an egg", STEPS, True)
        ada.context("soup")
        embedder.fault = outage
        assert ids(ada.context("tax return").hits) == ["tax"]
        embedder.fault = None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"steps": []}, "at least one step"),
        ({"steps": "go"}, "list of strings"),
        ({"steps": ["go", ""]}, "Step 2 is empty"),
        ({"steps": STEPS, "success": 1}, "true or false"),
        ({"steps": STEPS, "facts": ["nobody"]}, "nobody"),
        ({"steps": STEPS, "id": "soup"}, "another memory"),
    ],
)
def test_a_bad_episode_is_refused(ada, arguments, cause):
    with pytest.raises(InputError, match=cause):
        fill(ada).add_episode("heat an egg", **arguments)
    assert episodes(ada) == []


def test_an_episode_that_used_a_private_fact_is_private(ada):
    ada.add("The safe's code is 4417", id="code", private=True)
    assert ada.get(ada.add_episode("open the safe", ["type 4417"], facts=["code"]).id).private


def test_a_turn_with_tools_is_one_episode_whose_outcome_comes_later(ada):
    chat = ada.thread("t")
    with pytest.raises(NotFoundError, match="no finished turn"):
        chat.feedback(passed=True)
    for _ in range(2):
        chat.commit(TURN)
    chat.feedback(passed=True)
    [episode] = episodes(ada)
    assert (episode.task, episode.success) == (TURN[0].content, True)
    assert episode.steps == ['book(place="Quokka", seats=2)']


def test_forgetting_the_request_takes_its_episode_and_its_feedback_for_good(ada, folder):
    asked, _ = ada.thread("t").commit(TURN)
    ada.thread("t").feedback(passed=False, text="Wrong day")
    ada.forget(asked.id)
    ada.thread("t").commit(TURN)
    assert episodes(ada) == [] and ada.repairs() == []
    assert b"table at Quokka" not in stored_bytes(folder)


def test_a_failed_reply_is_not_recalled_for_the_second_try(ada):
    _, reply = ada.thread("t").commit([Message("user", "Which locker?"), Message("assistant", "Locker 9.")])
    ada.thread("t").feedback(passed=False)
    assert reply.id not in ids(ada.recall("Which locker?"))


def test_recording_can_be_turned_off(folder):
    with FieldMemory(folder, episodes=False) as memory:
        memory.space("ada").thread().commit(TURN)
        assert episodes(memory.space("ada")) == []


def test_forgetting_a_fact_cuts_it_out_of_episodes(ada, folder):
    ada.add("My locker code is 48qx213.", id="code")
    ada.add_episode("open the locker", ['unlock(note="My locker code is 48qx213.")'])
    assert ada.forget("code") == 1 and b"48qx213" not in stored_bytes(folder)


def test_a_skill_that_failed_every_replay_is_not_offered(ada):
    for thing in ("egg", "potato", "pie"):
        ada.add_episode(f"heat a {thing}", [s.replace("egg", thing) for s in STEPS], True)
        ada.consolidate(replay=(lambda *_: False) if thing == "potato" else None)
    assert ada.skills("heat a mug") == [] and ada.skills()[0].success_rate == 0
