"""The benchmarks of quality run on made-up data. What they measure on it says nothing about fieldmem."""

import re

import pytest

from benchmarks.quality.admission import solver

LIFETIME = "benchmarks.quality.lifetime"
ADMISSION = "benchmarks.quality.admission"


@pytest.mark.parametrize(
    ("dataset", "cutoff", "questions"),
    [("locomo", 10, 27), ("realtalk", 10, 9), ("longmemeval", 10, 2), ("hotpotqa", 5, 6)],
)
def test_recall_scores_each_question_that_has_evidence(run, data, dataset, cutoff, questions):
    output = run("benchmarks.quality.recall", dataset, data / dataset)
    assert output.cells(f"recall@{cutoff}")[0] == f"all ({questions})"
    for ranking in ("vector", "hybrid", "field"):
        overall, *_, at_one = output.numbers(ranking)
        assert 0 <= at_one <= overall <= 100 and overall > 25


def test_context(run, data):
    output = run("benchmarks.quality.context", data)
    assert output.numbers("locomo: recall@10 of the follow-up in its chat")[0] == 6
    assert output.numbers("locomo category 5: context is empty")[0] == 3
    assert output.numbers("longmemeval: all evidence conversations in the top 5") == [2, 100]


def test_prompts(run, data):
    output = run(
        "benchmarks.quality.prompts",
        data,
        "--sets",
        "preferences",
        "changes",
        "periods",
        "locomo",
        "--ablate",
    )
    assert output.numbers("periods")[:2] == [24, 100] and output.numbers("locomo, all")[1] > 50
    assert output.numbers("preferences")[:2] == [12, 100]
    assert output.numbers("changes: the new one first")[:2] == [24, 100]


def test_the_unseen_history_keeps_its_figures(run, data):
    output = run("benchmarks.quality.prompts", data, "--unseen")
    assert output.numbers("histories")[1] > 70


def test_languages(run, data):
    output = run("benchmarks.quality.languages", data / "locomo")
    assert output.cells("recall@10") == ["keywords", "vector", "hybrid", "field"]
    assert output.numbers("Cyrillic")[0] == output.numbers("Latin, letters swapped")[0] > 50


def test_real_languages(run, data):
    output = run("benchmarks.quality.multilingual", data, "--embedders", "default")
    assert output.numbers("chinese: recall@10") == [100]
    assert output.numbers("german: passing sentences in the profile")[0] < 20


def test_lasting_feedback(run, data):
    output = run("benchmarks.quality.feedback", "lasting", data)
    for dataset in ("LoCoMo", "HotpotQA"):
        assert output.numbers(dataset, "Feedback")[0] >= output.numbers(dataset, "No feedback")[0] > 50


def test_the_repair_loop(run, data):
    output = run("benchmarks.quality.feedback", "loop", data)
    assert output.cells("Solved") == ["LoCoMo (1)", "HotpotQA (6)"]
    assert output.numbers("The repair loop") == [100, 100]


def test_skills(run, data):
    smaller = {"_LEARNED": 12, "_UNSEEN": 6, "_LARGE": 16}
    output = run(
        "benchmarks.quality.skills", data, "--seeds", 1, "--show", "llama", "taubench", smaller=smaller
    )
    skills, right_type, *_ = output.numbers("1", "Top skill")
    assert skills >= 2 and right_type > 50
    assert output.cells("1", "No refinement") and output.cells("1", "Nearest episode")
    assert "## llama: 8 episodes" in output and "## taubench: 4 episodes, 4 successful" in output


def test_capacity(run, data):
    output = run(LIFETIME, data, "--only", "capacity", "topics", smaller={"capacity._TOPICS": 2})
    assert output.cells("recall@10, unseen questions") == ["half (9)", "quarter (9)"]
    assert output.numbers("everything")[1] > output.numbers("newest")[1]
    assert output.cells("recall@10, unseen questions on topics in use") == ["quarter (4)"]


def test_ranking_over_time(run, data):
    smaller = {"ranking._TURNS": 4, "ranking.PAPERS": {"no decay": {"decay": 0}}}
    output = run(LIFETIME, data, "--only", "corrections", "paper", "turns", smaller=smaller)
    assert output.cells("field")[0].endswith("of 2")
    assert min(output.numbers("no decay")) > 50
    assert output.numbers("before")[0] == output.numbers("after consolidating too")[0] == 4


def test_coupling(run, data):
    output = run(LIFETIME, data, "--only", "dealt", "distrust", smaller={"coupling.AGENTS": [2]})
    assert output.numbers("alone")[0] <= 50 < output.numbers("coupled, trust 1.0, first agent")[0]
    assert output.cells("16 claims") and output.numbers("the honest agent alone")[-1] == 0


def test_evolving(run, data):
    smaller = {"evolving.SIZE": 1000, "evolving.STORED_SIZE": 100}
    output = run(LIFETIME, data, "--only", "evolving", "gaps", smaller=smaller)
    assert output.numbers("SciPy CSR")[1] == 1
    assert output.cells("JAX") and output.cells("100 memories, idle for") and output.cells("a year")


def test_the_error_rates_of_admission_need_no_data(run):
    output = run(ADMISSION, "--only", "errors", "--trials", 10, smaller={"errors._CASES": [8]})
    _, useless_admitted, _, _, good_admitted, _, _ = output.numbers("0.5, noise 0.1")
    assert useless_admitted < 50 < good_admitted


@pytest.fixture
def scripted_solver(monkeypatch):
    """In place of the language model, which needs torch. It believes the last sentence about a town."""

    def forward(text, target):
        tokens = len(text.split())
        if target is not None:
            return [0.5, False, tokens]
        *stated, (town, claimed) = re.findall(r"(\w+) (?:\(a town\) )?makes (\w+)", text)
        believed = dict(stated).get(town)
        if believed is None:
            return [0.5, tokens]
        return [0.9 if believed == claimed else 0.1, tokens]

    monkeypatch.setattr(solver, "load", lambda: None)
    monkeypatch.setattr(solver, "_forward", forward)


def test_admission_on_fever(run, data, scripted_solver):
    output = run(ADMISSION, data, "--only", "tuning", "fever", "transfer", smaller={"transfer._SCORED": 4})
    assert output.numbers(solver.PROMPT)[0] == 100
    assert output.numbers("no memory")[0] == 0 and output.numbers("the true sentence, given")[0] == 100
    assert output.numbers("admission only", "true")[0] > output.numbers("admission only", "false")[0]
    assert output.cells("4 questions") and output.cells("abstracted, re-validated")


def test_the_reader(run, data, tmp_path):
    plot = tmp_path / "reader.png"
    output = run(
        "benchmarks.quality.reader",
        data,
        "locomo",
        "--every",
        9,
        "--plot",
        plot,
        "--arms",
        "no reranker",
        "builtin",
    )
    assert output.numbers("builtin")[0] > 25 and plot.stat().st_size
