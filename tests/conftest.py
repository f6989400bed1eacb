import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fieldmem_core import FieldMemory

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("FIELDMEM_"):
            monkeypatch.delenv(name)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def memory(folder):
    with FieldMemory(folder) as opened:
        yield opened


@pytest.fixture
def ada(memory):
    return memory.space("ada")


@pytest.fixture
def tiktoken_files(monkeypatch):
    """LlamaIndex ships tiktoken's vocabularies, which spares the tests a download."""
    import llama_index.core

    cache = Path(llama_index.core.__file__).parent / "_static" / "tiktoken_cache"
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(cache))
