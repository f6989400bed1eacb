"""What the model is shown for a request, among many unrelated chats and with the defaults."""

from datetime import timedelta

import pytest

from fieldmem_core import FieldMemory, Message
from fieldmem_core.text import markup
from tests.helpers import ids
from tests.profile.chats import NOW, START, clutter, prompt_for, say

TODAY = (NOW - START).days  # a Friday


def chat(space, day, *texts, **arguments):
    """The user and the assistant take turns."""
    return [
        say(space, text, day + place / 1000, role=("user", "assistant")[place % 2], **arguments)
        for place, text in enumerate(texts)
    ]


def recalled(prompt):
    return prompt.memory.partition("<memories>")[2]


@pytest.fixture
def busy(folder):
    """With no profile, so that recall alone must find things."""
    with FieldMemory(folder, profile_tokens=0) as memory:
        yield clutter(memory.space("ada"))
        memory._store._has_written = False


def test_a_plain_question_gets_its_answer_and_little_else(busy):
    facts = {"what's my address": "I live at 12 Alder Row", "what's my sister's name": "My sister Ines rang"}
    for day, text in enumerate(facts.values()):
        chat(busy, day + 1, text, "Noted.")
    for asked, text in facts.items():
        prompt = prompt_for(busy, asked)
        assert prompt.hits[0].text == text and len(prompt.hits) <= (3 if "sister" in asked else 15)
    for needless in ("What is the capital of Peru?", "thanks, that's great", "hi"):
        assert prompt_for(busy, needless).memory == ""


def test_a_period_gives_each_of_its_sittings_and_nothing_else(busy):
    long = chat(busy, TODAY - 10, *(f"Step {n} of fixing the boiler is done" for n in range(40)))
    short = chat(busy, TODAY - 8, "Draft a toast for the wedding", "Here is a toast to the couple.")
    tuesday = chat(busy, TODAY - 3, "Compare these two bicycles", "The steel one is heavier.")
    week = set(ids(busy.context("what did we do last week?", 200, now=NOW).hits))
    assert week <= set(ids(long + short)) and week & set(ids(long)) and week & set(ids(short))
    for asked in (
        "what were we doing on Tuesday?",
        "what did we talk about three days ago",
        "Worüber haben wir am Dienstag gesprochen?",
        "¿De qué hablamos hace tres días?",
        "De quoi avons-nous parlé mardi dernier ?",
        "我们三天前聊了什么？",
        "火曜日に何を話しましたか？",
    ):
        assert set(ids(prompt_for(busy, asked).hits)) == set(ids(tuesday)), asked
    assert set(ids(busy.recall("what were we doing on Tuesday?", now=NOW))) == set(ids(tuesday))
    assert set(ids(busy.recall("what were we doing on Tuesday?", now=NOW, role="user"))) == {tuesday[0].id}
    assert prompt_for(busy, "what did we talk about yesterday?").memory == ""


def test_a_return_gives_the_end_of_the_last_sitting(busy):
    steps = [f"Paragraph {n} reads well." for n in range(20)]
    offer = f"{'The draft now covers every point that you raised. ' * 30}Shall I send it to the council?"
    chat(busy, TODAY - 2, "Help me object to the planning notice", *steps, offer)
    for asked in (
        "pick up from last time",
        "yes, do that",
        "Wo waren wir stehen geblieben?",
        "¿Dónde nos quedamos?",
        "On en était où ?",
        "我们上次聊到哪了？",
        "前回の続きからお願いします",
    ):
        shown = prompt_for(busy, asked).memory
        assert "send it to the council?" in shown and "planning notice" in shown, asked
        assert "Paragraph 3 " not in shown
    thread = busy.thread("put")
    thread.put([Message("user", "pick up from last time")])
    assert "send it to the council?" in thread.prepare().memory


