"""The inspector's page, in Chromium against the real server.

The tests share a browser, a store and a server. Each that writes has a space of its own.
"""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, Locator, Page, expect

from benchmarks.browser import chromium, chromium_program, serving
from fieldmem_core import Case, FieldMemory, Message, Space
from fieldmem_core.cli import sample
from fieldmem_core.inspection import glimpse
from tests.helpers import ROOT, fill

QUESTION = "What is Mara's parrot called?"
MARKUP = '<img src="/loaded" onerror="document.title=1"><script>document.title=1</script><b>bold</b> &amp;'
WIDE = {"width": 1300, "height": 800}


class User:
    """Someone at the page."""

    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        self.url = url
        self.panel = page.locator("#memory")
        self.list = page.locator("#list")
        self.hits = page.locator("#shown .hit")
        self.dialog = page.get_by_role("dialog")

    def visit(self, space: Space, **view: str) -> None:
        """After the first time this changes only the address's fragment, and spares loading the page."""
        is_open = self.page.url.startswith(self.url.split("#")[0])
        start = self.url.split("#")[0] + "#" if is_open else f"{self.url}&"
        self.page.goto(start + urlencode({"space": space.name, **view}))
        expect(self.page.locator("#space bdi")).to_have_text(space.name)

    def click(self, name: str, within: Locator | None = None) -> None:
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def ask(self, question: str) -> None:
        self.page.get_by_label("Question").fill(question)
        self.page.keyboard.press("Enter")

    def statement(self, words: str) -> Locator:
        return self.page.locator(".statement", has=self.page.locator(".said", has_text=words))

    def comes_back(self) -> None:
        """To the window, which makes the page look for changes without waiting for its timer."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def finds_it_accessible(self) -> None:
        report = Axe().run(self.page)
        assert not report.violations_count, report.generate_report()


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    """Only for this module: Playwright's event loop would be in the way of asynchronous tests."""
    if chromium_program() is None:
        pytest.skip("Chromium is not installed, so the inspector's page goes untested")
    expect.set_options(timeout=30_000)
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def store(tmp_path_factory: pytest.TempPathFactory) -> Iterator[FieldMemory]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("FIELDMEM_")}
    with patch.dict(os.environ, clean, clear=True):
        opened = FieldMemory(tmp_path_factory.mktemp("inspected"))
    with opened:
        yield opened
        opened._store._has_written = False  # or closing would fill a Chroma that no test looks at


@pytest.fixture(scope="module")
def shared_user(browser: Browser, store: FieldMemory) -> Iterator[User]:
    with serving(store) as url, browser.new_page(viewport=WIDE) as page:
        yield User(page, url)


@pytest.fixture
def user(shared_user: User) -> Iterator[User]:
    """The page may not fail, break its security policy, or load anything from elsewhere."""
    page = shared_user.page
    faults: list[object] = []
    origin = shared_user.url.split("#")[0]
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Content Security" in line.text and faults.append(line.text),
        "request": lambda sent: (
            ("/loaded" in sent.url or not sent.url.startswith(origin)) and faults.append(sent)
        ),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.set_viewport_size(WIDE)
    yield shared_user
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert not faults


@pytest.fixture
def space(store: FieldMemory, request: pytest.FixtureRequest) -> Space:
    return store.space(request.node.name[5:30])


@pytest.fixture(scope="module")
def mara(store: FieldMemory) -> Space:
    """No test changes it."""
    space = store.space("mara")
    space.import_file(ROOT / "fieldmem_core" / "cli" / "demo.jsonl")
    space.statements()
    return space


def with_skill(space: Space, fact: str = "the oven") -> str:
    for thing in ("bagel", "potato"):
        steps = [f"take {thing}", f"use {fact}", f"heat {thing}"]
        space.add_episode(f"heat a {thing}", steps, True, id=thing, facts=[])
    return space.consolidate().skills[0].id


