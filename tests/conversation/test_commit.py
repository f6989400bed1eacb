"""What a thread stores, and how often."""

import itertools
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldmem_core import FieldMemory, InputError
from tests.helpers import stored_bytes

pytestmark = pytest.mark.both_back_ends


def chat_of(*texts):
    return [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(texts)]


def said(space):
    return [record.text for record in reversed(space.records(None, layer="semantic"))]


def shown(messages):
    return [message.content for message in messages]


def test_a_history_resent_whole_is_stored_once_with_its_repeats(memory):
    names = map(str, itertools.count())

    @given(st.lists(st.sampled_from(["yes", "no", "ok"]), min_size=2, max_size=12))
    def check(texts):
        space = memory.space(next(names))
        for end in (*range(2, len(texts), 2), len(texts), len(texts)):
            space.thread().commit(chat_of(*texts[:end]))
        assert said(space) == texts == shown(space.thread().messages())

    check()


@pytest.mark.parametrize(
    ("commits", "stored"),
    [
        (["a b c d", "c d e f", "e f a g"], "a b c d e f a g"),  # a sliding window
        (["a b", "c d", "e f"], "a b c d e f"),  # only what is new
        (["a b", "yes c", "d e", "yes f"], "a b yes c d e yes f"),
        (["a b c d", "a b c x", "a b c x e f"], "a b c x e f"),  # a reply made anew
        (["a b", "x y", "a b c d", "x y z w"], "a b x y c d z w"),  # two conversations, interleaved
        (["a b c d e f", "a b x d e f", "a b x d e f g h"], "a b c d e f x g h"),  # an edit in the middle
    ],
)
def test_other_ways_to_resend(ada, commits, stored):
    for texts in commits:
        ada.thread().commit(chat_of(*texts.split()))
    assert said(ada) == stored.split()


def test_fresh_messages_are_new_unless_their_ids_are_known(ada):
    chat = ada.thread()
    for _ in range(2):
        chat.commit(chat_of("yes", "ok"), fresh=2)
        chat.commit([{"role": "user", "content": "once", "id": "m"}], fresh=1)
    assert said(ada) == ["yes", "ok", "once", "yes", "ok"]
    assert ada.get("m").text == "once"


def test_an_id_used_again_for_other_words_loses_nothing(ada):
    ada.thread("a").commit([{"role": "user", "content": "first", "id": "1"}])
    ada.thread("b").commit([{"role": "user", "content": "second", "id": "1"}])
    assert said(ada) == ["first", "second"]


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("change", ["forget", "update", "erase"])
def test_a_change_outlasts_a_resent_thread_and_a_restart(folder, change, with_ids):
    history = chat_of("hello", "hi", "My PIN is 88qx12", "noted", "and now?", "nothing")
    if with_ids:
        history = [message | {"id": str(i)} for i, message in enumerate(history)]
    with FieldMemory(folder) as memory:
        ada = memory.space("ada")
        secret = ada.thread().commit(history[:4])[2].id
        {
            "forget": ada.forget,
            "update": lambda id: ada.update(id, "My PIN is private"),
            "erase": lambda _: ada.erase(),
        }[change](secret)
    with FieldMemory(folder) as memory:
        ada = memory.space("ada")
        assert "88qx12" not in str(ada.thread().prepare(history[:5]).messages)
        ada.thread().commit(history)
        ada.thread().set(ada.thread().messages())
        middle = {
            "forget": ["hello", "hi", "noted"],
            "update": ["hello", "hi", "My PIN is private", "noted"],
            "erase": [],
        }
        assert said(ada) == [*middle[change], "and now?", "nothing"]
    assert (b"88qx12" in stored_bytes(folder)) == (change == "update")  # an update keeps its history


def test_a_forked_thread_shares_its_records_and_their_fate(ada):
    history = [message | {"id": message["content"]} for message in chat_of("secret", "noted")]
    ada.thread("a").commit(history)
    ada.forget("secret")
    ada.thread("b").commit([*history, *chat_of("more")])
    assert said(ada) == ["noted", "more"]


def test_instructions_tool_results_and_images_are_not_memories(ada):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJDREVG"}}
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    history = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "This is my parrot \ud83d"}, image]},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "a macaw"},
        {"role": "assistant", "content": "A macaw!"},
    ]
    ada.thread().commit(history)
    assert said(ada) == ["This is my parrot \ufffd", "A macaw!"]
    window = ada.thread().prepare(recall=False).messages
    assert window[0]["content"][1] == image and window[1]["tool_calls"] == [call]


def test_a_question_is_stored_with_its_reply_and_a_retry_once(ada):
    chat = ada.thread()
    question, answer = chat_of("question", "answer")
    chat.put([question])
    assert (said(ada), shown(chat.messages())) == ([], ["question"])
    chat.put([question])
    chat.put([answer])
    assert said(ada) == ["question", "answer"] == shown(chat.messages())


