"""The inspector: its server, and its page in a real browser."""

import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from fieldmem_core import Case, FieldMemError, MissingExtraError
from fieldmem_core.server.inspector import serve
from fieldmem_core.server.inspector.server import Inspector
from tests.helpers import ROOT, fill

QUESTION = "What is Mara's parrot called?"
MARKUP = '<img src="/loaded" onerror="document.title=1"><script>document.title=1</script><b>bold</b> &amp;'
QUIET = ["background-networking", "component-update", "sync", "quic"]


@contextmanager
def running(memory, space=None):
    inspector = Inspector(memory, 0, space)
    thread = threading.Thread(target=inspector.run)
    thread.start()
    try:
        yield inspector.url
    finally:
        inspector.stop()
        thread.join()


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
    with running(memory) as address:
        yield address


@pytest.fixture
def client(url):
    with client_of(url) as opened:
        yield opened


READS = ("spaces", "space", "map", "timeline", "skills", "ledger", "memory", "links")


def test_data_needs_the_token_the_host_and_the_origin(client, ada):
    fill(ada)
    forget = {"space": "ada", "id": "tax", "action": "forget"}
    for headers, status in [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "elsewhere.invalid"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        for path in READS:
            assert client.get(f"/api/{path}?space=ada&id=tax", headers=headers).status_code == status
        assert client.post("/api/change", json=forget, headers=headers).status_code == status
    assert ada.get("tax") and client.base_url.host == "127.0.0.1"
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]
    assert {client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json", "/api.py")} == {404}


def test_bad_requests_are_explained(client, ada):
    fill(ada)
    for path in (
        "map?space=ada&now=never",
        "map?space=ada&ranking=best",
        "timeline?space=ada&offset=-1",
        "map",
    ):
        answer = client.get(f"/api/{path}")
        assert answer.status_code == 400 and answer.json()["error"]
    assert client.get("/api/memory?space=ada&id=nothing").status_code == 404
    assert (
        client.post("/api/change", json={"space": "ada", "id": "tax", "action": "erase"}).status_code == 400
    )


def test_looking_stores_nothing(client, mara, folder):
    with closing(sqlite3.connect(folder / "fieldmem.sqlite3")) as db:
        before = list(db.iterdump())
        for path in READS:
            values = {"id": "a4", "query": QUESTION, "now": "2025-03-20"}
            assert client.get(f"/api/{path}", params={"space": "mara", **values}).status_code == 200
            assert client.get(f"/api/{path}", params={"space": "nobody", **values}).status_code in (200, 404)
        assert list(db.iterdump()) == before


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
                assert client.get("/api/spaces").json()["first"] == "ada"
                fill(ada)
                assert len(client.get("/api/timeline?space=ada").json()["items"]) == 5
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
        finally:
            process.kill()


@pytest.fixture
def page(url):
    """Not shared between tests: Playwright's event loop would be in the way of asynchronous ones."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("Chromium is not installed, so the inspector's page goes untested")
    flags = [*(f"--disable-{name}" for name in QUIET), "--no-first-run"]
    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=flags)) as browser,
    ):
        opened, requests, faults = browser.new_page(viewport={"width": 1400, "height": 900}), [], []
        opened.on("request", lambda request: requests.append(request.url))
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        yield opened
        assert not faults
        assert all(each.startswith(url.split("#")[0]) and "/loaded" not in each for each in requests)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_search_rankings_and_time(page, url, mara):
    page.goto(url)
    ask(page, QUESTION)
    hits = page.locator(".hit .text")
    expect(hits).to_have_text([hit.text for hit in mara.recall(QUESTION)])
    expect(page.locator(".hit", has_text="Biscuit. The volunteers")).to_contain_text("lit by a3")
    click(page, "Vector")
    expect(hits).to_have_text([hit.text for hit in mara.recall(QUESTION, ranking="vector")])
    expect(page.locator("#list")).to_contain_text("in field")
    picture = page.locator("#map").evaluate("map => map.toDataURL()")
    page.get_by_label("Time", exact=True).fill("0")
    expect(hits).to_have_text([mara.get("a1").text])
    expect(page.locator("#count")).to_have_text("1 memory")
    assert page.locator("#map").evaluate("map => map.toDataURL()") != picture
    click(page, "Now")
    expect(page.locator("#count")).to_have_text(f"{mara.count()} memories")
    assert "token" not in page.url


def test_each_correction(page, url, mara):
    page.goto(url)
    ask(page, QUESTION)
    hit, detail = page.locator(".hit", has_text="The volunteers"), page.locator("#detail")
    hit.click()
    expect(detail).to_contain_text("Does he talk?")
    click(page, "Correct")
    page.get_by_label("Text").fill("Waffle. The volunteers picked it.")
    click(page, "Save")
    expect(detail.locator(".whole")).to_have_text("Waffle. The volunteers picked it.")
    expect(detail).to_contain_text("Biscuit. The volunteers")
    for do, undo, flag in (("Pin", "Unpin", "pinned"), ("Archive", "Restore", "archived")):
        for name, holds in ((do, True), (undo, False)):
            click(page, name)
            expect(detail.locator(".tag", has_text=flag)).to_have_count(int(holds))
            assert getattr(mara.get("a4"), flag) == holds
    expect(hit).to_have_count(1)
    click(page, "Harmful")
    expect(hit).to_have_count(0)
    click(page, "Undo")
    expect(hit).to_have_count(1)
    click(page, "Helpful")
    expect(page.locator("#toast")).to_contain_text("will be recalled")
    helped, harmed = mara.repairs()
    assert (helped.expanded, harmed.pruned, harmed.undone) == (["a4"], ["a4"], True)
    click(page, "Forget…")
    click(page, "Keep it")
    assert mara.get("a4")
    click(page, "Forget…")
    click(page, "Forget for good")
    expect(detail).to_be_hidden()
    expect(hit).to_have_count(0)
    assert mara.get("a4") is None


def test_markup_is_shown_as_text_in_every_list(page, url, memory):
    memory.space("<a>").add_many({"text": f"Note {n}"} for n in range(45))
    space = memory.space(MARKUP)
    for thing in ("bagel", "potato"):
        space.add_episode(f"heat a {thing}", [f"take {thing}", f"read {MARKUP}", f"heat {thing}"], True)
    space.consolidate()
    space.propose(MARKUP, [Case(input=f"Case {n}") for n in range(8)], run=lambda case, memories: False)
    space.add(MARKUP, id=MARKUP, speaker=MARKUP, thread=MARKUP, metadata={MARKUP: MARKUP})
    page.goto(url)
    cards, injected = page.locator("#list .card"), page.locator("main img, main script, main b, dialog b")
    expect(cards).to_have_count(40)
    click(page, "Show more")
    expect(cards).to_have_count(45)
    page.get_by_label("Space").select_option(MARKUP)
    for tab, mark in (("Skills", "2 episodes"), ("Ledger", "lesson"), ("Timeline", "potato")):
        click(page, tab)
        expect(page.locator("#list")).to_contain_text(mark)
        expect(page.locator("#list")).to_contain_text("<b>bold</b>")
        expect(injected).to_have_count(0)
    ask(page, MARKUP)
    page.locator(".hit", has_not_text="heat").click()
    expect(page.locator(".whole")).to_have_text(MARKUP)
    click(page, "Forget…")
    expect(page.locator("#doomed")).to_have_text(MARKUP)
    expect(injected).to_have_count(0)
    assert page.title() == "fieldmem inspector"


def test_an_empty_store_and_errors(page, url, memory):
    page.goto(url.split("#")[0])
    expect(page.locator("#notice")).to_contain_text("Open the whole address")
    page.goto(url)
    expect(page.locator("#notice")).to_contain_text("Nothing is remembered")
    memory.close()
    ask(page, "anything")
    expect(page.locator("#notice")).to_contain_text("That did not work")
