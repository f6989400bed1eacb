"""What a turn's calls say about its outcome, and which of them teach a lesson."""

import json

import pytest

from fieldmem_core import Message, ToolCall


def run(space, request, *rounds, after=()):
    """Each round is a list of the arguments of a call of `pay`, with its result."""
    messages = [Message("user", request, id="asked")]
    for number, calls in enumerate(rounds):
        made = [ToolCall(f"{number}.{n}", "pay", json.dumps(given)) for n, (given, _) in enumerate(calls)]
        messages.append(Message("assistant", tool_calls=tuple(made)))
        messages += [
            Message("tool", result, tool_call_id=c.id) for c, (_, result) in zip(made, calls, strict=True)
        ]
    space.thread("t").commit([*messages, Message("assistant", "I have paid.", id="done"), *after])
    [episode] = [each for each in space.records(None) if each.text.startswith("Task:")]
    return space.episode(episode.id), [each.text for each in space.records(None) if "lesson" in each.metadata]


@pytest.mark.parametrize(
    "rounds",
    [
        [[({"to": 17}, "Error: no funds"), ({"to": 23}, "Paid.")]],
        [[({"to": "Anna"}, "Error: no funds")], [({"to": "Bob"}, "Paid.")]],
        [[({"to": 17}, "Payment declined")], [({"to": 23}, "Paid.")]],
    ],
)
def test_another_job_does_not_make_good_a_failed_one(ada, rounds):
    episode, lessons = run(ada, "Pay Anna and Bob.", *rounds)
    assert episode.success is False and lessons == []


def test_a_change_of_what_the_error_blames_is_a_second_try(ada):
    episode, [lesson] = run(
        ada, "Pay Anna.", [({"card": "visa"}, "Card declined")], [({"card": "amex"}, "Paid.")]
    )
    assert episode.success and 'card="amex" worked' in lesson


def test_a_password_enters_no_lesson_and_no_episode(ada):
    failed = ({"pin": 4471, "db_password": "tulip9"}, "Error: tulip9 is wrong")
    episode, _ = run(ada, "Pay Anna.", [failed], [({"pin": 4471, "db_password": "tulip8", "n": 1}, "Paid.")])
    kept = " ".join(each.text for each in ada.records(None))
    assert episode.success and "n=1 worked" in kept and "tulip" not in kept and "4471" not in kept


def test_a_complaint_that_is_edited_away_no_longer_fails_the_episode(ada):
    for number, (said, success) in enumerate([("That didn't work.", False), ("What time is it?", True)]):
        run(ada, "Pay Anna.", [({"to": "Anna"}, "Paid.")])
        after = [Message("user", said, id=f"q{number}"), Message("assistant", "I see.", id=f"a{number}")]
        assert run(ada, "Pay Anna.", [({"to": "Anna"}, "Paid.")], after=after)[0].success is success