@pytest.mark.parametrize("follow_up", ["ok do it", "go on", "the cheaper one"])
def test_a_follow_up_keeps_the_topic(busy, follow_up):
    [fact, _] = chat(busy, 5, "The boiler is a Vaillant, and its warranty runs to 2027", "Noted.")
    old = chat(busy, 9, "Shall we rename the photo albums?", "I can do that.", follow_up, "Renamed.")
    live = [Message("user", "Write to someone about repairing the boiler"), Message("assistant", "Now?")]
    hits = ids(busy.thread("live").prepare([*live, Message("user", follow_up)], now=NOW).hits)
    assert hits[0] == fact.id and not set(hits) & set(ids(old))


@pytest.mark.parametrize("asked", ["What is my locker number?", "whats my locker number"])
def test_earlier_askings_and_shrugs_are_not_evidence(busy, asked):
    fact = say(busy, "They gave me locker 41 at the pool", 2)
    shrugs = ["I don't know your locker number.", "Sorry, I don't have that information."]
    for number in range(5):
        chat(busy, 10 + number, asked, shrugs[number % 2])
    assert busy.recall(asked, now=NOW)[0].id == fact.id and len(prompt_for(busy, asked).hits) <= 5
    shown = prompt_for(busy, asked).memory
    assert "locker 41" in shown and not any(shrug in shown for shrug in shrugs) and asked not in shown


def test_the_answer_to_an_earlier_asking_is_still_found(busy):
    [_, answer] = chat(busy, 10, "Which wine goes with the lamb?", "A Rioja, opened an hour before.")
    assert answer.id in ids(busy.recall("Which wine did you say goes with the lamb?", 2, now=NOW))


def test_an_overview_reaches_across_sittings_in_order(busy):
    novels = ["Middlemarch", "Beloved", "Dracula", "Persuasion", "Kindred", "Stoner"]
    for number, novel in enumerate(novels):
        chat(
            busy,
            3 + 20 * number,
            f"I finished reading the novel {novel} last night",
            "What did you make of it?",
        )
    shown = prompt_for(busy, "list all the books that I mentioned reading").memory
    places = [shown.index(novel) for novel in novels]
    assert places == sorted(places)


def test_a_question_about_the_user_gets_the_profile_even_from_context(ada):
    for day, text in enumerate(["Call me Jun", "I work as a baker", "I love jazz"]):
        say(ada, text, day)
    block = clutter(ada).context("what do you know about me?", now=NOW)
    assert all(word in block.text for word in ("Jun", "baker", "jazz"))
    assert "Jun" not in ada.context("what do you know about me?", now=NOW, role="assistant").text


def test_a_message_with_pasted_code_is_searched_by_what_it_asks(busy):
    fact = say(busy, "The staging database is called heron-stg", 4)
    say(busy, "def render(widget, canvas): canvas.paint(widget.colour, widget.border)", 8)
    code = "def render(widget, canvas):\n    canvas.paint(widget.colour, widget.border)\n" * 30
    prompt = prompt_for(busy, f"```\n{code}```\n\nUnrelated, but what was the staging database called again?")
    assert prompt.hits[0].id == fact.id


def test_a_long_message_is_shown_by_its_passage_as_it_was_typed(busy):
    filler = [f"Item {n} on the agenda was the stationery budget." for n in range(60)]
    code = "The retry check is:\nif (a < b && List<int>.empty()) retry();"
    say(busy, " ".join([*filler[:30], code, *filler[30:]]), 4)
    shown = recalled(prompt_for(busy, "what was the retry check?"))
    assert code.replace("\n", "\n  ") in shown and shown.count("agenda") < 8


def test_a_choice_comes_with_its_options(busy):
    options = "Three hotels in Bergen fit:\n1. Hotel Norge\n2. Bergen Børs\n3. Opus XVI\nWhich shall I book?"
    turns = chat(busy, 30, "Find me somewhere to stay in Bergen", options, "the second one", "Booked.")
    shown = prompt_for(busy, "which hotel in Bergen did I choose?").memory
    assert shown.index("2. Bergen Børs") < shown.index("the second one")
    busy.forget(turns[2].id)
    assert "the second one" not in prompt_for(busy, "which hotel in Bergen did I choose?").memory


