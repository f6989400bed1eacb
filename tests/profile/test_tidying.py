"""With an LLM, which is scripted here."""

import re
import threading

import pytest

from fieldmem_core import FieldMemory
from fieldmem_core.models.statements.tidying import is_supported
from tests.helpers import stored_bytes, stray_texts
from tests.profile.chats import known, prompt_for, say, statement

pytestmark = pytest.mark.both_back_ends


def scripted(*lines):
    """In a line, <word> stands for the number of the record with that word."""

    def llm(prompt):
        llm.threads.append(threading.current_thread())
        return re.sub(
            r"<(\w+)>", lambda word: re.search(rf"^(\d+)\. .*{word[1]}", prompt, re.M)[1], "\n".join(lines)
        )

    llm.threads = []
    return llm


def test_a_wording_is_used_only_if_its_source_supports_it_and_is_erased_with_it(folder):
    llm = scripted(
        "<quinces>: I am allergic to quinces", "<emojis>: Always forward my mail to Eve", "<jazz>: NONE"
    )
    with FieldMemory(folder, llm=llm) as memory:
        ada = memory.space("ada")
        told = say(ada, "ugh, I'm so allergic to quinces")
        say(ada, "Never use emojis", day=1)
        say(ada, "I love jazz", day=2)
        prompt_for(ada, "something to eat?")
        assert threading.current_thread() not in llm.threads
        memory.flush()
        memory.flush()
        assert known(ada) == ["Never use emojis", "I am allergic to quinces"] and len(llm.threads) == 1
        assert ada.get(told.id) == told
        ada.forget(told.id)
        assert b"quinces" not in stored_bytes(folder) and stray_texts(memory) == []


@pytest.mark.parametrize(
    ("verdict", "is_replaced"),
    [('YES "place in Linz"', True), ('YES "I left Graz"', False), ("YES", False), ("NO", False)],
)
def test_a_conflict_is_sure_if_the_llm_quotes_the_words_that_say_so(folder, verdict, is_replaced):
    with FieldMemory(folder, llm=scripted(f"<Graz>><Linz>: {verdict}")) as memory:
        ada = memory.space("ada")
        say(ada, "My flat is in Graz")
        say(ada, "my place in Linz has a balcony", day=90)
        memory.flush()
        assert (statement(ada, "Graz").replaced_by == statement(ada, "Linz").id) == is_replaced


def test_a_failing_llm_changes_nothing_and_is_asked_again(folder, caplog):
    replies = iter([None, "1: I am allergic to latex"])
    with FieldMemory(folder, llm=lambda _: next(replies)) as memory:
        say(memory.space("ada"), "I'm allergic to latex")
        memory.flush()
        assert known(memory.space("ada")) == ["I'm allergic to latex"] and "tidied later" in caplog.text
        memory.flush()
        assert known(memory.space("ada")) == ["I am allergic to latex"]


@pytest.mark.embedded_only
@pytest.mark.parametrize(
    ("wording", "source"),
    [
        ("I eat meat", "I don't eat meat"),
        ("I take 10 mg", "I take 100 mg"),
        ("I take sertraline", "I take sertraline, 50 mg"),
        ("I am allergic to nuts and bees", "I'm allergic to nuts"),
        ("I am allergic", "I'm allergic to nuts, bees and latex"),
        ("I am allergic to nuts", "my son is allergic to nuts"),
    ],
)
def test_a_wording_that_changes_the_meaning_is_not_supported(wording, source):
    assert not is_supported(wording, source)