@pytest.mark.both_back_ends
def test_a_tour_of_the_demo(browser: Browser, memory: FieldMemory, back_end: str) -> None:
    """Each view and each kind of change, once, on each database."""
    sample.fill(memory)
    ada = memory.space(sample.SPACE)
    with serving(memory) as url, browser.new_page(viewport=WIDE) as page:
        user = User(page, url)
        check = user.finds_it_accessible if back_end == "embedded" else lambda: None
        page.goto(url)
        expect(user.statement("moved to Linz").locator(".replaced")).to_contain_text("I live in Graz")
        expect(user.statement("Okafor").locator(".replaced .text")).to_have_text("My dentist is Dr Patel.")

        user.click("Learned")
        expect(page.locator("#lessons")).to_contain_text('branch="harbour" worked')
        expect(page.locator("#lessons .related")).to_contain_text("Book a table on Friday.")
        expect(page.locator("#skills .related li")).to_have_count(3)
        user.click("Your dentist is Dr Patel.", page.locator("#corrections"))
        expect(page.locator("#was-shown .prompt")).to_contain_text("My dentist is Dr Patel.")
        check()
        for section in ("#corrections", "#lessons", "#skills"):
            user.click("Undo", page.locator(section))
            expect(page.locator(section)).to_contain_text(re.compile("undone|archived"))
        assert ada.repairs()[0].undone and not ada.skills()
        assert 'harbour" worked' not in ada.context("Book a table on Tuesday.").text

        user.click("Knows")
        user.click("Correct", user.statement("I play the cello"))
        check()
        page.get_by_label("Text").fill("I play the viola.")
        user.click("Save")
        expect(user.statement("I play the viola.")).to_be_visible()
        assert "I play the viola." in ada.profile().text

        user.ask("Where does my brother live?")
        user.hits.filter(has_text="Jonas").click()
        user.click("Helpful")
        expect(page.locator("#marks")).to_contain_text("Jonas")
        check()
        user.click("Forget…")
        user.click("Forget for good")
        expect(user.panel).to_be_hidden()
        user.click("Timeline")
        expect(user.list).to_contain_text("order me a pad thai")
        assert "Jonas" not in ada.profile().text
        expect(page.locator("#count")).to_have_text(f"{ada.count(deep=True)} memories")


def test_one_click_pins_dismisses_or_brings_back_a_statement(user: User, space: Space) -> None:
    space.add("I live in Graz", role="user", at="2025-02-01")
    space.add("I don't live in Graz any more, I moved to Linz", role="user", at="2025-06-01")
    space.add("What a week. I have a severe peanut allergy.", role="user", at="2025-07-01")
    user.visit(space)
    allergy = user.statement("peanut")
    allergy.get_by_role("button", name="Source").click()
    expect(user.panel).to_contain_text("What a week.")
    allergy.get_by_role("button", name="Pin", exact=True).dblclick()
    expect(allergy).to_contain_text("pinned")
    user.click("Dismiss", allergy)
    expect(allergy).to_contain_text("dismissed")
    assert "peanut" not in space.profile().text
    expect(allergy.get_by_role("button", name="Bring back")).to_be_focused()
    user.page.keyboard.press("Enter")
    expect(allergy).not_to_contain_text("dismissed")
    user.click("Still holds")
    expect(user.list).not_to_contain_text("replaced")
    assert len(space.profile().statements) == 3


def test_asking_shows_the_prompt_and_what_another_ranking_loses(user: User, mara: Space) -> None:
    user.visit(mara)
    user.ask(QUESTION)
    prompt = mara.thread("new").prepare([Message("user", QUESTION)])
    expect(user.list.locator(".prompt")).to_have_text(prompt.memory)
    expect(user.list).to_contain_text(re.compile(r"\d+ of [\d,]+ tokens"))
    expect(user.hits.filter(has_text="The volunteers").locator(".via")).to_have_text(mara.get("a3").text)
    expect(user.list).not_to_contain_text("lit by a3")
    user.click("Vector")
    expect(user.page.locator("#losses")).to_contain_text(re.compile("Field's best hit (is lost|falls)"))
    user.hits.first.click()
    expect(user.panel).to_contain_text("Vector ignores marks")
    user.click("Field")
    user.ask("What is the boiling point of tungsten?")
    expect(user.list).to_contain_text("The agent would be shown nothing")
    expect(user.page.locator(".hit, .key.lit")).to_have_count(0)