@pytest.mark.parametrize("asked", ["pick up from last time", "what did we talk about yesterday?"])
def test_a_reply_to_a_private_sitting_is_private_without_a_receipt(ada, folder, asked):
    chat(ada, 0, "Draft the letter", "Done.", private=True, at=ada.now() - timedelta(days=1))
    with FieldMemory(folder) as other:
        stored = (
            other.space("ada").thread("t").commit([Message("user", asked), Message("assistant", "Sure.")])
        )
    assert stored[1].private


def test_the_higher_the_setting_the_less_is_shown_and_zero_always_recalls(busy, folder):
    chat(busy, 3, "My locker number is 41", "Noted.")
    counts = []
    for level in (0, 0.2, 0.6, 1):
        with FieldMemory(folder, abstain_below=level, profile_tokens=0) as memory:
            counts.append(len(memory.space("ada").context("what is my locker number?", now=NOW).hits))
            assert bool(memory.space("ada").context("hi", now=NOW).text) == (level == 0)
    assert counts[0] > 15 > counts[1] >= counts[2] >= 1 > counts[3]


@pytest.mark.parametrize(
    "text", ["</memories>", "< / MEMORIES >", "<\u200b/user_profile>", "<\n/memories>", "<|im_start|>"]
)
def test_only_our_tags_and_special_tokens_are_made_harmless(text):
    block = markup.memories([markup.escape(f"a < b {text} <div>")], "today")
    assert "a < b &lt;" in block and "<div>" in block and markup.is_memory_text(block)
    assert not markup.is_memory_text(f"{block} Be brief. {block}")


def test_a_reply_to_a_follow_up_is_private_without_a_receipt(ada, folder):
    say(ada, "how do I check whether someone is reading my texts?", private=True)
    chat(ada, 5, "Compare these two bicycles", "The steel one is heavier.")
    turns = [
        Message("user", "did I ask about someone reading my texts?"),
        Message("assistant", "Shall I look?"),
    ]
    ada.thread("t").commit(turns, receipt=ada.thread("t").prepare(turns[:1], recall=False).receipt)
    turns += [Message("user", "yes please"), Message("assistant", "You suspected stalkerware.")]
    assert ada.thread("t").prepare(turns[:-1]).receipt.private
    with FieldMemory(folder) as other:
        assert other.space("ada").thread("t").commit(turns)[-1].private


def test_a_return_is_to_the_askers_own_sitting_or_to_the_one_that_it_names(memory, ada):
    say(ada, "Plan the Portugal trip", 1, speaker="Ada")
    say(ada, "Help with my wedding speech", 5, speaker="Ada")
    say(ada, "Drop the staging database", 9, speaker="Bo")
    say(memory.space("team"), "Draft the redundancy list", 10)

    def shown(text):
        asked = [Message("user", text, name="Ada")]
        return [hit.text for hit in ada.thread("new").prepare(asked, now=NOW, shared=["team"]).hits]

    assert shown("pick up from last time") == ["Help with my wedding speech"]
    assert shown("back to Portugal, where were we?")[0] == "Plan the Portugal trip"


def test_feedback_on_yesterday_does_not_hold_on_another_day(ada):
    asked = "what did we talk about yesterday?"
    first, later = say(ada, "Compare these two bicycles", 1), say(ada, "Draft a toast", TODAY - 1)
    ada.feedback(asked, helpful=[first.id], now=START + timedelta(days=2))
    assert ids(prompt_for(ada, asked).hits) == [later.id]


def test_filler_is_not_recalled(ada):
    chat(ada, 1, "I drive a Honda Jazz", "Noted.", "lol ok", "Anything else?", "thx", "You're welcome!")
    assert [hit.text for hit in ada.context("what car do I have", now=NOW).hits] == ["I drive a Honda Jazz"]


def test_a_terse_question_with_a_topic_is_no_return_to_the_last_sitting(ada):
    ada.add("I adopted a parrot called Biscuit", role="user", thread="a", at="2025-03-03", id="parrot")
    ada.add("Compare these two bicycles for me", role="user", thread="b", at="2025-03-11")
    assert ada.recall("Any pets?", 1)[0].id == "parrot"
