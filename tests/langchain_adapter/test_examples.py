import runpy
import sys

import pytest

from tests.helpers import ROOT, run_python
from tests.langchain_adapter.scripted import LOCKER, WHICH, recalled_in

pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")


@pytest.fixture
def example(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(ROOT / "examples" / f"langchain_{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


def test_the_agent(example):
    example("agent", LOCKER)
    assert LOCKER in recalled_in(example("agent", WHICH))


@pytest.mark.parametrize("name", ["chain", "tools"])
def test_examples_that_show_recalled_memories(example, name):
    assert "locker number is 41" in recalled_in(example(name))


@pytest.mark.parametrize("name", ["retriever", "store"])
def test_examples_that_search(example, name):
    shown = example(name)
    assert "parrot" in shown and "Vienna" not in shown


def test_the_second_try_is_better(example):
    assert example("second_try") == "First try: I do not know.\nSecond try: Hand it in by 9 March.\n"


def test_a_good_lesson_is_admitted_and_a_bad_one_is_not(example):
    assert example("admission") == (
        "rejected: Give a parcel's weight in pounds.\nadmitted: Give a parcel's weight in kilograms.\n"
    )


@pytest.mark.slow
def test_a_real_model_answers_from_an_earlier_process(tmp_path):
    code = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    script = ROOT / "examples" / "langchain_local_model.py"
    run_python(code, script, LOCKER, cwd=tmp_path)
    assert "41" in run_python(code, script, WHICH, cwd=tmp_path).stdout
