import pytest

from fieldmem_core import InputError

pytestmark = pytest.mark.both_back_ends

CLEAN = (
    '{"text": "yes", "speaker": "Ada", "at": "2025-03-04T09:30:00"}\n' * 2
    + '{"text": "a\u2028b", "id": "7"}\n'
)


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
    ],
)
def test_a_bad_last_line_is_named_and_nothing_is_stored(tmp_path, ada, line, cause):
    good = b"".join(b'{"text": "note", "id": "%d"}\n' % n for n in range(300))
    (tmp_path / "f.jsonl").write_bytes(good + line)
    with pytest.raises(InputError, match=f"Line 301.*{cause}"):
        ada.import_file(tmp_path / "f.jsonl")
    assert ada.count() == 0
