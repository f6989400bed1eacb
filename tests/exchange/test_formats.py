import csv
import io
import json
import zipfile
from datetime import UTC

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from fieldmem_core import InputError
from fieldmem_core.exchange.formats import dispatch, source, times
from fieldmem_core.exchange.formats.reading import Reading
from fieldmem_core.values import checks


def read(content, format, encoding=None):
    data = content.encode() if isinstance(content, str) else content
    entries = dispatch.entries(io.BytesIO(data), format, encoding, Reading())
    return [item for entry in entries for item in entry.found.items]


def said(content, format="json"):
    return [(item["role"], item["text"]) for item in read(content, format)]


def node(parent, role, text, at, **more):
    content = {"content_type": "text", "parts": [text]}
    message = {"author": {"role": role}, "create_time": at, "content": content, **more}
    return {"parent": parent, "message": message}


def zipped(files):
    """The same bytes every time. Given only a name, `writestr` would stamp the entry with the time."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


CHATGPT = {
    "id": "c1",
    "title": "Tea",
    "create_time": 1741080000,
    "mapping": {
        "root": {"message": None},
        "hid": node("root", "user", "profile", None, metadata={"is_visually_hidden_from_conversation": True}),
        "ask": node("hid", "user", "Which tea?", 1741080600),
        "old": node("ask", "assistant", "Assam.", 1741080601),
        "think": node("ask", "assistant", "", 1741080602, content={"content_type": "thoughts"}),
        "call": node("think", "assistant", "search", 1741080603, recipient="web"),
        "tool": node("call", "tool", "results", 1741080604),
        "new": node("tool", "assistant", "Sencha.", 1741080605),
    },
}
CLEAN = "text,speaker,importance,verified,Mood\nCafé at nine,Ada,0.5,false,glad\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("0.5", "5E-01"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(",", " , "),
        CLEAN + CLEAN.splitlines()[0] + "\n,,,,",
        "Text\n\nsep=;\n" + CLEAN.replace(",", ";").replace("0.5", "0,5").replace("false", "FALSE"),
        "My notes, 2025\n" + CLEAN.replace("text,speaker", "Content,AUTHOR").replace("\n", ",,\n"),
    ],
)
def test_a_table_however_it_was_saved(content):
    own = {"text": "Café at nine", "speaker": "Ada", "importance": 0.5, "verified": False}
    assert read(content, "csv") == [{**own, "metadata": {"Mood": "glad"}}]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_not_guessed(encoding):
    assert read(CLEAN.encode(encoding), "csv", encoding) == read(CLEAN, "csv")
    with pytest.raises(InputError, match=r"Line \d is not UTF-8.*--encoding"):
        read(CLEAN.encode(encoding), "csv")


@pytest.mark.parametrize(
    ("format", "content", "cause"),
    [
        ("text", b"fine\n" * 9000 + b"caf\xe9", "Line 9001 is not UTF-8.*--encoding"),
        ("text", "wide".encode("utf-16-le"), "Line 1.*--encoding"),
        ("csv", "a,b\n1,2", "column named text"),
        ("csv", "text,id\na,b,c", "Line 2 has 3 cells"),
        ("csv", 'text\nfine\n"open\nmore', "Line 3 is not CSV"),
        ("csv", "text,speakr\na,b", "Line 2.*'speaker'"),
        ("json", '[\n{"text": "a"},\n{"text": oops}]', "Line 3 is not JSON"),
        ("json", '[{"text": "a"},', "Line 1 is not JSON"),
        ("json", '[\n["a"]]', "Line 2 must be an object"),
        ("json", '{"text": "a", "text": "b"}', "twice"),
        ("json", '{"a":' * 100_000, "nested too deeply"),
        ("json", '{"mapping": {"a": {"parent": "a"}}}', "own ancestor"),
        ("jsonl", '{"text": "a", "text": "b"}', "twice"),
        ("jsonl", '{"a":' * 101 + "1" + "}" * 101, "nested too deeply"),
        ("jsonl", "[" * 100_000, "nested too deeply"),
        ("jsonl", '{"messages": [1]}', "list of objects"),
        ("jsonl", '{"role": "user", "contnet": "a"}', "'content'"),
        ("markdown", "---\na: &x [1]\nb: *x\n---\ntext", "alias"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_fault_is_named(format, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, format)


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "text", "markdown"])
def test_too_large_a_record_is_refused_before_it_is_read_whole(format, monkeypatch):
    monkeypatch.setattr(source, "MAX_RECORD", 1000)
    with pytest.raises(InputError, match=r"Line 1.*1,000 characters"):
        read(b'{"text": "' + b"x" * 3_000_000 + b"\xff", format)


def test_the_limit_is_on_a_record_and_not_on_a_line_of_many(monkeypatch):
    monkeypatch.setattr(source, "MAX_RECORD", 1000)
    monkeypatch.setattr(source, "_PIECE", 64)
    assert len(read(json.dumps([{"text": "a"}] * 1000), "json")) == 1000


def test_chatgpt_gives_the_live_branch_without_what_is_hidden():
    live = [("user", "Which tea?"), ("assistant", "Sencha.")]
    assert said(json.dumps([CHATGPT])) == live
    assert said(json.dumps({**CHATGPT, "current_node": "old"}))[1:] == [("assistant", "Assam.")]


def test_claude_gives_the_live_branch_without_thinking():
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Sencha."}]
    messages = [
        {"uuid": "a", "sender": "human", "text": "Which tea?", "content": []},
        {"uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "text": "Assam."},
        {"uuid": "c", "parent_message_uuid": "a", "sender": "assistant", "text": "hm", "content": blocks},
    ]
    export = json.dumps([{"uuid": "c", "chat_messages": messages}])
    assert said(export) == [("user", "Which tea?"), ("assistant", "Sencha.")]


def test_messages_with_blocks_and_without_system_and_tools():
    messages = [
        {"role": "System.", "content": "Be brief."},
        {"role": "User", "content": [{"type": "Text ", "text": "Hi"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
    ]
    assert said(json.dumps({"messages": messages}), "jsonl") == said(json.dumps(messages)) == [("user", "Hi")]


def test_half_an_emoji_does_not_stop_an_export_wherever_a_piece_ends(monkeypatch):
    export = json.dumps([{"role": "user", "content": "\ude00 😀 \\ud83d é \ud83d\n\ud83d"}])
    for size in range(1, len(export) + 1):
        monkeypatch.setattr(source, "_PIECE", size)
        assert said(export) == [("user", "\ufffd 😀 \\ud83d é \ufffd\n\ufffd")]


def test_other_keys_are_metadata():
    (item,) = read('{"text": "a", "player": 1, "title": "t", "metadata": {"own": 2}}', "jsonl")
    assert item["metadata"] == {"own": 2, "player": 1, "title": "t"}


def test_text_and_markdown_by_paragraph():
    assert read("a \r\nb\r\n \r\n\r\nc", "text") == [{"text": "a\nb"}, {"text": "c"}]
    page = "---\ndate: 2025-01-02\ntags: [x]\n---\n# Trip\nOne.\n## 2025-03-04\n```\n# a\n\nb\n```\n# End"
    assert [(item["text"], item["at"], item["metadata"]) for item in read(page, "markdown")] == [
        ("Trip\nOne.", "2025-01-02", {"tags": ["x"]}),
        ("Trip > 2025-03-04\n```\n# a\n\nb\n```", "2025-03-04", {"tags": ["x"]}),
        ("End", "2025-01-02", {"tags": ["x"]}),
    ]


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-04t09:30z",
        "2025/03/04 09:30",
        "04.03.2025, 09:30:00",
        "4/3/25 9:30 AM",
        "4 March 2025 09:30",
        "Tue, 04 Mar 2025 09:30:00 GMT",
        "Tue Mar 04 2025 10:30:00 GMT+0100 (Central European Time)",
        "1741080600",
        "1741080600000",
        1741080600000,
    ],
)
def test_one_time_in_many_spellings(written):
    order = times.settle([(1, "2025-01-13"), (2, "13/01/2025")])
    assert checks.moment(times.read(written, order), "at", UTC) == 1741080600 * 10**6


@pytest.mark.parametrize("written", ["03/04/2025", "March 2025", "09:30", "45720", "4 March 2025 9:30 IST"])
def test_a_date_is_never_guessed(written):
    with pytest.raises(InputError, match=written):
        times.read(written, None)


TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")).map(lambda text: f"<{text}>")


@seed(0)
@given(st.lists(TEXTS, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_any_texts_come_back_from_each_format(texts, delimiter, ending):
    rows = [{"text": text, "id": str(number)} for number, text in enumerate(texts)]
    writer = csv.DictWriter(
        table := io.StringIO(), ["text", "id"], delimiter=delimiter, lineterminator=ending
    )
    writer.writeheader()
    writer.writerows(rows)
    assert read(table.getvalue(), "csv") == rows
    assert read(ending.join(json.dumps(row, ensure_ascii=False) for row in rows), "jsonl") == rows
    assert read(json.dumps(rows, indent=1).replace("\n", ending), "json") == rows