def test_the_address_holds_the_view_and_spaces_are_searched(
    user: User, store: FieldMemory, mara: Space
) -> None:
    names = [f"tenant/{n}/a-name-that-is-far-too-long-for-a-narrow-box" for n in range(60)]
    for name in names:
        store.space(name).set_block("persona", "Be brief.")
    user.visit(mara)
    user.page.locator("#space").click()
    expect(user.dialog.locator("li")).to_have_count(40)
    user.finds_it_accessible()
    user.page.keyboard.type("T/57")
    expect(user.dialog.locator("li")).to_have_text([names[57]])
    user.dialog.locator("li button").click()
    expect(user.list).to_contain_text("Be brief.")
    user.ask("anything")
    user.click("Hybrid")
    user.page.reload()
    expect(user.page.locator("#space bdi")).to_have_text(names[57])
    expect(user.page.get_by_label("Question")).to_have_value("anything")
    expect(user.page.get_by_role("button", name="Hybrid")).to_have_attribute("aria-pressed", "true")
    assert "token" not in user.page.url
    user.page.go_back()
    user.page.go_back()
    expect(user.page.locator("#space bdi")).to_have_text("mara")


def test_marks_in_force_are_listed_each_with_its_undo(user: User, space: Space) -> None:
    fill(space).archive("soup")
    view = {"tab": "prompt", "question": "What is my parrot called?"}
    marks = user.page.locator("#marks .change")
    user.visit(space, memory="parrot", **view)
    user.panel.get_by_role("button", name="Harmful").dblclick()
    expect(user.page.locator("#left-out")).to_contain_text("marked harmful")
    user.visit(space, memory="bike", **view)
    expect(user.panel).to_contain_text("bicycle")
    user.click("Helpful")
    expect(marks).to_have_count(2)
    user.click("Undo", marks.filter(has_text="Biscuit"))
    expect(marks).to_have_count(1)
    assert [(each.expanded, each.undone) for each in space.repairs()] == [(["bike"], False), ([], True)]
    user.visit(space, memory="soup", **view)
    expect(user.panel).to_contain_text("Restore it first")
    expect(user.panel.get_by_role("button", name="Helpful")).to_have_count(0)


def test_a_long_memory_shows_its_match_and_each_text_has_its_direction(user: User, space: Space) -> None:
    space.add("We talked about the weather again. " * 40 + "The boiler code is 4711. " + "Then tea. " * 40)
    texts = {"iPhone שלי נשבר אתמול": "rtl", "Sara ذهبت إلى السوق": "rtl", "שלום is how she greets us": "ltr"}
    space.add_many({"text": text} for text in texts)
    user.visit(space, tab="timeline")
    for text, direction in texts.items():
        expect(user.list.get_by_text(text)).to_have_css("direction", direction)
    user.ask("What is the boiler code?")
    expect(user.hits.first.locator("mark")).to_have_text(["boiler", "code"])


def test_the_track_follows_what_was_said_and_clicks_count_while_it_plays(user: User, mara: Space) -> None:
    page = user.page
    user.visit(mara, tab="timeline")
    slider = page.get_by_label("Time", exact=True)
    for step, count in (("0", "1 memory"), ("18", "19 memories")):
        slider.fill(step)
        expect(page.locator("#count")).to_have_text(count)
    assert int(slider.get_attribute("max")) < 50
    expect(user.list.locator(".card")).to_have_count(19)
    top = user.list.locator(".card").first.bounding_box()  # each step puts another memory here
    user.click("Play")
    page.mouse.move(top["x"] + 20, top["y"] + 15)
    page.mouse.down()
    pressed = page.locator(".card:active .text").inner_text()
    with page.expect_response(re.compile("/api/timeline|/api/overview")):
        pass  # an answer comes while the button is down
    page.mouse.up()
    expect(user.panel.locator(".said")).to_have_text(pressed)
    user.click("Now")
    expect(page.locator("#count")).to_have_text("38 memories")


