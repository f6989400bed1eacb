import json

import pytest

from fieldmem_core import FieldMemory, InputError
from tests.exchange.test_formats import CHATGPT, node, zipped
from tests.runtime.test_open_store import letters


@pytest.fixture
def ada(folder):
    with FieldMemory(folder, embedder=letters, redact=lambda text: text.replace("hunter2", "***")) as memory:
        yield memory.space("ada")


CLEAN = (
    '{"text": "yes", "speaker": "Ada", "at": "2025-03-04T09:30:00"}\n' * 2
    + '{"text": "a\u2028b", "id": "7"}\n'
)


@pytest.mark.both_back_ends
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace('"text"', '"Text "').replace('"7"', "7").rstrip(),
        CLEAN.replace('"2025-03-04T09:30:00"', "1741080600"),
        CLEAN.replace("T09:30:00", " 10:30+01:00"),
    ],
)
def test_the_same_memories_however_the_file_was_saved_and_however_often(tmp_path, ada, content):
    (tmp_path / "saved.jsonl").write_bytes(content.encode())
    (tmp_path / "clean.jsonl").write_bytes(CLEAN.encode())
    assert ada.import_file(tmp_path / "saved.jsonl").added == 3
    assert ada.import_file(tmp_path / "clean.jsonl").skipped == 3
    assert sorted(record.text for record in ada.records()) == ["a\u2028b", "yes", "yes"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{broken", "not JSON"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        (b"[1]", "object"),
        (b'{"text": "x", "at": "03/04/2025"}', "03/04/2025"),
        (b'{"text": "x", "speker": "A"}', "speaker"),
        (b'{"text": "other", "id": "0"}', "another text"),
        (b'{"text": "x", "supersedes": "none"}', "no earlier memory"),
    ],
)
def test_a_bad_last_line_is_named_and_nothing_is_stored(tmp_path, ada, line, cause):
    good = b"".join(b'{"text": "note", "id": "%d"}\n' % n for n in range(300))
    (tmp_path / "f.jsonl").write_bytes(good + line)
    with pytest.raises(InputError, match=f"Line 301.*{cause}"):
        ada.import_file(tmp_path / "f.jsonl")
    assert ada.count() == 0


def test_derived_ids_never_change(ada, saved):
    ada.import_file(saved("f.jsonl", CLEAN))
    assert {record.id for record in ada.records()} == {"9fe199e3a732e221", "2e3cb3aae62cf9bc", "7"}


@pytest.mark.both_back_ends
def test_a_later_and_longer_export_adds_only_what_is_new(ada, saved):
    assert ada.import_file(saved("conversations.json", json.dumps([CHATGPT]))).added == 2
    mapping = {**CHATGPT["mapping"], "more": node("new", "user", "It is hunter2.", 1741167000)}
    later = zipped({"conversations.json": json.dumps([{**CHATGPT, "title": "Renamed", "mapping": mapping}])})
    report = ada.import_file(saved("export.zip", later))
    assert (report.added, report.skipped) == (1, 2)
    assert sorted((each.at.timestamp(), each.thread, each.text) for each in ada.records()) == [
        (1741080600, "c1", "Which tea?"),
        (1741080605, "c1", "Sencha."),
        (1741167000, "c1", "It is ***."),
    ]


def test_each_line_of_messages_is_a_thread(ada, saved):
    chats = [{"messages": [{"role": "user", "content": text} for text in ("Hi", last)]} for last in "ab"]
    file = saved("f.jsonl", "\n".join(map(json.dumps, chats)))
    assert (ada.import_file(file).added, ada.import_file(file).added) == (4, 0)
    assert len({record.thread for record in ada.records()}) == 2


def test_an_interrupted_import_resumes(ada, saved):
    def stop(done, total):
        raise KeyboardInterrupt

    file = saved("f.txt", "again\n\n" * 300)
    with pytest.raises(KeyboardInterrupt):
        ada.import_file(file, progress=stop)
    assert 0 < (before := ada.count()) < 300
    assert (ada.import_file(file).skipped, ada.count()) == (before, 300)


def test_the_order_of_day_and_month(ada, saved):
    table = "text,date\na,03/04/2025\n"
    with pytest.raises(InputError, match=r"Line 2.*03/04/2025.*--date-order"):
        ada.import_file(saved("f.csv", table))
    with pytest.raises(InputError, match=r"Line 4.*04/13/2025.*line 3"):
        ada.import_file(saved("f.csv", table + "b,13/04/2025\nc,04/13/2025"))
    ada.import_file(saved("f.csv", table + "b,13/04/2025"))
    assert {record.at.month for record in ada.records()} == {4}
    assert ada.import_file(saved("f.dat", table), format="csv", date_order="dmy").added == 0
    assert ada.import_file(saved("f.csv", table), date_order="mdy").added == 1


