"""Fixtures for running entry points on made-up data. tests/training uses them too."""

import importlib
import os
import sys
from unittest.mock import patch

import pytest
from huggingface_hub import constants

from benchmarks import datasets
from tests.benchmarks import made_up_data
from tests.helpers import ROOT


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory):
    """Keep this process and its children out of the user's cache, but let them read the embedding model."""
    folders = {
        "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache"),
        "HF_HOME": constants.HF_HOME,
    }
    with patch.dict(os.environ, folders):  # also undoes what benchmarks set as they are imported
        yield


@pytest.fixture
def data(tmp_path, monkeypatch):
    folder = made_up_data.write_all(tmp_path / "data")
    monkeypatch.setattr(datasets, "HOTPOTQA_POOL_SIZE", made_up_data.POOL_SIZE)
    monkeypatch.setattr(datasets, "REPHRASINGS", folder / "rephrasings.json")
    return folder


@pytest.fixture
def run(monkeypatch, capfd):
    """Run a module's `main` in this process, after setting the constants in `smaller`, named from it."""
    monkeypatch.chdir(ROOT)  # for child processes that are started with `-m`

    def run(name, *arguments, smaller=None):
        module = importlib.import_module(name)
        for constant, value in (smaller or {}).items():
            monkeypatch.setattr(f"{name}.{constant}", value)
        if hasattr(module, "__path__"):
            module = importlib.import_module(f"{name}.__main__")
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        module.main()
        return Output(capfd.readouterr().out)

    return run


class Output(str):
    """What a benchmark printed, with access to its Markdown tables."""

    def cells(self, *label):
        """The rest of the first row that starts with the cells `label`."""
        for line in self.splitlines():
            cells = [cell.strip() for cell in line.split("|")[1:-1]]
            if tuple(cells[: len(label)]) == label:
                return cells[len(label) :]
        raise AssertionError(f"No row starts with {label} in:\n{self}")

    def numbers(self, *label):
        """The same as numbers, without empty cells, intervals and percent signs."""
        return [float(cell.split()[0].replace(",", "").rstrip("%")) for cell in self.cells(*label) if cell]