def test_forgetting_and_archiving_list_what_goes_too(user: User, space: Space) -> None:
    skill = with_skill(space)
    fact = "The alarm code of the boathouse is 4711"
    space.add(fact, id="code")
    space.set_block("notes", f"Likes tea.\n{fact}")
    effects = user.page.locator("#effects")
    user.visit(space, memory="code")
    user.click("Forget…", user.panel)
    expect(effects).to_contain_text("core block: notes")
    user.finds_it_accessible()
    user.page.keyboard.press("Escape")
    expect(user.dialog).to_have_count(0)
    expect(user.panel.get_by_role("button", name="Forget…")).to_be_focused()

    user.visit(space, memory="bagel")
    expect(user.panel).to_contain_text("Episode")
    user.click("Forget…", user.panel)
    expect(effects.locator(".tag")).to_contain_text(["skill"])
    user.click("Keep it")
    user.click("Archive")
    expect(effects.locator(".tag")).to_have_text(["skill"])
    assert space.get("code") and not space.get(skill).archived
    user.click("Archive them all")
    expect(user.panel.get_by_role("button", name="Restore")).to_be_visible()
    assert space.get(skill).archived


def test_a_skill_and_an_expired_memory_offer_only_what_works(user: User, space: Space) -> None:
    skill = with_skill(space)
    space.add("The gate code is 4711", id="gate", at="2020-01-01", ttl=60)
    choices = user.panel.locator(".actions button")
    user.visit(space, memory=skill)
    expect(choices).to_have_text(["Pin", "Archive", "Forget…"])
    expect(user.page.locator("#links li")).to_have_count(2)
    user.visit(space, memory="gate")
    expect(choices).to_have_text(["Correct", "Pin to bring back", "Forget…"])
    expect(user.panel.locator(".tag")).to_have_text(["expired"])
    user.click("Pin to bring back")
    expect(user.panel.locator(".tag")).to_have_text(["pinned"])


def test_a_verdict_opens_to_each_case(user: User, space: Space) -> None:
    lesson = "Check the date first. " * 40 + "And that is the end."
    for number in range(8):
        space.add_case(Case(input=f"Case {number}"))
    verdict = space.propose(lesson, run=lambda case, memories: lesson in memories)
    user.visit(space, tab="learned")
    ledger = user.page.locator("#ledger")
    expect(ledger).to_contain_text("And that is the end.")
    ledger.locator("summary").click()
    expect(ledger.locator("tbody tr")).to_have_text([re.compile(r"Case \d0.001.00")] * len(verdict.trials))
    expect(user.page.locator("#lessons")).to_contain_text("How it was tested")


def test_the_timeline_keeps_its_place_and_repeats_nothing(user: User, space: Space) -> None:
    start = datetime(2025, 1, 1, 12, tzinfo=UTC)
    space.add_many({"text": f"Note {n}", "id": str(n), "at": start + timedelta(days=n)} for n in range(100))
    cards = user.list.locator(".card .text")
    user.visit(space, tab="timeline")
    expect(cards).to_have_count(40)
    space.add_many({"text": f"Later {n}"} for n in range(3))
    user.click("Show more")
    expect(cards).to_have_text([f"Note {n}" for n in range(99, 19, -1)])
    card = user.list.locator(".card", has_text="Note 25")
    card.click()
    place = card.bounding_box()["y"]
    user.click("Pin")
    expect(card).to_contain_text("pinned")
    assert card.bounding_box()["y"] == place
    user.click("Show 3 new memories")
    expect(cards.first).to_have_text("Later 2")
    user.page.get_by_label("Go to").fill("2025-01-03")
    expect(cards).to_have_text(["Note 2", "Note 1", "Note 0"])


