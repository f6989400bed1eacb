"""Edits, regenerations and undone turns."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldmem_core import FieldMemory, Message, ToolCall
from tests.conversation.test_commit import chat_of, said, shown
from tests.helpers import by_words

pytestmark = pytest.mark.both_back_ends


def with_ids(*texts):
    return [message | {"id": message["content"]} for message in chat_of(*texts)]


def everything(space):
    return sorted(record.text for record in space.records(None, deep=True, layer="semantic"))


def by_commit(thread, history, turn):
    prompt = thread.prepare([*history, turn[0]], trim=False, placement="turn")
    thread.commit([*history, *turn], fresh=len(turn), receipt=prompt.receipt)
    return prompt


def by_put(thread, history, turn):
    thread.set(history)
    thread.put(turn[:1])
    prompt = thread.prepare(placement="turn")
    thread.put(turn[1:], receipt=prompt.receipt)
    return prompt


@pytest.mark.parametrize(("take", "ids"), [(by_commit, True), (by_commit, False), (by_put, False)])
def test_only_the_branch_that_a_conversation_is_on_is_recalled(folder, take, ids):
    names = map(str, itertools.count())
    make = with_ids if ids else chat_of
    steps = st.tuples(st.integers(0, 30), st.sampled_from(["ask", "ask", "regenerate"]), st.booleans())

    @settings(max_examples=10)
    @given(st.lists(steps, min_size=2, max_size=8))
    def check(steps):
        space = memory.space(next(names))
        thread = space.thread("t")
        paths = [["fox q", "fox a"]]
        take(thread, [], make(*paths[0]))
        for number, (choice, how, is_trimmed) in enumerate(steps):
            path = paths[-1 - choice % len(paths)]
            if how == "regenerate" and len(path) > 2:
                path = [*path[:-1], f"fox a{number}"]
            else:
                path = [*path, f"fox q{number}", f"fox a{number}"]
            paths.append(path)
            history = make(*path[:-2])
            if is_trimmed and len(history) > 4:  # the middle is missing, which withdraws nothing
                history = [*history[:2], *history[-2:]]
            prompt = take(thread, history, make(*path)[-2:])
            assert {hit.text for hit in prompt.hits} <= set(path)
            assert sorted(said(space)) == sorted(path)
            assert everything(space) == sorted({text for each in paths for text in each})
            assert {hit.text for hit in space.recall("fox", 50)} == set(path)
            assert shown(thread.messages())[-2:] == path[-2:] and set(shown(thread.messages())) <= set(path)

    with FieldMemory(folder, embedder=by_words, abstain_below=0) as memory:
        check()
        memory._store._has_written = False


@pytest.mark.parametrize("place", [0, 2, 3])
def test_a_message_edited_under_its_id_replaces_only_itself_until_it_is_edited_back(ada, place):
    texts = ["I live in Graz", "Nice", "I like tea", "Noted", "And you?", "No"]
    chat = ada.thread("t")
    chat.commit(with_ids(*texts))
    for text in ("Second words", "Third words", texts[place]):
        history = with_ids(*texts)
        history[place]["content"] = text
        chat.commit(history)
        assert sorted(said(ada)) == sorted(shown(chat.messages()))
        assert shown(chat.messages()) == [*texts[:place], text, *texts[place + 1 :]]
    assert everything(ada) == sorted([*texts, "Second words", "Third words"])


def test_an_edited_first_message_takes_its_reply_its_statements_and_its_episode_along(ada):
    def turn(city):
        call = ToolCall(city, "map", f'{{"city": "{city}"}}')
        rounds = [Message("assistant", tool_calls=(call,)), Message("tool", "ok", tool_call_id=city)]
        return [
            Message("user", f"I live in {city}.", id="m"),
            *rounds,
            Message("assistant", f"{city} is nice"),
        ]

    chat = ada.thread("t")
    chat.commit(turn("Graz"))
    assert "Graz" not in str(chat.prepare(turn("Linz")[:1], resume=False).messages)
    chat.commit(turn("Linz"))
    assert "Graz" not in ada.context("Where do I live? Look at the map", profile=True).text
    assert not any("Graz" in record.text for record in ada.records(None))
    chat.commit(turn("Graz"))
    assert ["Graz" in record.text for record in ada.records(None)] == [True] * 3


@pytest.mark.parametrize(
    ("thread", "commits"),
    [
        ("default", ["hi hello a b", "hi hello c d", "hi hello a b e f"]),  # two chats that open alike
        ("t", ["hi hello", "hi hello", "hi hello a b", "hi hello c d"]),
        ("t", ["a b", "a b c d", "a b c d e f", "e f g h", "a b g h i j"]),  # trimmed
        ("t", ["a b", "a b c d", "a b c d e f", "a b summary sure e f g h"]),
        ("t", ["a b", "c d", "a b e f"]),  # c never followed b
    ],
)
def test_a_doubtful_history_withdraws_nothing(ada, thread, commits):
    for texts in commits:
        ada.thread(thread).commit(chat_of(*texts.split()), fresh=2)
    assert sorted(said(ada)) == everything(ada)


def test_a_summary_in_place_of_the_later_turns_withdraws_nothing(ada):
    history = with_ids("a", "b", "c", "d", "e", "f")
    ada.thread("t").commit(history[:4])
    ada.thread("t").commit([*history[:2], {"role": "system", "content": "So far: c, d"}, *history[4:]])
    assert said(ada) == list("abcdef")


def test_unrelated_chats_may_number_their_messages_alike(ada):
    for text in ("first", "second"):
        ada.thread().commit([{"role": "user", "content": text, "id": "0"}], fresh=1)
    assert said(ada) == ["first", "second"]


def test_a_turn_stays_while_a_forked_thread_still_has_it(ada):
    for name in "ab":
        ada.thread(name).commit(with_ids("q", "old"))
    ada.thread("a").commit(with_ids("q", "new"))
    assert said(ada) == ["q", "old", "new"]
    ada.thread("b").commit(with_ids("q", "newer"))
    assert said(ada) == ["q", "new", "newer"]


def test_a_summary_does_not_speak_of_an_undone_turn(ada):
    chat = ada.thread("t")
    history = []
    for number in range(14):
        turn = with_ids(
            f"My locker {number} is in hall {700 + number}, past the canteen.", f"Hall {700 + number}."
        )
        receipt = chat.prepare([*history, turn[0]], 400).receipt
        history += turn
        chat.commit(history, receipt=receipt)
    assert "earlier_conversation" in chat.prepare(chat_of("Go on"), 400).memory
    again = [*history[:2], *with_ids("Which hall?", "700")]
    prompt = chat.prepare(again[:-1], 400, resume=False)
    assert not re.search("70[1-9]", str(prompt.messages)) and "700" in str(prompt.messages)
    chat.commit(again)
    assert not re.search("70[1-9]", str(chat.prepare(chat_of("Go on"), 400).messages))


def test_branches_outlast_an_export_and_a_forgotten_turn_stays_forgotten(memory, ada, tmp_path):
    chat = ada.thread("t")
    for last in ("old", "new"):
        chat.commit(with_ids("q", "a", last, f"{last} reply"))
    ada.forget("old reply")
    ada.export(tmp_path / "ada.jsonl")
    bob = memory.space("bob")
    bob.import_file(tmp_path / "ada.jsonl")
    assert said(bob) == ["q", "a", "new", "new reply"]
    bob.thread("t").commit(with_ids("q", "a", "old", "old reply", "more"))
    assert said(bob) == ["q", "a", "old", "more"]
