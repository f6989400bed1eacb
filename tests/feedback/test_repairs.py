"""Feedback, the repairs that it makes, and the loop."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldmem_core import FieldMemory, InputError, NotFoundError
from fieldmem_core.feedback import diagnosis, next_attempt
from fieldmem_core.store.tables import repairs
from tests.helpers import FACTS, Flaky, fill, ids, stored_bytes

pytestmark = pytest.mark.both_back_ends

PETS, REWORDED, TAX = "Do I have any pets?", "Have I got a pet?", "When is my tax return due?"
REPORT = "What do I need to know about the quarterly report?"
NOTES = {
    **{f"r{n}": f"The quarterly report has a chapter on {topic}" for n, topic in enumerate("abcdef")},
    "due": "Our deadline is the ninth of March",
}


def first(space, question, k=1):
    return ids(space.recall(question, k))


@pytest.fixture
def office(ada):
    fill(ada).add_many([{"id": id, "text": text} for id, text in NOTES.items()])
    return ada


def test_a_helpful_memory_is_linked_for_like_questions_only_and_survives_a_restart(folder):
    with FieldMemory(folder) as memory:
        ada = fill(memory.space("ada"))
        before = ada.recall(TAX)
        assert ada.feedback(PETS, helpful=["soup"]).expanded == ["soup"]
    with FieldMemory(folder) as memory:
        ada = memory.space("ada")
        assert first(ada, PETS) == ["soup"] and "feedback" in ada.recall(PETS)[0].why
        assert "soup" in first(ada, REWORDED, 2)
        assert ada.recall(TAX) == before
        assert first(fill(memory.space("bob")), PETS) == ["parrot"]


def test_a_harmful_memory_stays_out_of_recall_and_context_for_that_question(ada):
    fill(ada).feedback(PETS, harmful=ada.recall(PETS, 1))
    for _ in range(2):
        assert "parrot" not in ids(ada.recall(PETS)) + ids(ada.context(PETS).hits)
    assert first(ada, REWORDED) != ["parrot"]
    assert first(ada, "What is my parrot called?") == ["parrot"]
    assert ada.get("parrot").text == FACTS["parrot"]


def test_a_corrected_memory_is_no_longer_pruned(ada):
    fill(ada).feedback(PETS, harmful=["parrot"])
    ada.update("parrot", "I adopted a cat")
    assert first(ada, PETS) == ["parrot"]


def test_the_latest_feedback_decides_and_repeating_it_adds_nothing(ada):
    fill(ada).feedback(PETS, helpful=["soup"])
    once = [hit.score for hit in ada.recall(REWORDED)]
    for _ in range(5):
        ada.feedback(PETS, helpful=["soup"])
    assert [hit.score for hit in ada.recall(REWORDED)] == pytest.approx(once)
    ada.feedback(PETS, harmful=["soup"])
    assert "soup" not in ids(ada.recall(PETS))


def test_repairs_are_logged_undone_and_seen_by_other_processes(ada, memory, folder):
    before = fill(ada).recall(PETS)
    with FieldMemory(folder) as other:
        assert other.space("ada").recall(PETS) == before
        repair = ada.feedback(PETS, ["soup"], ["parrot"], passed=False, text="Not what I meant")
        assert ada.repairs() == [repair] and first(other.space("ada"), PETS) == ["soup"]
        with pytest.raises(NotFoundError):
            memory.space("bob").undo(repair.id)
        ada.undo(repair.id)
        assert other.space("ada").recall(PETS) == before and ada.repairs()[0].undone


def test_the_oldest_repairs_go(ada, monkeypatch):
    monkeypatch.setattr(repairs, "MOST", 2)
    for question in (PETS, TAX, REPORT):
        fill(ada).feedback(question, helpful=["soup"])
    assert [each.question for each in ada.repairs()] == [REPORT, TAX]
    assert first(ada, PETS) == ["parrot"]


def test_text_says_what_to_look_for(office):
    assert "due" not in first(office, REPORT, 4)
    assert office.feedback(REPORT, passed=False, text="nothing about the deadline").expanded[0] == "due"
    assert "due" in first(office, REPORT, 4)


def test_text_says_what_got_in_the_way(ada):
    fill(ada).recall(PETS)
    assert ada.feedback(PETS, passed=False, text="The Vienna train is irrelevant").pruned == ["train"]


def test_a_bare_failure_brings_other_memories_and_keeps_the_best(office):
    sets = []
    for _ in range(3):
        sets.append(frozenset(first(office, "Which pets does the report mention?", 4)))
        office.feedback("Which pets does the report mention?", passed=False)
    assert len(set(sets)) == 3 and sets[0] & sets[1]


def test_a_coarse_memory_is_split_without_touching_it(ada):
    long = (
        "We met at nine. " + "The budget was discussed at length. " * 8 + "The wifi password is tulip. Lunch."
    )
    ada.add(long, id="minutes")
    question = "What is the wifi password?"
    assert ada.feedback(question, passed=False, text="Too long").split == ["minutes"]
    [hit] = ada.recall(question)
    assert (hit.excerpt, hit.text) == ("… The wifi password is tulip. …", long)
    assert "budget" not in ada.context(question).text
    assert ada.recall("Was the budget discussed?")[0].excerpt == long
    ada.update("minutes", "The wifi password is rose.")
    assert ada.recall(question)[0].excerpt == "The wifi password is rose."


def test_a_bare_reply_is_joined_to_its_question_while_that_exists(ada):
    ada.add("Which day suits you for the dentist?", id="q", speaker="Bob", thread="t")
    ada.add("Friday", id="a", speaker="Ada", thread="t")
    assert ada.feedback("When is the appointment?", helpful=["a"]).joined == ["a"]
    assert "suits you" in ada.recall("When is the appointment?", 1)[0].excerpt
    ada.forget("q")
    assert ada.recall("When is the appointment?", 1)[0].excerpt == "Friday"


def test_an_llm_reads_the_text_and_its_failure_falls_back(folder):
    replies = ["MISSING: lentil soup\nPRUNE: 1, 99", "I cannot say."]
    with FieldMemory(folder, llm=lambda prompt: replies.pop(0)) as memory:
        ada = fill(memory.space("ada"))
        repair = ada.feedback(PETS, text="Bah", shown=["parrot"])
        assert (repair.expanded[0], repair.pruned) == ("soup", ["parrot"])
        assert ada.feedback(TAX, text="the bicycle brake", shown=["tax"]).expanded[0] == "bike"


def test_an_llm_verifies_what_is_recalled(folder):
    replies = ["2", "NONE", "Hm."]
    with FieldMemory(folder, llm=lambda prompt: replies.pop(0), llm_verifies=True, abstain_below=0) as memory:
        ada = fill(memory.space("ada"))
        # The first is sure, and stays whatever the LLM says.
        assert [len(ada.context(TAX).hits) for _ in range(3)] == [2, 1, len(FACTS)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"helpful": ["soup", "nobody"]}, "nobody"),
        ({"helpful": ["soup"], "harmful": ["gone"]}, "gone"),
        ({"helpful": ["soup"], "harmful": ["soup"]}, "both"),
        ({"helpful": [3]}, "must be a string"),
        ({"passed": "no"}, "true or false"),
        ({"text": " "}, "empty"),
        ({}, "needs"),
    ],
)
def test_bad_feedback_changes_nothing(ada, arguments, cause):
    fill(ada).add("Soon forgotten", id="gone")
    ada.forget("gone")
    before = ada.recall(PETS)
    with pytest.raises(InputError, match=cause):
        ada.feedback(PETS, **arguments)
    assert ada.repairs() == [] and ada.recall(PETS) == before


def test_repairs_keep_to_filters_and_outlive_merging_and_a_new_embedder(folder):
    with FieldMemory(folder) as memory:
        ada = fill(memory.space("ada"))
        ada.feedback(PETS, helpful=["soup"])
        ada.add(FACTS["soup"] + ".", id="again")
        assert ada.consolidate().merged == 1 and first(ada, PETS) == ["again"]
        assert ada.recall(PETS, role="user") == []
    real = Flaky()
    with FieldMemory(folder, embedder=lambda texts: real(texts)[:, :200], reembed=True) as memory:
        memory.flush()
        assert first(memory.space("ada"), PETS) == ["again"]


def test_forgetting_cuts_a_repairs_note_and_takes_one_whose_question_quotes_it(ada, folder):
    fill(ada).add("My passport number is XK4417", id="passport")
    ada.feedback(PETS, ["parrot"], text="But my passport number is XK4417!")
    ada.feedback(TAX, ["passport", "tax"])
    ada.feedback("Is XK4417 still valid?", ["tax"])
    ada.forget("passport")
    assert [(each.expanded, each.text) for each in ada.repairs()] == [
        (["tax"], None),
        (["parrot"], "But [forgotten]!"),
    ]
    assert b"XK4417" not in stored_bytes(folder)


def test_the_loop_repairs_until_it_passes_and_keeps_what_it_learned(office):
    def solve():
        return office.solve(
            REPORT, lambda context: context.text, lambda answer: ("March" in answer, "No deadline"), k=4
        )

    solution = solve()
    assert (solution.passed, solution.rounds) == (True, 2) and "March" in solution.answer
    assert solve().rounds == 1


def test_the_loop_needs_no_more_than_pass_or_fail(office):
    ranked = first(office, REPORT, 10)
    solution = office.solve(REPORT, lambda c: ids(c.hits), {ranked[0], ranked[4]}.issubset, k=4)
    assert solution.passed and solution.rounds > 1


@pytest.mark.parametrize("ending", [False, RuntimeError("down"), "yes"])
def test_a_loop_that_does_not_pass_leaves_the_graph_as_it_was(office, ending):
    before, verdicts = office.recall(REPORT), [False, False, ending]

    def verify(answer):
        if isinstance(verdict := verdicts.pop(0), Exception):
            raise verdict
        return verdict

    if ending is False:
        assert not office.solve(REPORT, str, verify, rounds=3, k=3).passed
    else:
        with pytest.raises(InputError, match=r"verify (raised RuntimeError: down|must return)"):
            office.solve(REPORT, str, verify, k=3)
    assert office.repairs() == [] and office.recall(REPORT) == before


@pytest.mark.parametrize(
    ("note", "found"),
    [
        ("It says nothing about the deadline", {"missing": 1}),
        ("The soup has nothing to do with it", {"prune": [1]}),
        ("Wrong answer", {}),
        ("wrong, I adopted a parrot", {"missing": 1}),
        ("The parrot is outdated and it lacks my address", {"prune": [0], "missing": 1}),
        ("These are fragments", {"join": [0, 1]}),
        ("die Frist", {"missing": 1}),
    ],
)
def test_cues(note, found):
    read = vars(diagnosis.by_cues(note, [FACTS["parrot"], FACTS["soup"]]))
    read["missing"] = len(read["missing"])
    assert {kind: value for kind, value in read.items() if value} == found


@given(st.lists(st.floats(0.01, 1), min_size=6, max_size=15), st.integers(1, 5))
def test_the_next_set_is_full_and_new(shares, k):
    chosen = next_attempt.next_set(np.sort(shares)[::-1], [range(k)], k)
    assert len(set(chosen)) == k and chosen != list(range(k))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("My sister lives in Lisbon", "Where does my sister live?"), ("sister", "brother")),
        (("The staging database is on port 9", "Which port has the staging database?"), ("staging", "test")),
    ],
)
def test_a_question_that_differs_in_one_telling_word_is_unlike(ada, one, other):
    fact, question = one
    fill(ada).add_many([{"id": "one", "text": fact}, {"id": "other", "text": fact.replace(*other)}])
    ada.feedback(question, ["one"], ["other"])
    assert first(ada, question.replace(*other)) == ["other"]


def test_what_is_told_after_feedback_is_not_buried_by_it(ada):
    question = "What is my dentist's name?"
    fill(ada).recall(question)
    ada.feedback(question, passed=True)
    ada.add("My dentist's name is Dr Rao.", id="rao")
    assert first(ada, question) == ["rao"]


def test_a_complaint_about_what_was_never_told_links_nothing(ada):
    assert fill(ada).feedback("What is my shoe size?", text="shoe size", shown=[]).expanded == []
    assert ada.context("What is my shoe size?").hits == []


def test_the_loop_never_repeats_a_set(office):
    sets = []
    office.solve(TAX, lambda context: sets.append(frozenset(ids(context.hits))), bool, k=2)
    assert len(set(sets)) == 5
