"""A guard of recall's quality, with the default embedder and settings.

The histories and their questions are invented, model-written and model-labelled. No weight was fitted on
them, and none should be. They are too few to rank two good methods: the floors are there to catch damage.

In a history's file, `@ TIME` starts a sitting, `ID SPEAKER: TEXT` is a message, and
`? KIND | EVIDENCE IDS | TEXT` is a question.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import pytest

from fieldmem_core import FieldMemory
from tests.helpers import ids

HISTORIES = Path(__file__).with_name("histories")


class Question(NamedTuple):
    kind: str
    evidence: set
    text: str


class Answer(NamedTuple):
    """The ids that each way of recalling gave for a question."""

    question: Question
    field: list
    vector: list
    context: list


def read_history(file):
    messages = []
    questions = []
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("@ "):
            at = datetime.fromisoformat(line[2:]).replace(tzinfo=UTC)
            thread = str(at.date())
        elif line.startswith("? "):
            kind, evidence, text = line[2:].split(" | ")
            questions.append(Question(kind, set(evidence.split()), text))
        elif line and not line.startswith("#"):
            head, text = line.split(": ", 1)
            id, who = head.split()
            key = "role" if who in ("user", "assistant") else "speaker"
            at += timedelta(seconds=40)
            messages.append({"id": id, "text": text, key: who, "thread": thread, "at": at})
    known = {message["id"] for message in messages}
    assert all(question.evidence <= known for question in questions)
    return messages, questions


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    found = []
    # `clean_environment` comes too late for a fixture of the whole module.
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FIELDMEM_")}
    with patch.dict(os.environ, clean, clear=True), FieldMemory(tmp_path_factory.mktemp("quality")) as memory:
        for file in sorted(HISTORIES.glob("*.txt")):
            messages, questions = read_history(file)
            now = messages[-1]["at"] + timedelta(days=3)
            space = memory.space(file.stem)
            space.add_many(messages)
            for question in questions:
                field = space.recall(question.text, 5, now=now)
                vector = space.recall(question.text, 5, now=now, ranking="vector")
                context = space.context(question.text, now=now).hits
                found.append(Answer(question, ids(field), ids(vector), ids(context)))
            space.erase()  # or closing would first write it to Chroma
    return found


def recall(answers, way, k=None, kind=None):
    """The mean share of a question's evidence among the first `k` ids, in percent."""
    return 100 * mean(
        len(answer.question.evidence.intersection(getattr(answer, way)[:k])) / len(answer.question.evidence)
        for answer in answers
        if kind in (None, answer.question.kind)
    )


# One of the 57 questions is worth 1.75 points, and each floor over all of them leaves room to lose two.


def test_the_first_hit(answers):
    assert recall(answers, "field", 1) >= 47  # measured: 50.9


def test_the_first_five_hits(answers):
    assert recall(answers, "field", 5) >= 86  # measured: 89.8


def test_the_evidence_reaches_the_context(answers):
    assert recall(answers, "context") >= 87  # measured: 91.2


@pytest.mark.parametrize(
    ("kind", "floor"),
    [
        ("paraphrase", 76),  # measured: 84.6
        ("after a question", 92),  # 100
        ("by speaker", 66),  # 77.8
        ("by date", 87),  # 100
        ("multi-evidence", 77),  # 89.6
        ("word in passing", 66),  # 83.3
    ],
)
def test_no_kind_of_question_loses_more_than_one(answers, kind, floor):
    assert recall(answers, "field", 5, kind) >= floor


@pytest.mark.parametrize("k", [1, 5])
def test_the_field_ranking_beats_vector_search(answers, k):
    assert recall(answers, "field", k) >= recall(answers, "vector", k) + 25  # measured: 40 and 42 ahead
