"""What a forget takes, and that a dry run says so."""

import io

import pytest

from fieldmem_core import Case, Erasure, InputError, Message
from fieldmem_core.forgetting import erase
from tests.forgetting.test_quoting import ADDRESS, looked_up
from tests.helpers import FACTS, fill, ids, stored_bytes

pytestmark = pytest.mark.both_back_ends


def exported(space):
    space.export(out := io.StringIO())
    return out.getvalue()


def test_a_dry_run_lists_what_goes_and_changes_nothing(memory, ada):
    memory.couple("ada", "bob")
    told, reply = ada.thread().commit(
        looked_up(f"Saved: {ADDRESS}", reply="Alder Row it is.", question=ADDRESS)
    )
    (episode,) = ada.records(layer="episodic")
    ada.set_block("user", f"Ada. {ADDRESS}")
    memory.space("bob").set_block("friends", f"Bob's own words. {ADDRESS}")
    before = exported(ada)
    assert ada.forget(told.id, cascade=True, dry_run=True) == [
        Erasure("delete", "memory", "ada", told.id, ADDRESS, "asked"),
        Erasure("delete", "memory", "ada", reply.id, reply.text, "used"),
        Erasure("delete", "memory", "ada", episode.id, episode.text, "derived"),
        Erasure("delete", "message", "ada", None, "look()", "derived"),
        Erasure("delete", "message", "ada", None, f"Saved: {ADDRESS}", "derived"),
        Erasure("cut", "block", "ada", "user", ADDRESS, "quotes"),
        Erasure("cut", "block", "bob", None, "", "quotes"),
    ]
    assert exported(ada) == before and ada.forget("nothing", dry_run=True) == []
    assert ada.forget(told.id, cascade=True) == 3 and ada.count(deep=True) == 0


def test_by_a_list_of_ids_or_hits(ada):
    fill(ada).add_case(Case("a question", id="case"))
    assert ada.forget([]) == 0
    assert ada.forget(["tax", "unknown", ada.recall("Do I have pets?")[0], "tax", "case"]) == 3
    assert sorted(ids(ada.records())) == ["bike", "soup", "train"] and ada.cases() == []


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        ({"speaker": "Bo"}, "bd"),
        ({"since": "2025-02-01", "until": "2025-04-01"}, "bc"),
        ({"metadata": {"n": 3}}, "c"),
        ({"speaker": "Bo", "deep": False}, "b"),
        ({"id": ["a", "b"], "speaker": "Bo"}, "b"),
        ({"thread": "nobody's"}, ""),
    ],
)
def test_by_filters_which_reach_the_archive_and_no_coupled_space(memory, ada, arguments, gone):
    for space in (ada, memory.space("bob")):
        for n, id in enumerate("abcd", 1):
            space.add(f"Note {n}", id=id, speaker=("Bo", "Al")[n % 2], at=f"2025-0{n}-15", metadata={"n": n})
    memory.couple("bob", "ada")
    ada.archive("d")
    assert ada.forget(**arguments) == len(gone)
    assert set("abcd") - set(ids(ada.records(deep=True))) == set(gone) and memory.space("bob").count() == 4


@pytest.mark.parametrize(
    "arguments",
    [{}, {"id": None}, {"thread": None}, {"metadata": {}}, {"deep": True}, {"threads": "a"}, {"id": 5}],
)
def test_nothing_that_is_missing_or_misspelt_widens_a_forget(ada, arguments):
    with pytest.raises(InputError):
        fill(ada).forget(**arguments)
    assert ada.count() == len(FACTS)


def test_a_hit_of_another_space_does_not_delete_what_has_its_id_here(memory, ada):
    hit = fill(memory.space("bob")).recall("pets")[0]
    with pytest.raises(InputError, match="Forget it there"):
        fill(ada).forget(hit)