def test_a_bad_option_is_named(ada, saved):
    for option, cause in [("encodng", "'encoding'"), ("encoding", "Unknown encoding"), ("format", "jsonl")]:
        with pytest.raises(InputError, match=cause):
            ada.import_file(saved("f.txt", "a"), **{option: "hex"})


@pytest.mark.both_back_ends
@pytest.mark.parametrize("ids", [False, True])
def test_a_correction_and_a_forgetting_outlast_the_next_import(ada, saved, tmp_path, ids):
    rows = [{"text": text, **({"id": text} if ids else {})} for text in ("kept", "wrong", "secret")]
    rows += [{"text": "later", "supersedes": "secret"}] * ids
    file = saved("f.json", json.dumps(rows))
    ada.import_file(file)
    by_text = {each.text: each.id for each in ada.records()}
    ada.update(by_text["wrong"], "right")
    ada.forget([by_text[text] for text in ("secret", "later") if text in by_text])
    ada.export(tmp_path / "ada.jsonl")
    ada.erase()
    ada.import_file(tmp_path / "ada.jsonl")
    assert ada.import_file(file).left_out == {"forgotten since an earlier import": 1 + ids}
    assert {each.text for each in ada.records()} == {"kept", "right"}
    assert ada.import_file(file, forgotten=True).added == 1 + ids
    ada.erase()
    assert ada.import_file(file).added == len(rows)


def test_a_dry_run_reports_the_same_and_writes_nothing(ada, saved, tmp_path):
    file = saved("f.csv", "text,speaker,date,cost\nclay,Noa,2025-03-04,4\n,Noa,2025-03-05,1\nTotal,,,5\n")
    tried = ada.import_file(file, dry_run=True)
    assert ada.count() == 0 and vars(tried) == vars(ada.import_file(file))
    assert (tried.added, tried.left_out) == (1, {"attachments and empty messages": 1, "rows of totals": 1})
    ada.export(tmp_path / "ada.jsonl")
    ada.erase()
    assert ada.import_file(tmp_path / "ada.jsonl", dry_run=True).speakers == {"Noa": 1} and ada.count() == 0


def test_keys_are_mapped(ada, saved):
    keys = {"text": "Note", "speaker": "by.name", "at": "when"}
    ada.import_file(
        saved("f.json", '[{"note": "a", "by": {"name": "Noa"}, "when": "2025-03-04"}]'), keys=keys
    )
    ada.import_file(saved("f.csv", "NOTE;when;by.name\nb;2025-03-04;Noa"), keys=keys)
    assert {(each.text, each.speaker, each.at.day) for each in ada.records()} == {
        ("a", "Noa", 4),
        ("b", "Noa", 4),
    }


@pytest.mark.parametrize("app", ["claude", "mem0"])
def test_several_peoples_memories_are_never_mixed(ada, saved, app):
    def of(who):
        if app == "mem0":
            return {"id": who, "memory": f"I am {who}", "user_id": who}
        return {
            "uuid": who,
            "account": {"uuid": who},
            "chat_messages": [{"sender": "human", "text": f"I am {who}"}],
        }

    file = saved(
        "f.json", json.dumps({"results" if app == "mem0" else "conversations": [of("noa"), of("leo")]})
    )
    with pytest.raises(InputError, match=r"'noa', 'leo'.*--account.*--split"):
        ada.import_file(file)
    with pytest.raises(InputError, match="no account 'eve'"):
        ada.import_file(file, account="eve")
    assert ada.import_file(file, split=True).added == 2 and ada.count() == 0
    assert ada.import_file(file, account="leo").added == 1 and ada.records()[0].text == "I am leo"
    with ada._handle.sibling("ada/noa").read() as snapshot:
        assert snapshot.row.exists


def test_only_the_users_own_words_fill_the_profile(memory, saved):
    chat = "23/06/2025, 09:15 - Noa: I live in Leeds\n23/06/2025, 09:16 - Leo: I am allergic to cats\n"
    file, space = saved("chat.txt", chat), memory.space("noa")
    assert "--me NAME" in space.import_file(file, dry_run=True).warnings[0]
    with pytest.raises(InputError, match=r"Nobody in it is called 'Eve'.*'Noa', 'Leo'"):
        space.import_file(file, me="Eve")
    assert space.import_file(file, me="noa").warnings == []
    assert "Leeds" in space.profile().text and "cats" not in space.profile().text
    assert "Leo] I am allergic to cats" in space.context("What is Leo allergic to?").text
    space.add("I moved to Bristol last week", role="user")
    assert any(each.replaced_by for each in space.statements())
    assert "does not change the 2" in space.import_file(file, me="Leo").warnings[0]
