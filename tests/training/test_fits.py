"""The fits run on made-up data, and write to a copy of the shipped weights."""

import json
import math
import shutil

import numpy as np
import pytest

from benchmarks import histories
from fieldmem_core.models import intent, reaction
from fieldmem_core.models.statements.shipped import arrays, unpacked
from training import frames, helping, reactions, sentences, shipped, statement_fit

SHIPPED = json.loads(shipped.WEIGHTS.read_bytes())


@pytest.fixture(autouse=True)
def weights_file(tmp_path, monkeypatch):
    copy = tmp_path / "weights.json"
    shutil.copy(shipped.WEIGHTS, copy)
    monkeypatch.setattr(shipped, "WEIGHTS", copy)
    return copy


def printed_weights(output):
    """They have the names that fieldmem reads, and are numbers."""
    fitted = json.loads(output.splitlines()[-1])
    for group, weights in fitted.items():
        assert weights.keys() == SHIPPED[group].keys()
        assert all(map(math.isfinite, weights.values()))
    return fitted


def test_the_ranking(run, data, weights_file):
    output = run("training.ranking", data, "--ablate", "--write")
    fitted = printed_weights(output)
    assert fitted.keys() == SHIPPED.keys() - {"likeness", "needed", "for_tasks", "helps", "statement_helps"}
    assert json.loads(weights_file.read_bytes()) == SHIPPED | fitted != SHIPPED
    assert min(output.numbers("held out")) > 50 and output.cells("refitted without all edges")
    assert fitted["sources"]["meaning"] > 0
    assert min(fitted["edges"].values()) >= 0


def test_the_same_question(run, data, weights_file):
    fitted = printed_weights(run("training.same_question", data, "--write"))
    assert list(fitted) == ["likeness"] and fitted["likeness"]["cosine"] > 0
    assert json.loads(weights_file.read_bytes()) == SHIPPED | fitted != SHIPPED


def test_the_ranker_of_statements(run, data, weights_file):
    run("training.requests", data, "--write", smaller={"_SETS": {"preferences": 1}})
    fitted = json.loads(weights_file.read_bytes())["needed"]
    assert fitted.keys() == SHIPPED["needed"].keys() and fitted != SHIPPED["needed"]


def test_the_ranking_for_tasks(run, data, weights_file):
    run("training.tasks", data, "--write", smaller={"SHARES": {"preferences": 1}})
    fitted = json.loads(weights_file.read_bytes())["for_tasks"]
    assert fitted.keys() == SHIPPED["for_tasks"].keys() and fitted != SHIPPED["for_tasks"]


def test_the_chances_of_helping(run, data, weights_file):
    run(
        "training.helping",
        data,
        "--write",
        smaller={
            "_SIZES": (1, 3),
            "_NEEDLESS_EACH": 1,
            "SHARES": {
                name: helping.SHARES[name]
                for name in ("locomo", "changes", "everyday", "needless", "strangers")
            },
        },
    )
    fitted = json.loads(weights_file.read_bytes())
    for group in ("helps", "statement_helps"):
        assert fitted[group].keys() == SHIPPED[group].keys() and fitted[group] != SHIPPED[group]
    assert fitted["helps"]["log_share"] > 0


@pytest.mark.slow
def test_the_kinds_of_request(run, tmp_path):
    output = run("training.intents", "--write", smaller={"WEIGHTS": tmp_path / "intent.npz"})
    assert output.numbers("english")[1] > 78 and output.numbers("japanese")[1] > 65
    with np.load(tmp_path / "intent.npz") as stored:
        assert intent.Model(stored).read("where were we?").resume > 0.5


@pytest.mark.slow
def test_the_reader_and_the_judge_of_statements(run, data, tmp_path, monkeypatch):
    every_line = sentences.lines
    monkeypatch.setattr(sentences, "lines", lambda pattern: list(every_line(pattern))[::23])
    monkeypatch.setattr(frames, "_FILLINGS", 0)
    monkeypatch.setattr(statement_fit, "VOTERS", 100)
    monkeypatch.setattr(histories, "FITTED", ())
    monkeypatch.setattr(histories, "LEFT_OUT", ("manager",))
    output = run("training.statements", data, "--write", smaller={"WEIGHTS": tmp_path / "weights.npz"})
    assert output.numbers("all")[0] > 70
    with np.load(tmp_path / "weights.npz") as stored:
        assert unpacked(dict(stored)).keys() == arrays().keys()


def test_nothing_is_written_unless_asked(run, data, weights_file):
    assert printed_weights(run("training.same_question", data))
    assert json.loads(weights_file.read_bytes()) == SHIPPED


def test_the_reactions(run, tmp_path, monkeypatch):
    examples = reactions.written()
    monkeypatch.setattr(reactions, "written", lambda: examples[::25])
    monkeypatch.setattr(reactions, "WEIGHTS", tmp_path / reaction.FILE)
    run("training.reactions", "--write")
    with np.load(reactions.WEIGHTS) as stored:
        model = reaction.Model(stored)
    assert model.read("Your dentist is Dr Patel.", "Perfect, thanks!") not in reaction.CORRECTIONS
    assert {each.kind for each in examples} == set(reaction.Reaction)
