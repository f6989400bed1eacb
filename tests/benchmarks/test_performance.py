"""The benchmarks of performance run at tiny sizes, and no time is asserted.

`kills` is run by the tests of crashes.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.harness import cache_folder
from tests.benchmarks import made_up_data
from tests.helpers import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read their memory as Linux gives it")

SPEED = "benchmarks.performance.speed"


@pytest.fixture
def longer_data(data, monkeypatch):
    """With enough questions and spare messages for the calls that `speed` times."""
    made_up_data.write_locomo(data, conversations=13, small_talk=10)
    monkeypatch.setattr("benchmarks.performance.corpus._SPARE", 20)
    return data


@pytest.mark.slow
def test_speed(run, longer_data, monkeypatch):
    # A process for each measure would only add the time of its imports.
    monkeypatch.setattr(f"{SPEED}.__main__.ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    measures = ["recall", "candidates", "add", "bulk", "memory", "imports", "cold"]
    smaller = {"reading._CALLS": 5, "writing._CALLS": 12, "processes._IMPORTS": 1, "processes._STARTS": 1}
    output = run(SPEED, longer_data, "--sizes", 40, "--only", *measures, smaller=smaller)
    assert output.count("\n| 40 |") == len(measures) - 1  # `imports` has no sizes
    assert "median ms of 5 questions" in output and "Bulk import of 40 messages" in output
    assert output.cells("`import fieldmem_core`")[-1] == "none"


def test_the_speed_of_a_turn_in_a_process_of_its_own(run, data, monkeypatch):
    made_up_data.write_locomo(data, conversations=2, small_talk=10)
    monkeypatch.setattr("benchmarks.performance.corpus._SPARE", 20)
    output = run(SPEED, data, "--sizes", 100, "--only", "turn")  # more than the data has, so some are copies
    assert "JAX was not imported" in output and len(output.numbers("100")) == 5


@pytest.mark.slow
def test_scale(run):
    smaller = {
        "stores.SEED": 200,  # two small spaces
        "resident._BOUNDS": [64],
        "opening._TIMES": 2,
        "forgetting.apart": lambda job, *arguments: job(*arguments),  # saves a process
        "forgetting._FORGETS": 2,
        "forgetting._ADDS": 3,
        "forgetting._ROUNDS": 1,
        "cold._SIZE": 20,
        "cold._TIMES": 2,
        "workers._WORKERS": 1,
        "workers._ROUNDS": 1,
        "workers._SECONDS": 0,
        "workers._SETTLE_SECONDS": 0,
    }
    output = run("benchmarks.performance.scale", "--memories", 400, smaller=smaller)
    assert "One recall from each of 4 spaces" in output and "One space of 400 memories" in output
    assert output.numbers("many spaces")[0] > output.numbers("empty")[0]  # megabytes
    for row in (
        "64",
        "400",
        "embedded",
        "server",
        "first write",
        "store of 400",
        "alone",
        "cold",
        "four on one folder",
    ):
        assert output.cells(row)
    assert not (cache_folder() / "scale").exists()


def test_agent_turn(run, data):
    output = run("benchmarks.performance.agent_turn", data / "locomo", smaller={"TURNS": 2, "WARM_UP": 1})
    for caller in ("langchain agent", "llamaindex engine", "llamaindex agent"):
        assert len(output.numbers(caller)) == 4


@pytest.mark.slow
def test_threads(run):
    smaller = {"PEOPLE": ("manager",), "TURNS": 6, "LENGTHS": (4, 8), "TIMED": 1}
    output = run("benchmarks.performance.threads", smaller=smaller)
    for framework in ("langchain", "llamaindex"):
        bare, rewritten, growing = (
            output.numbers(f"{framework}, {how}")[0] for how in ("no memory", "system", "turn")
        )
        assert rewritten < bare - 5 < growing


def test_large_import(tmp_path):
    """In a process of its own, which the benchmark ends abruptly."""
    command = [sys.executable, "-m", "benchmarks.performance.large_import", "0.001", tmp_path / "new"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("0.001 MB, 20 memories")  # one conversation, without its tool output


@pytest.mark.slow
def test_erased_texts_are_in_no_byte(run):
    output = run("benchmarks.performance.erasures", "--erasures", 300, smaller={"_SPACES": 4})
    assert ", 0 were left" in output and "0 others were lost" in output


def test_workers_that_close_in_the_middle_of_writes_lose_none():
    command = [sys.executable, "-m", "benchmarks.performance.recycling", "--writes", "600", "--workers", "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, cwd=ROOT)
    assert done.returncode == 0 and ", 0 were lost" in done.stdout, done.stderr


@pytest.mark.slow
def test_against(run, longer_data):
    arguments = [ROOT, longer_data, "--size", 100, "--embedders", "trivial"]
    output = run("benchmarks.performance.against", *arguments, smaller={"CALLS": 2})
    assert all(len(output.numbers("trivial", operation)) == 3 for operation in ("recall", "add", "turn"))


def test_clients_lose_and_see_nothing_while_workers_on_postgres_are_killed(
    run, served, postgres, chroma_server
):
    smaller = {"crowd.CLIENTS": 4, "crowd.WORKERS": 2, "crowd.KILL_SECONDS": 3}
    arguments = ["crowd", "--database", postgres.url, "--chroma", chroma_server.url, "--seconds", 3]
    output = run("benchmarks.performance.service", *arguments, smaller=smaller)
    assert output.numbers("Workers killed") == [1] and output.numbers("Acknowledged writes") > [0]
    for fault in ("Lost", "Stored twice, or in another space", "Answers with another client's text"):
        assert output.numbers(fault) == [0]


@pytest.mark.slow
def test_the_latency_of_the_service(run, longer_data):
    output = run(
        "benchmarks.performance.service", "latency", longer_data, "--sizes", 40, smaller={"latency._CALLS": 5}
    )
    assert len(output.numbers("40")) == 5
