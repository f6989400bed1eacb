"""Corrections, duplicates and reflections."""

import threading

import pytest

from fieldmem_core import FieldMemory, InputError, NotFoundError
from tests.helpers import fill, ids, stored_bytes

pytestmark = pytest.mark.both_back_ends


@pytest.mark.parametrize("how", ["by itself", "explicit", "consolidated"])
def test_a_newer_statement_outranks_the_one_it_replaces(ada, how):
    fill(ada).add("My desk is on floor 2", id="two", role="user", at="2025-01-10")
    ada.add(
        "My desk moved to floor 9",
        id="nine",
        role="user",
        at="2025-06-10",
        supersedes="two" if how == "explicit" else None,
    )
    ada.add("Your desk is on floor 2", id="echo", role="assistant", at="2025-07-01")
    if how == "consolidated":
        assert ada.consolidate().superseded == 1
    for question in ("Which floor is my desk on?", "Where is my desk? I need it before lunch"):
        assert ids(ada.recall(question, 1)) == ["nine"] and "two" in ids(ada.recall(question, 3))
        (then,) = ada.recall(question, 1, as_of="2025-02-01")
        assert (then.id, then.superseded_by) == ("two", None)
    if how != "by itself":
        assert "since replaced] My desk is on floor 2" in ada.context("Where is my desk?").text
        assert [(v.text[-1], v.replaced and v.replaced.month) for v in ada.history("nine")] == [
            ("2", 6),
            ("9", None),
        ]


def test_a_successor_is_found_by_what_it_replaces_and_forgetting_mends_the_chain(ada):
    fill(ada).add("My dentist is Dr Ames", id="a")
    ada.add("Switched to Bloom", id="b", supersedes="a")
    ada.add("Now it is Cole", id="c", supersedes="b")
    assert ids(ada.recall("Who is my dentist?", 2)) == ["c", "a"]
    ada.forget("b")
    assert ada.get("a").superseded_by == "c"
    ada.forget("c")
    assert ada.get("a").superseded_by is None and ids(ada.recall("Who is my dentist?", 1)) == ["a"]


def test_only_an_earlier_memory_can_be_superseded(ada):
    ada.add("now", id="now")
    with pytest.raises(InputError, match="earlier"):
        ada.add("then", at=0, supersedes="now")
    with pytest.raises(NotFoundError):
        ada.add("then", supersedes="nothing")
    assert ada.count() == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("I like green tea", "I don't like green tea"),
        ("My locker is 41", "My locker is 14"),
        ("The balance is 5.0 euros", "The balance is -5.0 euros"),
        ("Ann owes Bob money", "Bob owes Ann money"),
        ("We pick plan A first", "We pick plan first"),
        ("I live in Paris", "I lived in Paris"),
        ("I ran five miles today", "I ran five miles today"),
        ("My sister is Ines", "My sister is Maria"),
        ("My sister is a pilot", "My sister moved to Rome"),
        ("yes", "yes"),
        ("Give the baby .5 ml", "Give the baby 5 ml"),
        ("No, peanuts are safe for Tom", "No peanuts are safe for Tom"),
        ("My dentist is Dr. Oh", "My dentist is Dr. An"),
        ("My daughter is allergic to peanuts", "My daughter is now allergic to shellfish"),
    ],
)
def test_different_statements_are_neither_merged_nor_superseded(ada, pair):
    ada.add_many([{"text": text, "role": "user", "at": f"2025-01-0{n}"} for n, text in enumerate(pair, 1)])
    done = ada.consolidate()
    assert (done.merged, done.superseded, ada.count()) == (0, 0, 2)


def test_duplicates_merge_with_their_provenance_and_are_forgotten_together(memory, ada):
    ada.add("I'm allergic to peanuts.", id="old", speaker="Ada", at="2025-01-01", importance=0.9)
    ada.add("Oh, I am allergic to peanuts!", id="new", speaker="Ada", at="2025-03-01")
    ada.add("I am allergic to peanuts", id="other", speaker="Bob", at="2025-03-01")
    assert (ada.consolidate().merged, ada.consolidate().merged) == (1, 0)
    assert set(ids(ada.recall("allergies"))) == {"new", "other"}
    assert (ids(ada.sources("new")), ada.get("new").importance) == (["old"], 0.9)
    assert ids(ada.recall("allergies", as_of="2025-02-01")) == ["old"]
    assert ada.forget("new") == 2


DIARY = {
    "p1": "I started a pottery class at the community centre.",
    "p2": "I glazed my first pottery bowl in cobalt.",
    "p3": "I bought a pottery wheel for the garage.",
    "r1": "I signed up for the spring marathon.",
    "r2": "My knee hurt after the long run.",
    "w1": "My manager gave me the billing project.",
    "w2": "The quarterly report is late again.",
    "c1": "Our cat had to see the vet.",
}


def diary(memory, **details):
    space = memory.space("ada")
    space.add_many(
        [
            {"id": id, "text": text, "speaker": "Ada", "importance": 0.5, **details}
            for id, text in DIARY.items()
        ]
    )
    return space


