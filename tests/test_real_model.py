"""Prompts on a real model, which is small enough to get much wrong."""

import pytest

from fieldmem_core.conversation import summary
from fieldmem_core.lessons import generalise
from fieldmem_core.models.llm import ask
from fieldmem_core.models.statements import tidying
from fieldmem_core.text.estimate import estimate_tokens
from fieldmem_core.values.messages import Message

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def llm():
    from transformers import pipeline

    generate = pipeline("text-generation", "HuggingFaceTB/SmolLM2-360M-Instruct", device="cpu")
    generate.model.float()  # half precision is slow on most processors

    def reply(prompt):
        [made] = generate([{"role": "user", "content": prompt}], max_new_tokens=40, do_sample=False)
        return made["generated_text"][-1]["content"]

    return reply


def test_a_summary_holds_the_old_fact_and_the_new_one(llm):
    turns = [Message("user", "My locker is 41."), Message("assistant", "Noted.")]
    text = summary.by_llm(llm, "The user is allergic to nuts.", turns, 80, estimate_tokens)
    assert "nuts" in text and "41" in text and "<" not in text


def test_a_lesson_loses_its_particulars_and_keeps_its_teaching(llm):
    text = generalise.by_llm(llm, "Ask Priya before refunding order A17")
    assert "refund" in text and "Priya" not in text and "A17" not in text


def test_tidying_loses_neither_of_two_allergies(llm):
    sentences = ["ugh, I'm so allergic to quinces", "I'm allergic to latex too"]
    tidied = tidying.read(ask(llm, tidying.prompt(sentences, [0, 1], [(0, 1)])), sentences)
    assert None not in tidied.wordings.values() and not tidied.replaces.get((0, 1))
