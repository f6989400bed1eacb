"""Sealed spaces, erasure, and the hook that redacts."""

import json
import random
import re
import sqlite3
import traceback
from contextlib import closing

import pytest

from fieldmem_core import (
    BusyError,
    Case,
    FieldMemError,
    FieldMemory,
    InputError,
    Message,
    RecordedCall,
    ToolCall,
)
from fieldmem_core.adapting import Binding
from fieldmem_core.store.sql import sqlite
from tests.helpers import FACTS, ROOT, by_words, fill, ids, run_python, stored_bytes
from tests.servers import PASSWORD, free_port

pytestmark = pytest.mark.both_back_ends

SECRET = "My passport number is XK4417Q"


def turn(text):
    call = ToolCall("1", "file", json.dumps({"note": text}))
    asked, result = Message("user", text), Message("tool", f"Filed: {text}", tool_call_id="1")
    return [asked, Message("assistant", tool_calls=(call,)), result, Message("assistant", "Done.")]


def test_one_space_changes_nothing_in_another(memory, ada):
    def seen():
        return (
            ada.recall("Do I have pets?", now=0),
            ada.records(),
            ada.thread().prepare().turns,
            ada.repairs(),
        )

    fill(ada)
    before = seen()
    for name in ("Ada", "ada ", "ada/x", "ad%"):
        other = fill(memory.space(name))
        other.add_many(
            {"text": f"pets pets {n}", "metadata": {"space": "ada", "id": "tax"}} for n in range(20)
        )
        other.thread().commit(turn("Do I have pets?"))
        other.feedback("Do I have pets?", ["soup"], ["parrot"])
        other.observe(ada.recall("pets"), 0)
        other.forget("parrot")
        assert seen() == before
        other.erase()
    assert seen() == before and memory.spaces() == ["ada"]


def test_erasing_251_reports_251_and_touches_nobody_else(memory, ada, folder):
    bob = fill(memory.space("bob"))
    ada.add_many({"text": f"Zanzibar {n}"} for n in range(251))
    ada.set_block("user", "Lives in Zanzibar")
    assert ada.erase() == 251 and b"Zanzibar" not in stored_bytes(folder)
    assert sorted(ids(bob.recall("anything"))) == sorted(FACTS)


@pytest.mark.parametrize("how", ["forget", "erase"])
def test_nothing_derived_keeps_the_text(folder, how):
    with FieldMemory(folder, reflect_after=0.1) as memory, FieldMemory(folder) as other:
        ada, chat = fill(memory.space("ada")), memory.space("ada").thread()
        memory.couple("ada", "bob")
        [told, _] = chat.commit(turn(SECRET))
        chat.add_case(Case(SECRET, tool_calls=[RecordedCall("file", {}, SECRET)]))
        chat.feedback(passed=True, text=SECRET)
        for n in range(12):
            chat.prepare([Message("user", "And?")], 260)
            chat.commit([Message("user", f"My passport photo {n} is old"), Message("assistant", "So it is.")])
        ada.add_episode("file my papers", [f'file(note="{SECRET}")'], True)
        ada.propose(f"Know this: {SECRET}", run=lambda *_: 0)
        ada.transfer(told.id, "eve", [Case(n) for n in range(3)], run=lambda case, memories: len(memories))
        ada.set_block("user", f"Likes tea\n{SECRET}")
        ada.thread("open").put([Message("user", f"Again: {SECRET}")])
        assert ada.consolidate().reflections
        ada.update(told.id, SECRET + ", I think")
        assert told.id in ids(other.space("bob").recall("passport number"))
        ada.forget(told.id) if how == "forget" else ada.erase()
        assert b"XK4417Q" not in stored_bytes(folder) and other.space("eve").count() == 0
        assert "XK4417Q" not in other.space("bob").context("passport number").text


