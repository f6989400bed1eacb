import gc
import os
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from fieldmem_core import FieldMemory
from fieldmem_core.models import minilm
from tests import providers, servers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Each full collection of garbage would otherwise walk through all of both frameworks."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def each_batch_is_embedded_once():
    """Hundreds of tests give the default embedder the same sentences."""
    embed, known = minilm._embed_batch, {}

    def remembering(session, padded, mask):
        key = session, padded.shape, padded.tobytes()
        if key not in known:
            known[key] = embed(session, padded, mask)
        return known[key]

    with patch.object(minilm, "_embed_batch", remembering):
        yield


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("FIELDMEM_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    if servers.postgres_programs() is None:
        pytest.skip("PostgreSQL is not installed, so the server back end goes untested")
    with closing(servers.Postgres()) as server:
        yield server


@pytest.fixture(scope="session")
def chroma_server():
    with closing(servers.ChromaServer()) as server:
        yield server


@pytest.fixture
def served(postgres, chroma_server, clean_environment, monkeypatch):
    """Every store that the test opens, in any process, is one empty store on the servers."""
    postgres.empty()
    monkeypatch.setenv("FIELDMEM_DATABASE", postgres.url)
    monkeypatch.setenv("FIELDMEM_CHROMA", chroma_server.url)


@pytest.fixture
def back_end(request):
    if (name := getattr(request, "param", "embedded")) == "served":
        request.getfixturevalue("served")
    return name


def pytest_generate_tests(metafunc):
    node = metafunc.definition
    twice = node.get_closest_marker("both_back_ends") and not node.get_closest_marker("embedded_only")
    if twice and "back_end" in metafunc.fixturenames:
        metafunc.parametrize("back_end", ["embedded", "served"], indirect=True)


@pytest.fixture
def folder(tmp_path, back_end):
    return tmp_path / "store"


@pytest.fixture
def memory(folder):
    with FieldMemory(folder) as opened:
        yield opened
        opened._store._has_written = False  # or closing would fill a Chroma that no test looks at


@pytest.fixture
def ada(memory):
    return memory.space("ada")


@pytest.fixture
def tiktoken_files(monkeypatch):
    """LlamaIndex ships tiktoken's vocabularies, which spares the tests a download."""
    import llama_index.core

    cache = Path(llama_index.core.__file__).parent / "_static" / "tiktoken_cache"
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(cache))


@pytest.fixture
def provider():
    with closing(providers.Provider()) as server:
        yield server
