"""Every entry point of benchmarks/ and training/ starts, and the docs name only those that exist."""

import ast
import importlib
import re
import runpy
import sys
from unittest.mock import MagicMock

import pytest

from tests.helpers import ROOT

PEERS_MODULES = [
    "fastembed",
    "llama_index.vector_stores.chroma",
    "mem0",
    "mem0.utils",
    "rotalabs_fieldmem.agents.ftcs_agent",
    "spacy.lang.en.stop_words",
]


def files(package):
    return sorted((ROOT / package).rglob("*.py"))


def module_name(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__main__")


def imported_by(package):
    for file in files(package):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


ENTRY_POINTS = [
    module_name(file)
    for file in files("benchmarks") + files("training")
    if "ArgumentParser(" in file.read_text(encoding="utf-8")
]


@pytest.fixture
def mocked_peers(monkeypatch):
    """Lets our side of each peer be imported without the peer's packages."""
    for name in PEERS_MODULES:
        monkeypatch.setitem(sys.modules, name, MagicMock())


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")  # another test may have imported it
@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_help(name, mocked_peers, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "--help"])
    if name == "training.reader":
        importlib.import_module(
            "training.reader.near_misses"
        )  # first, since SciPy would look into a mocked torch
        for module in ("onnx", "safetensors.torch", "torch", "torch.nn"):
            monkeypatch.setitem(sys.modules, module, MagicMock())
    with pytest.raises(SystemExit) as stopped:
        runpy.run_module(name, run_name="__main__")
    assert stopped.value.code == 0 and capsys.readouterr().out.startswith("usage:")


def test_peers_with_those_that_need_no_further_package(run, data, mocked_peers, tmp_path):
    from benchmarks.peers import with_fieldmem, with_langgraph, with_rotalabs

    systems = [with_fieldmem.Fieldmem, with_langgraph.LangGraph]
    arguments = ["--conversations", 1, "--only", "locomo", "--plot", tmp_path / "peers.png"]
    smaller = {"__main__.SYSTEMS": systems, "measure._TIMED_ADDS": 5}
    output = run("benchmarks.peers", data / "locomo", *arguments, smaller=smaller)
    assert "LoCoMo: 9 questions" in output and with_rotalabs.Rotalabs.name not in output
    for system in systems:
        assert float(output.cells(system.name)[0].split()[0]) > 50
    assert (tmp_path / "peers.png").read_bytes().startswith(b"\x89PNG")


def test_the_commands_in_the_docs_exist():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    commands = set(re.findall(r"(?:`|-m )((?:benchmarks|training)(?:\.\w+)+)", text))
    assert commands and commands - {"benchmarks.md"} <= set(ENTRY_POINTS)


def test_benchmarks_do_not_import_training():
    assert [name for name in imported_by("benchmarks") if name.split(".")[0] == "training"] == []


def test_training_imports_only_the_data_sets_and_the_harness():
    used = {name.split(".")[1] for name in imported_by("training") if name.startswith("benchmarks.")}
    assert used <= {"datasets", "histories", "requests", "harness"}
