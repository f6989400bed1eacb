"""Who gets in, and to which spaces."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from benchmarks.browser import chromium, chromium_program
from fieldmem_core.store import schema
from tests.helpers import fill
from tests.service.running import failure, running

TURN = [{"role": "user", "content": "Which pet is mine?"}, {"role": "assistant", "content": "A parrot"}]
READS = {
    "recall": {"query": "pet"},
    "context": {"query": "pet"},
    "profile": {},
    "prepare": {"messages": TURN[:1]},
    "export": {},
}
WRITES = {
    "memories": {"text": "New"},
    "update": {"id": "tax", "text": "New"},
    "commit": {"messages": TURN},
    "feedback": {"question": "pet", "passed": True},
    "forget": {"id": "tax"},
    "erase": {},
}
ROUTES = READS | WRITES
FORBIDDEN = (403, "forbidden")
UNAUTHORIZED = (401, "unauthorized")


def test_these_tests_know_every_route(service):
    assert service.http.get("/openapi.json").json()["paths"].keys() == {
        "/health",
        "/ready",
        *(f"/v1/{route}" for route in ROUTES),
    }


@pytest.mark.both_back_ends
def test_no_way_in_without_a_living_token(service, memory, client):
    revoked = service.client("ada")
    expired = service.client("ada", expires=datetime.now(UTC) + timedelta(days=1))
    assert revoked("profile", space="ada") == expired("profile", space="ada")
    service.tokens.revoke(revoked.token.id)
    with memory._store.database.write() as db:
        db.execute(update(schema.tokens).where(schema.tokens.c.id == expired.token.id).values(expires=1))
    wrong = [
        "",
        "Bearer",
        client.secret,
        f"Basic {client.secret}",
        f"Bearer {client.secret[:-1]}",
        f"Bearer {client.token.id}",
        "Bearer ü".encode(),
    ]
    for headers in ({}, revoked.headers, expired.headers, *({"Authorization": each} for each in wrong)):
        for path in (*(f"/v1/{route}" for route in ROUTES), "/mcp", "/docs", "/health/"):
            response = service.http.post(path, content="{", headers=headers)
            assert failure(response) == UNAUTHORIZED and response.headers["WWW-Authenticate"] == "Bearer"
        assert failure(service.http.get("/v1/memories?space=ada", headers=headers)) == UNAUTHORIZED
    assert [service.http.get(path).json() for path in ("/health", "/ready")] == [{"ok": True}] * 2
    assert service.http.get(
        "/v1/memories?space=ada", headers={"authorization": f"bearer  {client.secret}"}
    ).is_success


def test_a_space_outside_the_scope_is_refused_alike_whether_or_not_it_exists(service, memory, client):
    bob = fill(memory.space("bob"))
    before = bob.records()
    bobs = service.client("bob")("prepare", space="bob", messages=TURN[:1])["receipt"]
    answers = {}
    for name in ("bob", "bib"):
        responses = [client.post(route, space=name, **body) for route, body in ROUTES.items()]
        responses.append(client.page(space=name))
        responses += [
            client.post(route, space="ada", shared=["ada", name], **ROUTES[route])
            for route in ("recall", "context", "prepare", "commit")
        ]
        responses += [
            client.post(route, space="ada", receipt=bobs.replace("bob", name), **ROUTES[route])
            for route in ("prepare", "commit", "feedback")
        ]
        assert {failure(response) for response in responses} == {FORBIDDEN}
        answers[name] = [response.text.replace(name, "") for response in responses]
    assert answers["bob"] == answers["bib"] and bob.records() == before and memory.spaces() == ["bob"]


def test_a_prefix_opens_only_what_starts_with_it(service):
    client = service.client("solo", prefixes=["acme/"])
    for name in ("acme/ada", "acme/a/b", "acme/", "solo"):
        assert client("memories", space=name, text="Hello")["space"] == name
    for name in ("acme-2/ada", "acme", "Acme/ada", " acme/ada", "x/acme/ada", "solo2", "solo/", ""):
        assert failure(client.post("recall", space=name, query="Hello")) == FORBIDDEN


def test_a_token_that_only_reads_changes_nothing(service, memory, ada, folder):
    fill(ada).thread().commit(TURN)
    ada.profile()  # or the background would store its statements meanwhile
    memory._store.worker.stop()
    clients = service.client("ada", read_only=True), service.client("bob", shared=["ada"])
    with closing(sqlite3.connect(folder / "fieldmem.sqlite3")) as db:
        before = list(db.iterdump())
        for client in clients:
            assert all(client.post(route, space="ada", **body).is_success for route, body in READS.items())
            assert {failure(client.post(route, space="ada", **body)) for route, body in WRITES.items()} == {
                FORBIDDEN
            }
        assert list(db.iterdump()) == before
    assert clients[1]("recall", space="bob", query="parrot", shared=["ada"])[0]["space"] == "ada"
    assert clients[1]("commit", space="bob", messages=TURN, shared=["ada"])


def test_an_earlier_prompts_shared_memories_are_not_made_again_for_a_narrower_token(service, memory, client):
    memory.space("hr").add("The parrot budget is Q4217 euros")
    turn = {"space": "ada", "messages": [{"role": "user", "content": "What is the parrot budget?"}]}
    wide = service.client("ada", shared=["hr"])
    prompt = wide("prepare", **turn, placement="turn", shared=["hr"])
    assert "Q4217" in prompt["memory"]
    assert "Q4217" not in json.dumps(client("prepare", **turn, placement="turn", receipt=prompt["receipt"]))
    wide("commit", space="ada", messages=[*turn["messages"], TURN[1]], receipt=prompt["receipt"])
    assert "Q4217" not in json.dumps(client("prepare", space="ada", messages=TURN[:1], placement="turn"))


def test_a_coupling_flows_but_a_dry_run_does_not_name_the_spaces_that_read(service, memory, client, ada):
    ada.add("The hide opens with QX41177", id="code")
    ada.add("The safe opens with ZZ90210", private=True)
    memory.couple("ada", "bob")
    hits = service.client("bob")("recall", space="bob", query="What opens?")
    assert [hit["id"] for hit in hits] == ["code"]
    memory.space("bob").set_block("notes", "Code: QX41177")
    assert "bob" in {each.space for each in ada.forget("code", dry_run=True)}
    assert "bob" not in json.dumps(client("forget", space="ada", id="code", dry_run=True))


def test_only_listed_origins_get_in(memory, ada):
    with running(memory, origins=["https://app.example"]) as service:
        client = service.client("ada")

        def add(origin):
            return service.http.post(
                "/v1/memories",
                json={"space": "ada", "text": origin},
                headers=client.headers | {"Origin": origin},
            )

        for origin in ("https://app.example.invalid", "http://app.example", "null", service.url):
            assert failure(add(origin)) == (403, "forbidden_origin")
        assert add("https://app.example").headers["Access-Control-Allow-Origin"] == "https://app.example"
        assert client.page(space="ada").headers["Cache-Control"] == "no-store"
    assert ada.count() == 1


@pytest.mark.skipif(chromium_program() is None, reason="Chromium is not installed")
def test_a_real_browser_gets_in_only_from_a_listed_origin(memory, service, client, ada):
    """The first service only gives the page an origin."""
    script = """([url, headers]) => fetch(url + "/v1/memories", {
        method: "POST",
        headers: { ...headers, "Content-Type": "application/json", "Idempotency-Key": url },
        body: JSON.stringify({ space: "ada", text: "From a page" }),
    }).then((response) => response.status, () => "refused")"""
    with running(memory, origins=[service.url]) as listing, running(memory) as closed, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{service.url}/health")
        tries = [
            (listing, client.headers),
            (listing, {}),
            (closed, client.headers),
            (service, client.headers),
        ]
        assert [page.evaluate(script, [to.url, headers]) for to, headers in tries] == [
            200,
            401,
            "refused",
            403,
        ]
    assert ada.count() == 1
