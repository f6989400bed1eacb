"""Chroma is configured by our settings alone."""

import httpx

from fieldmem_core import FieldMemory
from tests.helpers import ROOT, by_words, fill, run_python
from tests.servers import free_port


def test_the_environment_cannot_turn_the_embedded_index_into_a_client(tmp_path):
    server = {
        "CHROMA_API_IMPL": "chromadb.api.fastapi.FastAPI",
        "CHROMA_SERVER_HOST": "127.0.0.1",
        "CHROMA_SERVER_HTTP_PORT": str(free_port()),
    }
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in server.items()))
    code = """
        from fieldmem_core import FieldMemory
        from tests.helpers import by_words, fill
        with FieldMemory("store", embedder=by_words) as memory:
            fill(memory.space("ada"))
            memory.flush()
            print(memory.stats().owed_to_chroma)
    """
    assert run_python(code, cwd=tmp_path, env=server | {"PYTHONPATH": str(ROOT)}).stdout == "0\n"
    assert list((tmp_path / "store" / "chroma").rglob("chroma.sqlite3"))


def test_a_servers_url_names_a_tenant_and_a_database(chroma_server, tmp_path):
    tenants = f"{chroma_server.url}/api/v2/tenants"
    httpx.post(tenants, json={"name": "acme"}).raise_for_status()
    httpx.post(f"{tenants}/acme/databases", json={"name": "agents"}).raise_for_status()
    with FieldMemory(
        tmp_path, embedder=by_words, chroma=f"{chroma_server.url}?tenant=acme&database=agents"
    ) as memory:
        fill(memory.space("ada"))
        memory.flush()
    assert httpx.get(f"{tenants}/acme/databases/agents/collections_count").json() == 1