def test_a_draft_outlasts_clicks_and_another_writer(user: User, store: FieldMemory, space: Space) -> None:
    fill(space)
    box = user.page.get_by_label("Text")
    user.visit(space, tab="timeline", memory="tax")
    user.click("Correct")
    box.fill("My tax return is due in May")
    user.list.get_by_text("Lentil soup").click()
    expect(user.page.locator("#drafts")).to_contain_text("due in May")
    user.click("Resume")
    expect(box).to_have_value("My tax return is due in May")

    with FieldMemory(store.folder) as other:
        other.space(space.name).update("tax", "My tax return is due in June")
        expect(user.panel.get_by_role("alert")).to_contain_text("due in June")  # by the page's own timer
        user.click("Save over it")
        expect(user.panel.locator(".said")).to_have_text("My tax return is due in May")
        expect(user.panel).to_contain_text("due in June")  # in its history
        other.space(space.name).forget("tax")
        other._store._has_written = False  # or closing would fill a Chroma that no test looks at
    user.comes_back()
    expect(user.panel).to_contain_text("no longer there")
    expect(user.list).not_to_contain_text("tax return")


@pytest.mark.parametrize("width", [320, 768, 1024])
def test_by_keyboard_in_a_narrow_window(user: User, mara: Space, width: int) -> None:
    page = user.page
    page.set_viewport_size({"width": width, "height": 640})
    user.visit(mara, tab="timeline")
    card = user.list.locator(".card").nth(20)
    card.focus()
    page.keyboard.press("Enter")
    correct = user.panel.get_by_role("button", name="Correct")
    expect(correct).to_be_in_viewport(ratio=1)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(correct).to_be_focused()
    for control in (page.get_by_label("Question"), page.locator("#space"), page.locator("[value=learned]")):
        control.click(trial=True)  # nothing covers it
    assert page.evaluate("document.documentElement.scrollWidth") == width
    correct.focus()
    page.keyboard.press("Escape")
    expect(card).to_be_focused()
    expect(card).to_be_in_viewport()
    page.keyboard.press("/")
    expect(page.get_by_label("Question")).to_be_focused()
    if width == 320:
        card.click()
        user.click("Map")  # the memory makes way
        user.finds_it_accessible()
    page.get_by_role("button", name="Play").click(trial=True)


def test_markup_is_shown_as_text_in_every_view(user: User, store: FieldMemory) -> None:
    space = store.space(MARKUP)
    with_skill(space, MARKUP)
    space.propose(MARKUP, [Case(input=f"Case {n}") for n in range(8)], run=lambda case, memories: False)
    space.add(MARKUP, id=MARKUP, speaker=MARKUP, thread=MARKUP, metadata={MARKUP: MARKUP})
    space.pin(MARKUP)
    injected = user.page.locator("body script, body b, main img, dialog img")
    for tab in ("knows", "prompt", "learned", "timeline"):
        user.visit(space, tab=tab, question=MARKUP, memory=MARKUP)
        expect(user.list).to_contain_text("<b>bold</b>")
        expect(injected).to_have_count(0)
    user.click("Forget…")
    expect(user.dialog.locator("blockquote")).to_have_text(MARKUP)
    expect(injected).to_have_count(0)
    assert user.page.title() == "fieldmem inspector"


def test_a_large_space_shows_a_first_look(
    user: User, store: FieldMemory, space: Space, monkeypatch: pytest.MonkeyPatch
) -> None:
    space.add("I have a severe peanut allergy", role="user")
    space.statements()
    monkeypatch.setattr(glimpse, "WORTH_IT_FROM", 1)
    monkeypatch.setattr(store._store.cache, "holds", lambda name: False)
    with space._handle.view():  # holds up whatever needs the index, as loading it does
        user.visit(space)
        expect(user.page.locator("#first-look")).to_be_visible()
        expect(user.statement("peanut")).to_be_visible()
        expect(user.page.locator("#time")).to_be_visible()
    expect(user.page.locator("#first-look")).to_have_count(0)
    expect(user.statement("peanut")).to_be_visible()


def test_an_empty_store_and_errors(browser: Browser, tmp_path: Path) -> None:
    memory = FieldMemory(tmp_path)
    with memory, serving(memory) as url, browser.new_page() as page:
        page.goto(url.split("#")[0])
        expect(page.locator("main")).to_contain_text("Open the whole address")
        page.goto(url)
        expect(page.locator("#notice")).to_contain_text("Nothing is remembered")
        expect(page.locator("#list")).to_contain_text("Nothing is known yet")
        memory.close()
        User(page, url).ask("anything")
        expect(page.locator("#list")).to_contain_text("That did not work")