def test_set_and_reset_touch_only_the_window(ada):
    chat = ada.thread()
    chat.set(chat_of("a", "b", "c", "d"))
    chat.set(chat_of("a", "b"))
    assert shown(chat.messages()) == ["a", "b"]
    chat.put(chat_of("unanswered"))
    chat.reset()
    assert (chat.messages(), said(ada)) == ([], ["a", "b", "c", "d", "unanswered"])


def test_cascade_takes_the_replies_that_a_memory_fed(ada):
    ada.add("My locker number is 41", id="locker")
    turn = chat_of("Which locker is mine?", "It is locker 41.")
    assert "41" in ada.thread().prepare(turn[:1]).memory
    ada.thread().commit(turn)
    assert ada.forget("locker", cascade=True) == 2
    assert said(ada) == ["Which locker is mine?"]


def test_forgetting_reaches_a_tool_result_that_quotes_the_memory(memory, ada):
    ada.add("My PIN is 88qx12", id="pin")
    call = {"role": "assistant", "tool_calls": [{"id": "c", "name": "search", "args": {}}]}
    ada.thread().commit(
        [*chat_of("look"), call, {"role": "tool", "tool_call_id": "c", "content": "[x] My PIN is 88qx12"}]
    )
    ada.forget("pin")
    assert b"88qx12" not in stored_bytes(memory.folder)


@pytest.mark.parametrize(
    "bad",
    [
        "text",
        {"role": "assistant", "tool_calls": [{"id": None, "name": "f"}]},
        {"content": "x"},
        {"role": "boss", "content": "x"},
        {"role": "user", "content": 3},
        {"role": "user", "content": "x", "at": "soon"},
    ],
)
def test_a_bad_message_stores_none_of_the_turn(ada, bad):
    with pytest.raises(InputError):
        ada.thread().commit([*chat_of("fine"), bad])
    assert (ada.count(), ada.thread().messages()) == (0, [])


def search_round(result):
    call = {"id": "c", "name": "search", "args": {"query": result}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]


@pytest.mark.parametrize("whole_space", [False, True])
def test_a_tool_round_that_quoted_what_is_gone_does_not_return_with_a_resend(memory, ada, whole_space):
    question, answer = chat_of("My PIN is 88qx12", "Done")
    history = [question, *search_round("my PIN is 88qx12!"), answer, *chat_of("thanks", "welcome")]
    secret = ada.thread().commit(history[:4])[0].id
    ada.erase() if whole_space else ada.forget(secret)
    assert [m["content"] for m in ada.thread().prepare(history[:5]).messages if m["role"] != "system"] == [
        "thanks"
    ]
    ada.thread().commit(history)
    assert b"88qx12" not in stored_bytes(memory.folder)


def test_forgetting_a_short_word_spares_tool_rounds(ada):
    ada.thread("x").commit([*chat_of("Book it"), *search_round("booked, ok")])
    ada.forget(ada.add("ok").id)
    assert len(ada.thread("x").messages()) == 3


def test_a_reply_asked_for_anew_does_not_store_its_question_again(ada):
    history = chat_of("hi", "hello", "My PIN is 88qx12", "noted")
    ada.thread().commit(history[:2], fresh=2)
    ada.forget(ada.thread().commit(history, fresh=2)[0].id)
    ada.thread().commit([*history[:3], {"role": "assistant", "content": "got it"}], fresh=2)
    assert said(ada) == ["hi", "hello", "got it"]


def test_every_version_of_a_forgotten_message_stays_forgotten(ada):
    id = ada.thread().commit(chat_of("hi", "hello", "one", "noted"))[2].id
    ada.update(id, "two")
    history = ada.thread().messages()
    ada.update(id, "three")
    ada.forget(id)
    ada.thread().set(history)
    assert said(ada) == ["hi", "hello", "noted"]


def test_a_message_past_the_limit_does_not_block_its_thread(ada, monkeypatch, caplog):
    monkeypatch.setattr("fieldmem_core.conversation.log.MAX_TEXT", 100)
    history = chat_of("start " + "x " * 100 + "end", "long!", "hello", "hi")
    ada.thread().commit(history[:2])
    ada.thread().commit(history)
    assert len(said(ada)) == 4 and said(ada)[0].endswith("end") and "without its middle" in caplog.text


def test_a_waiting_question_keeps_its_time(ada):
    ada.thread().put([{"role": "user", "content": "q", "at": date(2020, 1, 1)}])
    ada.thread().put([{"role": "assistant", "content": "a"}])
    assert ada.records()[-1].at.year == 2020