def test_reflection_waits_for_enough_importance_and_cites_its_evidence(folder):
    with FieldMemory(folder) as memory:
        assert diary(memory, private=True).consolidate().reflections == []
    with FieldMemory(folder, reflect_after=3) as memory:
        ada = memory.space("ada")
        (reflection,) = ada.consolidate().reflections
        assert "pottery" in reflection.text and reflection.private and not reflection.verified
        assert ids(ada.sources(reflection.id)) == ["p1", "p2", "p3"]
        question = "What hobby does Ada keep coming back to?"
        assert reflection.id not in ids(ada.recall(question, 100))
        assert ids(ada.recall(question, metadata={"reflection": True})) == [reflection.id]
        ada.update(reflection.id, verified=True)
        assert reflection.id in ids(ada.recall(question, 3))
        assert ada.consolidate().reflections == []


@pytest.mark.parametrize("change", ["forget", "update", "archive", "supersede"])
def test_a_change_to_its_evidence_removes_a_reflection(folder, change):
    with FieldMemory(folder, reflect_after=3) as memory:
        ada = diary(memory)
        (reflection,) = ada.consolidate().reflections
        others = {
            "update": lambda id: ada.update(id, "It was green"),
            "supersede": lambda id: ada.add("x", supersedes=id),
        }
        (others.get(change) or getattr(ada, change))("p2")
        assert reflection.id not in [record.id for record in ada.records(None)] and ada.get("p1")
        assert (ada.get(reflection.id) is None) == (change != "archive")
        assert (b"cobalt" in stored_bytes(folder)) == (change != "forget")


def citing(prompt):
    if "questions" in prompt:
        return "1. What does Ada make?"
    numbers = [line.partition(".")[0] for line in prompt.splitlines() if "pottery" in line]
    return f"1. Ada is serious about ceramics (because of {', '.join(numbers)})"


@pytest.mark.parametrize(
    "bad", [lambda p: 1 / 0, lambda p: "lorem ipsum", lambda p: "Why?\nAda lies (because of 99)"]
)
def test_an_llm_that_fails_changes_nothing_and_a_good_one_then_reflects(folder, bad):
    with FieldMemory(folder, reflect_after=3, llm=bad) as memory:
        done = diary(memory).consolidate()
        assert (
            done.reflections == [] and "LLM" in done.errors[0] and memory.space("ada").count() == len(DIARY)
        )
    with FieldMemory(folder, reflect_after=3, llm=citing) as memory:
        (reflection,) = memory.space("ada").consolidate().reflections
        assert reflection.text == "Ada is serious about ceramics"
        assert ids(memory.space("ada").sources(reflection.id)) == ["p1", "p2", "p3"]


def test_reads_and_writes_go_on_beside_consolidation_and_win(folder):
    thinking, go_on, done = threading.Event(), threading.Event(), []

    def slow(prompt):
        if "insights" in prompt:
            thinking.set()
            go_on.wait(60)
        return citing(prompt)

    with FieldMemory(folder, reflect_after=3, llm=slow) as memory:
        ada = diary(memory)
        background = threading.Thread(target=lambda: done.append(ada.consolidate()))
        background.start()
        assert thinking.wait(60)
        assert ada.forget(ada.recall("cobalt bowl", 1)[0].id) == 1
        go_on.set()
        background.join()
        assert (done[0].reflections, done[0].errors, ada.count()) == ([], [], len(DIARY) - 1)


@pytest.mark.parametrize(
    ("question", "answer", "later"),
    [
        ("What is my name?", "My name is Ada", "My dog's name is Rex"),
        ("When is my birthday?", "My birthday is on 3 June", "My mother's birthday is on 9 April"),
        ("What is my favourite food?", "My favourite food is pizza", "My least favourite food is olives"),
    ],
)
def test_a_newer_statement_about_something_else_corrects_nothing(ada, question, answer, later):
    ada.add(answer, role="user", thread="a", at="2025-01-01")
    ada.add(later, role="user", thread="b", at="2025-02-01")
    assert ada.recall(question)[0].text == answer


def test_merged_copies_share_their_twins_corrections_and_fate(ada):
    ada.add("My desk is on floor 2", id="two", at="2025-01-01")
    ada.add("I sit on floor 9", id="nine", at="2025-02-01", supersedes="two")
    ada.add("I sit on floor 9", id="again", at="2025-03-01")
    ada.consolidate()
    assert ada.get("two").superseded_by == "again"
    assert ids(ada.recall("floor", as_of="2025-04-01")) == ["again", "two"]
    ada.archive("again")
    assert ids(ada.recall("floor", as_of="2025-02-15")) == ["two"]
    assert ada.forget("nine") == 2


def test_a_reflection_is_as_private_and_as_mortal_as_all_that_its_writer_saw(folder):
    with FieldMemory(folder, reflect_after=3, llm=citing) as memory:
        diary(memory).add("I make them for my therapy", id="secret", private=True)
        (reflection,) = memory.space("ada").consolidate().reflections
        assert reflection.private and memory.space("ada").forget("secret") == 2


def test_a_later_event_does_not_displace_the_one_asked_about(ada):
    ada.add("I went to a support group yesterday", id="went", role="user", thread="a", at="2025-01-01")
    ada.add("Our support group has meetings", role="user", thread="b", at="2025-02-01")
    assert ids(ada.recall("When did I go to the support group?", 1)) == ["went"]
