import json
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from fieldmem_core import FieldMemory
from tests.helpers import ROOT, run_python
from tests.langchain_adapter.scripted import LOCKER, WHICH, recalled_in, texts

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


def test_the_server_keeps_many_users_apart_through_streams_and_interrupts(tmp_path, monkeypatch):
    def post(user, path, **body):
        return [
            json.loads(line) for line in client.post(path, json=body, headers={"User": user}).iter_lines()
        ]

    def visit(number):
        user = f"user{number}"
        post(user, "/chats/1", text="I have a severe peanut allergy." if number % 2 else "I like jazz.")
        return post(user, "/chats/2", text="Book me a Thai restaurant.") + post(
            user, "/chats/2/approval", approved=True
        )

    monkeypatch.chdir(tmp_path)
    app = runpy.run_path(str(ROOT / "examples" / "langgraph_server.py"))["app"]
    with TestClient(app) as client, ThreadPoolExecutor(6) as pool:
        visits = list(pool.map(visit, range(6)))
    for lines, note in zip(visits, ["none", "no peanuts"] * 3, strict=True):
        assert lines == [{"approve": {"book": note}}, {"text": f"Booked. Note: {note}."}]
    with FieldMemory("./memory") as memory:
        assert texts(memory.space("user0")) == [
            "I like jazz.",
            "Noted.",
            "Book me a Thai restaurant.",
            "Booked. Note: none.",
        ]


@pytest.mark.slow
def test_a_real_model_answers_from_an_earlier_process(tmp_path):
    code = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    script = ROOT / "examples" / "langchain_local_model.py"
    run_python(code, script, LOCKER, cwd=tmp_path)
    assert "41" in run_python(code, script, WHICH, cwd=tmp_path).stdout
