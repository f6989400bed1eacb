"""Limits and outages."""

import json
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from fieldmem_core import FieldMemory, ModelError, Space
from fieldmem_core.server.service import guard, limits
from fieldmem_core.values import checks
from tests.service.running import failure, running


def start_request(service, client, length):
    """A connection on which the headers have been sent, and none of the body."""
    connection = socket.create_connection((service.http.base_url.host, service.http.base_url.port), 30)
    headers = f"Host: x\r\nAuthorization: Bearer {client.secret}\r\nContent-Length: {length}"
    connection.sendall(f"POST /v1/memories HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return connection


def test_a_large_body_is_refused_before_it_has_arrived(service, client, ada):
    with start_request(service, client, limits.MAX_BODY + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    of_no_stated_length = (b" " * 2**20 for _ in range(17))
    assert failure(client.raw(of_no_stated_length)) == (413, "too_large")
    assert failure(client.post("memories", space="ada", text="a" * (checks.MAX_TEXT + 1))) == (
        413,
        "too_large",
    )
    assert ada.count() == 0


def test_a_body_that_never_arrives_is_given_up_on(service, client, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05)
    with start_request(service, client, 10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


def test_what_is_not_plain_json_is_refused(service, client, ada):
    def nested(depth):
        return f'{{"space": "ada", "text": "a", "metadata": {{"a": {"[" * depth}{"]" * depth}}}}}'

    for path in ("/v1/memories", "/mcp"):
        for depth in (64, 100_000):
            assert failure(client.raw(nested(depth), path)) == (422, "too_large")
        for text in ("{", "NaN", "9" * 5000, b"\xff\xfe\xfd"):
            assert failure(client.raw(text, path)) == (422, "invalid_input")
    for text in ("", "[]", "null", '{"space": "ada", "text": "a", "ttl": 1e999}'):
        assert failure(client.raw(text)) == (422, "invalid_input")
    as_a_form = service.http.post("/v1/memories", data={"space": "ada"}, headers=client.headers)
    assert failure(as_a_form) == (415, "invalid_input") and ada.count() == 0
    assert client.raw(nested(62)).is_success


def test_a_token_past_its_rate_waits_and_others_do_not(memory):
    with running(memory, rate=0.001) as service:
        eager, other = service.client("ada"), service.client("ada")
        assert eager.page(space="ada").is_success
        response = eager.page(space="ada")
        assert (
            failure(response) == (429, "rate_limited") and 900 < int(response.headers["Retry-After"]) <= 1000
        )
        assert other.page(space="ada").is_success


async def test_an_allowance_fills_again_up_to_its_burst(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(limits, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    allowance = limits.Allowance(2)
    for pause, wanted in ((0, 20), (1.5, 3), (1000, 20)):
        now[0] += pause
        served = 0
        with pytest.raises(limits.Refused):
            while True:
                async with allowance.one_request():
                    served += 1
        assert served == wanted


@pytest.mark.parametrize("path", ["/v1/profile", "/mcp"])
def test_one_tokens_slow_calls_hold_up_no_other(service, client, monkeypatch, path):
    entered, released = threading.Semaphore(0), threading.Event()

    profile = Space.profile
    read = {"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": {"uri": "fieldmem://profile"}}

    def slow_for_ada(space):
        if space.name == "ada":
            entered.release()
            released.wait(60)
        return profile(space)

    def ask(asker):
        body = read if path == "/mcp" else {"space": asker.token.spaces[0]}
        return asker.raw(json.dumps(body), path).status_code

    monkeypatch.setattr(Space, "profile", slow_for_ada)
    with ThreadPoolExecutor(50) as threads:
        slow = [threads.submit(ask, client) for _ in range(50)]
        try:
            assert all(entered.acquire(timeout=30) for _ in range(limits.AT_ONCE))
            assert ask(service.client("bob")) == 200 and not entered.acquire(blocking=False)
        finally:
            released.set()
    assert {each.result() for each in slow} == {200}


def test_a_busy_store_says_when_to_retry_and_acknowledges_nothing(folder, monkeypatch):
    monkeypatch.setattr(guard, "BUSY_SECONDS", 0.05)
    with FieldMemory(folder, on_error="log") as memory, running(memory) as service:
        client = service.client("ada")
        turn = [{"role": "user", "content": "Hello"}]
        with closing(sqlite3.connect(folder / "fieldmem.sqlite3")) as other:
            other.execute("BEGIN IMMEDIATE")
            for route, body in (("memories", {"text": "Hello"}), ("commit", {"messages": turn})):
                response = client.post(route, space="ada", **body)
                assert failure(response) == (503, "busy") and response.headers["Retry-After"] == "1"
                assert str(folder) not in response.text
            assert client("recall", space="ada", query="Hello") == []


def test_readiness_follows_the_database(served, postgres, service, client):
    postgres.stop()
    try:
        for response in (service.http.get("/ready"), client.page(space="ada")):
            assert failure(response) == (503, "store_failed") and "127.0.0.1" not in response.text
        assert service.http.get("/health").is_success
    finally:
        postgres.start()
    assert service.http.get("/ready").is_success and client.page(space="ada").is_success


@pytest.mark.parametrize(
    ("kind", "wanted"), [(KeyError, (500, "error")), (ModelError, (503, "model_failed"))]
)
def test_the_cause_of_a_failure_goes_to_the_log_alone(client, monkeypatch, caplog, kind, wanted):
    def fail(*_, **__):
        raise kind("Bob's diary")

    monkeypatch.setattr(Space, "recall", fail)
    response = client.post("recall", space="ada", query="Hello")
    assert failure(response) == wanted and "diary" not in response.text and "diary" in caplog.text
    search = {"name": "search_memory", "arguments": {"query": "Hello"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}
    reply = client.http.post("/mcp", json=call, headers=client.headers)
    assert "rror" in reply.text and "diary" not in reply.text
