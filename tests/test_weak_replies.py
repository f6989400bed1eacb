"""Replies of the kinds that a small model gives. None of them may do harm."""

from types import SimpleNamespace

import pytest

from fieldmem_core.consolidation import reflection
from fieldmem_core.context import llm_filter
from fieldmem_core.conversation import summary
from fieldmem_core.errors import ModelError
from fieldmem_core.feedback import diagnosis
from fieldmem_core.lessons import generalise
from fieldmem_core.models.statements import tidying
from fieldmem_core.skills import prompts
from fieldmem_core.text.estimate import estimate_tokens
from fieldmem_core.values.messages import Message


def test_a_wording_outweighs_a_none_for_the_same_sentence():
    assert tidying.read("1: I keep goats\n1: NONE", ["I keep goats"]).wordings == {0: "I keep goats"}


@pytest.mark.parametrize(
    ("reply", "kept"), [("2", "ab"), ("NONE", "a"), ("<records>\n1. Where is it?\n</records>", "abc")]
)
def test_the_filter_drops_no_sure_hit_and_takes_no_echo_for_a_choice(reply, kept):
    hits = [SimpleNamespace(excerpt=text, confidence=0.9 if text == "a" else 0.1) for text in "abc"]
    assert "".join(hit.excerpt for hit in llm_filter.verified(lambda _: reply, "Where is it?", hits)) == kept


def test_copies_and_the_example_are_no_insights():
    texts = ["I ran 10 km", "I bought running shoes"]
    records = [SimpleNamespace(id=text, text=text, speaker="Noor") for text in texts]
    reply = "Why?\nNoor: I ran 10 km (because of 1)\nNoor is a runner (because of 1, 2)"
    [insight] = reflection.by_llm(lambda _: reply, records, lambda _: records)
    assert insight.text == "Noor is a runner"
    with pytest.raises(ModelError, match="example"):
        reflection.by_llm(lambda _: "Why?\nAda cares about music (because of 1)", records, lambda _: records)


def test_the_example_is_no_diagnosis_and_no_procedure():
    with pytest.raises(ModelError, match="none of the lines"):
        diagnosis.by_llm(
            lambda _: "MISSING: a search query for what was lacking", "When?", "No gate", ["At 9"]
        )
    run = SimpleNamespace(episode=SimpleNamespace(task="heat a pie", steps=["take the pie"]))
    with pytest.raises(ModelError, match="example"):
        prompts.write(lambda _: "Task: tune the {item}\n1. fetch the {item}", [run])


@pytest.mark.parametrize(
    ("reply", "general"),
    [
        ("Rewritten: Ask {owner} before a refund", "Ask {owner} before a refund"),
        ("<lessons>\n1. Ask Priya before refunding\n</lessons>", "Ask {name} before refunding"),
        ("I cannot help.", "Ask {name} before refunding"),
    ],
)
def test_a_lesson_that_was_not_rewritten_gets_its_slots_by_rule(reply, general):
    assert generalise.by_llm(lambda _: reply, "Ask Priya before refunding") == general


def test_a_summary_keeps_what_the_llm_dropped_while_there_is_room():
    def updated(budget):
        turns = [Message("user", "Book for Friday.")]
        old = "Ada is allergic to nuts."
        return summary.by_llm(lambda _: "<summary>\nBooked.\n</summary", old, turns, budget, estimate_tokens)

    assert (updated(80), updated(5)) == ("Ada is allergic to nuts.\nBooked.", "Booked.")
