"""What the inspector's views say, where a browser is not needed to tell."""

from datetime import date

import pytest

from fieldmem_core import FieldMemory, InputError, Message, Space
from fieldmem_core.api.inspecting import Inspection
from fieldmem_core.inspection import glimpse, passage
from fieldmem_core.inspection import map as mapping
from fieldmem_core.inspection.reply import Shown
from tests.helpers import fill


def reasons(space: Space, question: str) -> dict[str, str | None]:
    return {
        each.card.id: each.left_out_because
        for each in Inspection(space).preview(question, None, None, None).left_out
    }


def take_turn(space: Space, said: str, reply: str, placement: str = "turn") -> tuple[str, str]:
    """The reply's id, and all the memory in its prompt."""
    chat = space.thread("chat")
    prompt = chat.prepare([Message("user", said)], placement=placement)
    chat.put([Message("user", said), Message("assistant", reply)], receipt=prompt.receipt)
    parts = [prompt.memory, *(message.memory for message in prompt.turns)]
    return space.records(1, role="assistant")[0].id, "\n\n".join(filter(None, parts))


def shown_to(space: Space, id: str) -> Shown:
    return Inspection(space).detail(id, 10).shown


def test_correcting_a_statement_keeps_the_rest_and_overwrites_nothing(ada: Space) -> None:
    ada.add("I live in Graz 🏠. I have a severe peanut allergy.", id="m", role="user")
    seen = Inspection(ada)
    allergy, home = seen.knowledge(None, 10).profile
    ada.dismiss(allergy.statement.id)
    seen.correct("m", home.revision, home.words.replace("Graz", "Innsbruck"), home.span)
    assert ada.get("m").text == "I live in Innsbruck 🏠. I have a severe peanut allergy."
    assert [each.text for each in ada.statements() if each.dismissed] == [allergy.words]
    with pytest.raises(InputError, match="changed meanwhile"):
        seen.correct("m", home.revision, "I live in Linz", home.span)
    assert "Innsbruck" in ada.get("m").text


def test_each_reason_for_leaving_a_memory_out(ada: Space) -> None:
    fill(ada).add("The gate code is 4711", id="gate", at="2020-01-01", ttl=60)
    ada.archive("tax")
    ada.feedback("What is my parrot called?", harmful=["parrot"])
    assert "archived" in reasons(ada, "When is my tax return due?")["tax"]
    assert "expired" in reasons(ada, "What is the gate code?")["gate"]
    assert "harmful" in reasons(ada, "What is my parrot called?")["parrot"]


def test_what_the_budget_leaves_out(folder: str) -> None:
    with FieldMemory(folder, context_tokens=120, profile_tokens=0) as memory:
        space = memory.space("ada")
        space.add_many({"text": f"Locker {n} at the swimming pool has the code {n}47{n}"} for n in range(8))
        assert (
            "The budget had no room for it." in reasons(space, "What are the codes of the lockers?").values()
        )
        memory._store._has_written = False  # or closing would fill a Chroma that no test looks at


def test_a_reply_shows_its_prompt_until_a_source_is_forgotten(ada: Space) -> None:
    fill(ada).add("My dentist is Dr Patel.", id="dentist", role="user")
    first, first_prompt = take_turn(ada, "Who is my dentist?", "Your dentist is Dr Patel.")
    second, second_prompt = take_turn(ada, "When does the night train leave?", "At ten.")
    assert "Vienna" in second_prompt and "Vienna" not in first_prompt
    ada.add("My dentist is Dr Okafor.", role="user", supersedes="dentist")
    assert [shown_to(ada, id).text for id in (first, second)] == [first_prompt, second_prompt]

    ada.forget("train")
    assert shown_to(ada, first).text == first_prompt
    assert (shown_to(ada, second).text, shown_to(ada, second).was_recorded) == (None, True)

    assert "dentist" in [each.card.id for each in shown_to(ada, second).recalled]

    third, _ = take_turn(ada, "When is my tax return due?", "In April.", placement="system")
    shown = shown_to(ada, third)
    assert not shown.was_recorded and "tax" in [each.card.id for each in shown.recalled]


@pytest.mark.both_back_ends
def test_a_glimpse_has_the_profile_and_the_places_of_the_whole(
    memory: FieldMemory, ada: Space, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(glimpse, "WORTH_IT_FROM", 20)
    monkeypatch.setattr(mapping, "SAMPLE", 12)
    monkeypatch.setattr(mapping, "_LANDMARKS", 8)
    ada.add("I have a severe peanut allergy", role="user", at="2024-01-01")
    ada.add_many({"text": f"Page {n}"} for n in range(30))
    seen = Inspection(ada)
    whole = seen.knowledge(None, 10)
    points = ada.map().points
    assert not seen.overview().is_slow_to_load

    memory._store.cache.clear()
    first = seen.glimpse(None, 10)
    assert first.knowledge.profile == whole.profile != []
    places = [{each.id: (each.x, each.y) for each in some} for some in (first.points, points)]
    assert places[0] == places[1]


@pytest.mark.both_back_ends
def test_the_timeline_ends_with_a_day_in_the_zone_of_the_space(memory: FieldMemory) -> None:
    space = memory.space("ada", timezone="Asia/Tokyo")
    space.add_many({"id": at, "text": "A note", "at": at} for at in ("2025-03-01T23:59", "2025-03-02T00:00"))
    cards = Inspection(space).timeline(10, None, date(2025, 3, 1), None).cards
    assert [card.id for card in cards] == ["2025-03-01T23:59"]


def test_a_passage_lies_where_most_of_the_words_are() -> None:
    text = "A key. " + "Nothing much. " * 40 + "The spare keys are in the shed. " + "The end. " * 40
    pieces = passage.marked(text, "Where is the spare key?")
    assert [piece.text for piece in pieces if piece.is_match] == ["spare", "keys"]
    assert pieces[0].text == "… " and pieces[-1].text.endswith("…")
