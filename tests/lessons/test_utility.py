"""Utility weights, and what the controller does with them."""

import pytest

from fieldmem_core import Case, FieldMemory
from tests.helpers import fill, ids

pytestmark = pytest.mark.both_back_ends

QUESTION = "How does this API write dates?"
DAY, MONTH = "This API's dates are day-first", "This API's dates are month-first"


def admit(space, text, id, gain=0.5):
    cases = [Case(f"case {n}") for n in range(3)]
    assert space.propose(text, cases, run=lambda c, m: gain * (text in m), id=id).admitted


def actions(done):
    return [(each.action, each.memory) for each in done.adjustments]


@pytest.mark.parametrize("utility", [True, False])
def test_weight_multiplies_relevance(folder, utility):
    with FieldMemory(folder, utility=utility) as memory:
        ada = fill(memory.space("ada"))
        ada.add_many([{"text": DAY}, {"text": MONTH}])
        best, second = ada.recall(QUESTION, 2)
        for _ in range(50):
            ada.observe([second], True)
        assert ada.get(second.id).weight == 4 and ada.get(best.id).weight == 1
        assert ids(ada.recall(QUESTION, 1)) == [second.id if utility else best.id]
        assert ids(ada.recall("Do I have pets?", 1)) == ["parrot"]


def test_what_harms_is_demoted_then_archived_and_all_can_be_undone(ada):
    admit(ada, DAY, "day")
    start = ada.get("day").weight
    ada.observe(["day"], 0)
    assert actions(ada.consolidate()) == [] and ada.get("day").weight < start
    for _ in range(8):
        ada.observe(["day"], 0)
    assert actions(ada.consolidate()) == [("archive", "day")] and ada.recall(QUESTION) == []
    ada.undo(ada.adjustments()[0].id)
    assert actions(ada.consolidate()) == [] and ids(ada.recall(QUESTION)) == ["day"]
    for each in ada.adjustments():
        ada.undo(each.id)
    assert ada.get("day").weight == pytest.approx(start)


def test_feedback_moves_lessons_but_not_what_was_said(ada):
    admit(fill(ada), DAY, "day")
    start = ada.get("day").weight
    ada.recall(QUESTION)
    repair = ada.feedback(QUESTION, passed=True)
    assert ada.get("day").weight > start
    ada.undo(repair.id)
    ada.recall("Do I have pets?")
    ada.feedback("Do I have pets?", passed=False)
    ada.solve(QUESTION, str, lambda answer: False)
    assert ada.get("day").weight == pytest.approx(start) and ada.get("parrot").weight == 1


def test_near_duplicates_merge_into_the_stronger_until_that_is_undone(ada):
    admit(ada, DAY, "day", 0.9)
    admit(ada, "The API dates are day first.", "twin")
    done = ada.consolidate()
    assert actions(done) == [("merge", "twin")] and ids(ada.recall(QUESTION)) == ["day"]
    ada.undo(done.adjustments[0].id)
    assert actions(ada.consolidate()) == [] and ada.count() == 2
    assert ada.forget("day") == 1


def test_the_weaker_of_two_conflicting_lessons_sinks_as_evidence_comes(ada):
    admit(ada, DAY, "day", 0.9)
    admit(ada, MONTH, "month", 0.1)
    admit(ada, "That SDK's dates are day-first", "other", 0.1)
    assert [actions(ada.consolidate()) for _ in range(2)] == [[("conflict", "month")], []]
    for _ in range(2):
        ada.observe(["day"], 1)
        done = ada.consolidate()
    assert actions(done) == [("conflict", "month"), ("archive", "month")]