def test_a_thread_goes_with_its_window_and_stays_gone_when_it_is_resent(ada, folder):
    turn = looked_up("Zanzibar", question="Plan my trip")
    for name in ("trip", "other"):
        ada.thread(name).commit(turn if name == "trip" else looked_up("Oslo"))
    ada.thread("trip").put([Message("user", "And Pemba?")])
    assert ada.forget(thread="trip", deep=True) == 3
    assert ada.thread("trip").commit(turn) == ada.thread("trip").messages() == []
    assert not any(word in stored_bytes(folder) for word in (b"Zanzibar", b"Pemba", b"Plan my"))
    assert len(ada.thread("other").messages()) == 4


def test_a_corrected_memory_outlives_its_merged_copy(ada, folder):
    for id in "abc":
        ada.add("My desk is in room Kestrel", id=id)
    assert ada.consolidate().merged == 2
    ada.update("c", "My desk is in room Heron")
    assert ada.forget("a") == 2 and ids(ada.records(deep=True)) == ["c"]
    assert b"Kestrel" not in stored_bytes(folder)


def test_what_is_written_while_a_forget_is_planned_is_not_missed(memory, ada, monkeypatch):
    plan_forget = erase._plan_forget
    waiting = [lambda: memory.couple("ada", "bob"), lambda: memory.space("bob").set_block("ada", ADDRESS)]

    def interrupted(*arguments):
        plan = plan_forget(*arguments)
        while waiting:
            waiting.pop()()
        return plan

    monkeypatch.setattr(erase, "_plan_forget", interrupted)
    ada.forget(ada.add(ADDRESS).id)
    assert memory.space("bob").blocks() == {}


@pytest.mark.parametrize("fresh", [0, 2])
def test_after_an_erasure_the_same_opening_is_stored_and_a_resent_history_is_not(ada, fresh):
    def said(*texts):
        return [Message(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]

    old = said("Hi, I am Ada", "Hello Ada", "I keep bees", "How nice")
    chat = ada.thread()
    chat.commit(old)
    ada.erase()
    assert chat.commit(old) == chat.commit(old[:2]) == chat.commit(old, fresh=2) == []
    new = said("Hi, I am Ada", "Hello Ada" if fresh else "Welcome")
    assert len(chat.commit(new, fresh=fresh)) == 2
    new += said("I keep bees" if fresh else "I fly", "How nice" if fresh else "Really")
    assert len(chat.commit(new, fresh=fresh)) == 2 and chat.commit(new) == []
    assert [message.content for message in chat.messages()] == [message.content for message in new]


def test_after_an_erasure_the_user_is_heard_though_the_assistant_greets_as_before(ada):
    opening = [Message("assistant", "Welcome!"), Message("user", "hi")]
    ada.thread().commit([*opening, Message("assistant", "Hello!")])
    ada.erase()
    assert len(ada.thread().commit([*opening, Message("assistant", "Hey there")])) == 3


def test_a_turn_that_goes_whole_takes_its_tool_round(ada, folder):
    turns = [
        looked_up(result, question=f"Test {day}?") for day, result in ((1, "hCG positive"), (2, "iron low"))
    ]
    history = [message.alter(at=f"2025-01-0{day}") for day, turn in enumerate(turns, 1) for message in turn]
    ada.thread().commit(history)
    assert ada.forget(until="2025-01-02") == 2 and b"hCG" not in stored_bytes(folder)
    for resent in ([], history):
        assert [turn.content for turn in ada.thread().prepare(resent).turns] == [
            "Test 2?",
            "",
            "iron low",
            "Done.",
        ]


def test_a_message_with_only_an_image_is_forgotten_by_its_id(ada, folder):
    image = {
        "role": "user",
        "id": "scan",
        "content": [{"type": "image_url", "image_url": {"url": "xray.png"}}],
    }
    ada.thread().commit([image, Message("assistant", "A fracture.")])
    assert ada.forget("scan") == 1 and b"xray" not in stored_bytes(folder)


def test_a_dry_run_counts_the_tool_results_that_cannot_be_searched(ada):
    ada.thread().commit(looked_up("Sleet"))
    ada.thread().reset()
    assert [each.why for each in ada.forget(ada.add(ADDRESS).id, dry_run=True)] == ["asked", "unsearchable"]
