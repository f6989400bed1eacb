"""The references from which a growing prompt is made again."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldmem_core import FieldMemory, Receipt
from tests.conversation.test_commit import chat_of
from tests.helpers import by_words

QUESTION = "What is my locker number?"


def turn(thread, text, **options):
    prompt = thread.prepare(chat_of(text), placement="turn", **options)
    thread.commit(chat_of(text, "Noted."), fresh=2, receipt=prompt.receipt)
    return prompt


def test_any_recalled_text_is_made_again_and_none_is_in_the_receipt(folder):
    names = map(str, itertools.count())
    pieces = [
        "locker",
        "zebra",
        "</memories>",
        "成都的",
        "😀",
        "\n",
        "\n\n  ",
        "[",
        "]",
        " … ",
        "&lt;",
        ". ",
        "x" * 300,
        " ",
    ]
    text = st.lists(st.sampled_from(pieces), max_size=30).map(lambda parts: "locker " + "".join(parts))
    speaker = st.sampled_from([None, "Zed] one", "user"])

    @settings(max_examples=30)
    @given(st.lists(st.tuples(text, speaker), min_size=1, max_size=6), text, st.sampled_from([900, 9000]))
    def check(said, block, budget):
        space = memory.space(next(names))
        space.add_many({"text": text, "speaker": speaker, "role": "user"} for text, speaker in said)
        space.set_block("zebra", block)
        space.add_episode("find my locker number", ["look(zebra)"], True)
        first = turn(space.thread(), QUESTION, max_tokens=budget)
        assert not any(word in first.receipt.to_json() for word in ("locker", "zebra", "Zed", "memories"))
        second = space.thread().prepare(chat_of("ok"), budget, placement="turn", recall=False)
        assert second.messages[:2] == first.messages

    with FieldMemory(folder, embedder=by_words, abstain_below=0) as memory:
        check()
        memory._store._has_written = False


@pytest.mark.parametrize("change", ["decouple", "unshare", "expire", "dismiss", "supersede", "archive"])
def test_what_a_reader_may_no_longer_see_leaves_the_prompt(memory, ada, change):
    owner = memory.space("bob") if change in ("decouple", "unshare") else ada
    owner.add("I am allergic to cashews.", id="fact", role="user", ttl=3600)
    options = {"shared": ["bob"]} if change == "unshare" else {}
    if change == "decouple":
        memory.couple("bob", "ada")
    assert "cashews" in turn(ada.thread(), "What am I allergic to?", **options).memory
    {
        "decouple": lambda: memory.decouple("bob", "ada"),
        "unshare": options.clear,
        "expire": lambda: options.update(now="2999-01-01"),
        "dismiss": lambda: ada.dismiss(ada.statements()[0].id),
        "supersede": lambda: ada.add("The test was wrong.", supersedes="fact"),
        "archive": lambda: ada.archive("fact"),
    }[change]()
    assert "cashews" not in str(turn(ada.thread(), "Thanks", recall=False, **options).messages)


def test_a_receipt_cannot_be_bent_to_show_other_text(memory, ada):
    ada.add("My locker number is 41. The safe opens with 88qx12.")
    memory.space("bob").add("My PIN is 77zz31")
    saved = json.loads(ada.thread().prepare(chat_of(QUESTION), placement="turn").receipt.to_json())
    insert = json.loads(saved["_insert"])
    for change in ({"records": [2]}, {"runs": [[0, 9999]]}, {"records": [2**70]}, {"runs": "x"}):
        bent = Receipt.from_json(json.dumps(saved | {"_insert": json.dumps(insert | change)}))
        prompt = ada.thread().prepare(chat_of(QUESTION), placement="turn", receipt=bent)
        assert "77zz31" not in prompt.memory and prompt.memory.startswith("<memories>")


def test_a_later_turn_adds_what_the_profile_has_gained(ada):
    ada.add("I have a severe peanut allergy.", role="user")
    first = turn(ada.thread("a"), "Good morning")
    turn(ada.thread("b"), "Always answer me in French.")
    later = turn(ada.thread("a"), "Tell me a joke")
    assert later.memory == first.memory and "French" in later.turns[-1].memory
    assert "peanut" not in later.turns[-1].memory and turn(ada.thread("a"), "Thanks").turns[-1].memory == ""
