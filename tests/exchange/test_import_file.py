import json

import pytest

from fieldmem_core import FieldMemory, InputError
from tests.exchange.test_formats import CHATGPT, node, zipped
from tests.runtime.test_open_store import letters


@pytest.fixture
def ada(folder):
    with FieldMemory(folder, embedder=letters, redact=lambda text: text.replace("hunter2", "***")) as memory:
        yield memory.space("ada")


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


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
