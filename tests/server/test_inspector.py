"""The inspector's server."""

import signal
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from typer.testing import CliRunner

from benchmarks.browser import serving
from fieldmem_core import FieldMemError, MissingExtraError
from fieldmem_core.api.inspecting import Inspection
from fieldmem_core.cli.main import app
from fieldmem_core.server.inspector import serve
from tests.helpers import ROOT, fill

QUESTION = "What is Mara's parrot called?"


def client_of(url):
    address, token = url.split("/#token=")
    return httpx.Client(
        base_url=address, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
    )


@pytest.fixture
def mara(memory):
    space = memory.space("mara")
    space.import_file(ROOT / "fieldmem_core" / "cli" / "demo.jsonl")
    memory.flush()
    return space


@pytest.fixture
def url(memory):
    with serving(memory) as address:
        yield address


@pytest.fixture
def client(url):
    with client_of(url) as opened:
        yield opened


READS = "start spaces overview glimpse knowledge map preview learned timeline memory derived erasures"


def test_data_needs_the_token_the_host_and_the_origin(client, ada):
    fill(ada)
    forget = {"space": "ada", "id": "tax"}
    for headers, status in [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "elsewhere.invalid"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        for path in READS.split():
            assert client.get(f"/api/{path}?space=ada&id=tax", headers=headers).status_code == status
        assert client.post("/api/forget", json=forget, headers=headers).status_code == status
    assert ada.get("tax") and client.base_url.host == "127.0.0.1"
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]
    assert {client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json", "/api.py")} == {404}


def test_bad_requests_are_explained(client, ada):
    fill(ada)
    for path in (
        "map?space=ada&now=never",
        "preview?space=ada&question=tax&ranking=best",
        "timeline?space=ada&limit=-1",
        "timeline?space=ada&day=0001-01-01",
        "map",
    ):
        answer = client.get(f"/api/{path}")
        assert answer.status_code == 422 and answer.json()["message"]
    assert client.get("/api/verdict?space=ada&id=nothing").status_code == 404
    assert (
        client.post("/api/change", json={"space": "ada", "id": "tax", "action": "erase"}).status_code == 422
    )


def test_looking_stores_nothing(client, mara, folder):
    with closing(sqlite3.connect(folder / "fieldmem.sqlite3")) as db:
        before = list(db.iterdump())
        for path in READS.split():
            values = {"id": "a4", "question": QUESTION, "now": "2025-03-20"}
            assert client.get(f"/api/{path}", params={"space": "mara", **values}).status_code == 200
            assert client.get(f"/api/{path}", params={"space": "nobody", **values}).status_code in (200, 404)
        assert list(db.iterdump()) == before


def test_a_memory_has_one_mark_for_a_question(client, ada):
    fill(ada)
    mark = {"space": "ada", "id": "tax", "question": "When is it due?", "is_helpful": True}
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: client.post("/api/mark", json=mark), range(3)))
    assert all(answer.is_success for answer in answers) and len(ada.repairs()) == 1
    client.post("/api/mark", json=mark | {"is_helpful": False})
    assert [(each.pruned, each.undone) for each in ada.repairs()] == [(["tax"], False), ([], True)]


def test_a_port_in_use(memory):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FieldMemError) as raised:
        serve(memory, taken.getsockname()[1], None)
    assert "--port" in str(raised.value) and "\n" not in str(raised.value)


def test_a_missing_extra(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(MissingExtraError, match="ui"):
        serve(memory, 0, None)


def test_the_command_serves_beside_a_writer_and_ends_on_an_interrupt(ada, folder):
    command = [
        sys.executable,
        "-m",
        "fieldmem_core",
        "--store",
        folder,
        "ui",
        "--port",
        "0",
        "--space",
        "ada",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=ROOT
    ) as process:
        try:
            with client_of(process.stdout.readline().split()[-1]) as client:
                assert client.get("/api/start").json()["space"] == "ada"
                fill(ada)
                assert len(client.get("/api/timeline?space=ada").json()["cards"]) == 5
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
        finally:
            process.kill()


def test_the_demo_keeps_out_of_the_configured_store(monkeypatch, tmp_path):
    seen = []

    def look(memory, port, space):
        seen.append(
            (memory.folder, Inspection(memory.space(space)).learned(5), memory.space(space).profile())
        )
        memory._store._has_written = False  # or closing would fill a Chroma that nobody looks at

    monkeypatch.setattr("fieldmem_core.server.inspector.serve", look)
    monkeypatch.setenv("FIELDMEM_DATABASE", f"postgresql:///real?host={tmp_path}")
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["ui", "--demo"], catch_exceptions=False).exit_code == 0
    [(folder, learned, profile)] = seen
    assert learned.corrections and learned.lessons and learned.skills
    assert "peanut" in profile.text and "Okafor" in profile.text and "Patel" not in profile.text
    assert not folder.exists() and not list(tmp_path.iterdir())