@pytest.mark.embedded_only
def test_a_reader_that_keeps_the_bytes_gives_the_retryable_error(ada, folder, monkeypatch):
    monkeypatch.setattr(sqlite, "_READER_SECONDS", 0.2)
    ada.add(SECRET, id="secret")
    with closing(sqlite3.connect(folder / sqlite.FILE)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM records").fetchall()
        with pytest.raises(BusyError, match="Repeat the call"):
            ada.forget("secret")
        assert ada.get("secret") is None
        reader.rollback()
        assert ada.forget("secret") == 0 and b"XK4417Q" not in stored_bytes(folder)


@pytest.mark.embedded_only
def test_files_are_private_to_their_user(folder, tmp_path):
    code = """
        import os, sys
        from fieldmem_core import FieldMemory
        os.umask(0)
        memory = FieldMemory(sys.argv[1])
        memory.space("ada").add("I adopted a parrot")
        memory.flush()
        memory.backup(sys.argv[1] + "/backup")
        os._exit(0)
    """
    run_python(code, folder)
    assert [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o77] == []


def test_redact_sees_every_text_before_it_is_written(folder, tmp_path):
    def redact(text):
        return None if "never" in text else text.replace("XK4417Q", "***")

    (tmp_path / "in.jsonl").write_text(json.dumps({"text": SECRET}))
    with FieldMemory(folder, redact=redact) as memory:
        ada = memory.space("ada")
        assert ada.add(SECRET, id="a", metadata={"a": [SECRET]}).text == "My passport number is ***"
        ada.add_many([{"text": SECRET}])
        ada.import_file(tmp_path / "in.jsonl")
        ada.update("a", SECRET + "!", metadata={"b": SECRET})
        ada.replace("b", SECRET)
        ada.set_block("user", SECRET)
        ada.report_episode(ada.add_episode(SECRET, [SECRET]).id, True, SECRET)
        ada.feedback(SECRET, text=SECRET)
        ada.add_case(case := Case(SECRET, tool_calls=[RecordedCall("file", {"a": SECRET}, SECRET)]))
        ada.propose(SECRET, [case], run=lambda *_: 1 / 0, metadata={"a": SECRET})
        assert [len(ada.thread().commit(turn(SECRET))) for _ in range(2)] == [2, 0]
        ada.thread().put([Message("user", SECRET)])
        assert b"XK4417Q" not in stored_bytes(folder)
        count = ada.count()
        with pytest.raises(InputError, match="refused"):
            ada.add_many([{"text": "fine"}, {"text": "never this"}])
        assert ada.count() == count
        assert ada.thread("t").commit([Message("user", "never this")])[0].text == "[withheld]"


@pytest.mark.parametrize(
    "settings",
    [
        {"database": f"postgresql://ada:{PASSWORD}@127.0.0.1:PORT/db"},
        {"database": f"postgresql://ada@127.0.0.1:PORT/db?password={PASSWORD}"},
        {"database": f"postgresql://ada:x@{PASSWORD}@127.0.0.1:PORT/db"},
        {"database": f"postgresql://ada:{PASSWORD}/x@127.0.0.1:PORT/db"},
        {"database": f"mysql://ada:{PASSWORD}@127.0.0.1:PORT/db"},
        {"chroma": f"http://ada:{PASSWORD}@127.0.0.1:PORT"},
        {"store": f"postgresql://ada:{PASSWORD}@127.0.0.1:PORT/db"},
    ],
)
def test_a_password_is_in_no_error_or_log(tmp_path, settings, caplog):
    caplog.set_level("DEBUG")
    given = {"store": tmp_path} | {
        key: url.replace("PORT", str(free_port())) for key, url in settings.items()
    }
    with pytest.raises(FieldMemError) as raised, FieldMemory(**given) as memory:
        memory.space("ada").add("I adopted a parrot")
        memory.flush()
    assert PASSWORD not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_saved_adapter_holds_no_password_and_finds_its_store_again(served, tmp_path):
    with FieldMemory(tmp_path / "unused") as memory:
        fill(memory.space("ada"))
        saved = json.dumps(Binding(memory, space="ada").to_dict())
        assert PASSWORD not in saved + repr(memory) + repr(memory.settings)
    code = """
        import json, sys
        from fieldmem_core.adapting import Binding
        print(Binding.from_dict(json.loads(sys.argv[1])).space().count())
    """
    assert run_python(code, saved, cwd=ROOT).stdout == "5\n"
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize("text", ["word " * 20_000, "x" * 2**20, "\\u0000 \U0001f99c %s $1 '"], ids=len)
def test_large_and_odd_texts_are_stored_whole(folder, text):
    name = "".join(map(chr, random.Random(0).choices(range(0x100, 0x700), k=1000)))
    with FieldMemory(folder, embedder=by_words) as memory:
        memory.space(name).add(text, id=name, metadata={"nul": "\0"})
        [hit] = memory.space(name).recall(text[:50])
        assert (hit.text, hit.metadata) == (text, {"nul": "\0"})


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"text": "a\0b"}, "NUL"),
        ({"text": "a\ud83d"}, "broken Unicode"),
        ({"text": "a", "id": "鳥" * 700}, "bytes"),
    ],
)
def test_what_cannot_be_stored_is_refused(ada, item, cause):
    with pytest.raises(InputError, match=cause):
        ada.add(**item)


@pytest.mark.parametrize(
    "told",
    [
        "It is in C:\\notes\\new\\XK4417Q",
        '{"code": "XK4417Q"}',
        "Мой паспорт XK4417Q 🦜",
        "Hm. " * 3000 + SECRET,
    ],
    ids=len,
)
def test_a_quote_is_found_in_any_encoding_and_in_a_coupled_space(memory, ada, folder, told):
    memory.couple("ada", "bob")
    found = Message("tool", "Found: " + json.dumps({told[-800:]: 1}), tool_call_id="1")
    for space in (ada, memory.space("bob")):
        space.thread().set(
            [Message("system", told), *turn("Hello")[:2], found, Message("assistant", "Done.")]
        )
    ada.forget(ada.add(told).id)
    assert b"XK4417Q" not in stored_bytes(folder)


def test_a_quoting_result_does_not_return_with_a_resend_nor_an_open_question_stay(ada, folder):
    chat = ada.thread()
    told, _ = chat.commit(turn(SECRET))
    chat.reset()
    ada.forget(told.id)
    chat.set(turn(SECRET))
    chat.put([Message("user", "Or is it XK4417Q?", id="q")])
    assert ada.forget("q") == 1 and b"XK4417Q" not in stored_bytes(folder)


def test_redacted_turns_are_stored_once_and_escapes_hide_nothing(folder):
    with FieldMemory(folder, redact=lambda text: re.sub(r"\b\d{16}\b", "[card]", text)) as memory:
        ada, chat = memory.space("ada"), memory.space("ada").thread()
        call = ToolCall("1", "pay", json.dumps({"note": "card:\n" + "4" * 16, "number": int("4" * 16)}))
        said = [Message("user", "Pay " + "4" * 16), Message("assistant", tool_calls=(call,)), *turn("")[2:]]
        for history in (said, chat.messages, said):
            chat.commit(history() if callable(history) else history)
        assert ada.count() == 3 and b"4" * 16 not in stored_bytes(folder)
