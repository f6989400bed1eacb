"""`fieldmem token`, and `fieldmem serve` as a process."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from benchmarks.performance.service.process import serve
from fieldmem_core import FieldMemError, FieldMemory, InputError, NotFoundError
from fieldmem_core.api.serving import tokens_of
from fieldmem_core.cli.main import app
from tests.helpers import ROOT, run_python, stored_bytes


@pytest.fixture
def fieldmem(folder):
    return lambda *arguments: CliRunner().invoke(
        app, ["--store", str(folder), *arguments], catch_exceptions=False
    )


@pytest.mark.both_back_ends
def test_a_token_is_shown_once_and_leaves_nothing_when_it_is_revoked(fieldmem, memory, folder, tmp_path):
    scope = ["--space", "zanzibar", "--prefix", "acme/", "--shared", "handbook"]
    made = fieldmem("token", "create", *scope, "--read-only", "--expires", "30D", "--label", "web\x1b[2J")
    (secret,) = made.output.split()
    token = tokens_of(memory).check(secret)
    assert (token.expires - token.created).total_seconds() == pytest.approx(30 * 86_400, abs=60)
    assert [token.may_read(name) for name in ("zanzibar", "acme/a", "handbook", "bob")] == [
        True,
        True,
        True,
        False,
    ]
    listed = fieldmem("token", "list").stdout
    assert listed.startswith(f"{token.id} reads 'zanzibar', all in 'acme/'") and "\x1b" not in listed
    assert json.loads(fieldmem("token", "list", "--json").stdout)[0]["id"] == token.id
    assert secret[-32:] not in listed and secret[-32:].encode() not in stored_bytes(folder)
    memory.backup(tmp_path / "copy")
    with FieldMemory(tmp_path / "copy", database=None, chroma=None) as copy:
        assert tokens_of(copy).check(secret) == token

    assert fieldmem("token", "revoke", secret).stdout == f"Revoked {token.id}.\n"
    assert tokens_of(memory).check(secret) is None and b"zanzibar" not in stored_bytes(folder)
    with pytest.raises(NotFoundError):
        fieldmem("token", "revoke", token.id)


def test_a_token_never_opens_more_than_was_meant(fieldmem, memory):
    for arguments in ([], ["--shared", "a"], ["--all", "--space", "a"]):
        assert fieldmem("token", "create", *arguments).exit_code == 2
    for arguments in (
        ["--prefix", ""],
        ["--space", " "],
        ["--all", "--expires", "2020-01-01"],
        ["--all", "--expires", "30"],
        ["--all", "--expires", "6M"],
    ):
        with pytest.raises(InputError):
            fieldmem("token", "create", *arguments)
    assert tokens_of(memory).listing() == []
    assert "'acme/'?" in fieldmem("token", "create", "--prefix", "acme").stderr
    everything = json.loads(fieldmem("token", "create", "--all", "--expires", "2999-01-01", "--json").stdout)
    assert tokens_of(memory).check(everything["token"]).may_write("anyone")


def test_a_token_that_is_pasted_into_a_chat_is_masked(memory, ada):
    _, secret = tokens_of(memory).create(spaces=["ada"])
    assert ada.thread().commit([{"role": "user", "content": f"Use {secret}"}])[0].text == "Use [credential]"


def test_serve_explains_why_it_cannot_start(fieldmem, folder):
    for origin in ("*", "app.example", "https://app.example/page"):
        assert "--origin" in fieldmem("serve", "--origin", origin).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FieldMemError, match="--port"):
        fieldmem("serve", "--port", str(taken.getsockname()[1]))
    assert not folder.exists()
    code = "import sys; sys.modules['mcp'] = None; from fieldmem_core.cli.main import main; main()"
    assert 'pip install ".[server]"' in run_python(code, "serve", check=False, cwd=folder.parent).stderr


def test_the_code_of_the_docs_runs_and_a_shutdown_finishes_what_is_under_way(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    page = (ROOT / "docs" / "service.md").read_text(encoding="utf-8")
    start, curl = re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S)[:2]
    (script,) = re.findall(r"^```js\n(.*?)^```", page, re.M | re.S)
    Path("turn.mjs").write_text(script)
    (make_token,) = (line for line in start.splitlines() if "token create" in line)
    commands = f"{make_token}\n{curl}\necho; echo NODE; node turn.mjs; echo $TOKEN"

    with (
        (tmp_path / "log").open("w") as log,
        serve(Path("memory"), "--origin", "HTTPS://App.example:443/", log=log) as served,
    ):
        assert re.fullmatch(r"http://127\.0\.0\.1:[1-9]\d+", served.url)
        shown = subprocess.run(
            ["bash", "-ec", commands],
            env=os.environ | {"MEMORY_URL": served.url},
            check=True,
            stdout=subprocess.PIPE,
            text=True,
        ).stdout
        by_curl, by_node = shown.split("NODE")
        assert "<user_profile>" in by_curl and "peanut" in by_node
        assert httpx.get(
            f"{served.url}/ready", headers={"Origin": "https://app.example"}, trust_env=False
        ).is_success

        body = b'{"space": "ada", "text": "Sent during the shutdown", "id": "last"}'
        headers = f"Authorization: Bearer {shown.split()[-1]}\r\nContent-Type: application/json"
        headers += f"\r\nContent-Length: {len(body)}"
        with (
            socket.create_connection(("127.0.0.1", httpx.URL(served.url).port), 60) as connection,
            connection.makefile("rb") as replies,
        ):
            connection.sendall(
                f"POST /v1/memories HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\n{headers}\r\n\r\n".encode()
            )
            assert b" 100 " in replies.readline() + replies.readline()
            served.process.send_signal(signal.SIGTERM)
            connection.sendall(body)
            assert b" 200 " in replies.readline()
        assert served.process.wait(120) == 0
    assert "Traceback" not in Path("log").read_text()
    with FieldMemory("memory") as memory:
        assert memory.space("ada").get("last") and memory.space("ada").count() == 6
        assert memory.stats().unembedded == memory.stats().owed_to_chroma == 0


def test_a_worker_that_dies_while_it_is_pinged_is_replaced_at_once(memory, folder):
    with serve(folder, "--workers", 2) as served:
        httpx.get(f"{served.url}/health", trust_env=False, timeout=120)
        first = served.workers()
        os.kill(first[0], signal.SIGSTOP)
        time.sleep(1)  # the supervisor pings twice a second
        os.kill(first[0], signal.SIGKILL)
        for _ in range(100):  # ends before the supervisor would give up its ping
            if replacements := set(served.workers()) - set(first):
                break
            time.sleep(0.2)
        assert len(replacements) == 1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_the_port_is_given_up_as_soon_as_the_supervisor_is_ended(memory, folder, ending):
    _, secret = tokens_of(memory).create(spaces=["ada"])
    with serve(folder, "--workers", 2) as served:
        address = "127.0.0.1", httpx.URL(served.url).port
        with socket.create_connection(address, 60) as under_way:
            headers = f"Authorization: Bearer {secret}\r\nContent-Length: 9\r\nExpect: 100-continue"
            under_way.sendall(f"POST /v1/recall HTTP/1.1\r\nHost: x\r\n{headers}\r\n\r\n".encode())
            assert under_way.recv(12) == b"HTTP/1.1 100"
            served.process.send_signal(ending)
            with pytest.raises(ConnectionError):
                for _ in range(100):
                    socket.create_connection(address, 60).close()
                    time.sleep(0.2)
