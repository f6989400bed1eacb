"""Other programs' exports. The samples are model-written, in those programs' shapes."""

import gzip
import io
import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldmem_core import FieldMemory, InputError
from fieldmem_core.exchange.formats import archives, dispatch, json_file, source
from fieldmem_core.exchange.formats.reading import Reading
from tests.exchange.test_formats import CHATGPT, node, read, zipped
from tests.helpers import by_words

ASKED, TOLD = "The kiln is at 980 degrees", "Good, open it on Monday"
AT = 1750670100  # 2025-06-23 09:15 UTC
ISO = ("2025-06-23T09:15:00Z", "2025-06-23T09:16:00Z")


@pytest.fixture
def ada(folder):
    with FieldMemory(folder, embedder=by_words) as memory:
        yield memory.space("ada")
        memory._store._has_written = False  # or closing would fill a Chroma that nothing looks at


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def logged(type, at, content, **more):
    return {"type": type, "sessionId": "s", "timestamp": at, "message": {"content": content}, **more}


def item(at, role, text):
    payload = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
    return {"timestamp": at, "type": "response_item", "payload": payload}


TELEGRAM = {
    "type": "private_group",
    "id": 9,
    "messages": [
        {"type": "service", "action": "pin_message", "text": ""},
        {
            "type": "message",
            "date_unixtime": str(AT),
            "from": "Noa",
            "text": ["The kiln is at ", {"text": "980"}, " degrees"],
        },
        {"type": "message", "date_unixtime": str(AT + 60), "from": "Léo", "text": TOLD},
    ],
}
SLACK_DAY = [
    {
        "type": "message",
        "subtype": "channel_topic",
        "user": "U1",
        "text": "set the topic",
        "ts": f"{AT}.000000",
    },
    {"type": "message", "user": "U1", "text": ASKED, "ts": f"{AT}.000000"},
    {"type": "message", "user": "U2", "text": TOLD, "ts": f"{AT + 60}.000000"},
]
SLACK = {
    "users.json": json.dumps(
        [{"id": "U1", "real_name": "Noa"}, {"id": "U2", "profile": {"real_name": "Léo"}}]
    ),
    "channels.json": '[{"id": "C1", "name": "pottery"}]',
    "pottery/2025-06-23.json": json.dumps(SLACK_DAY),
}
ANDROID = f"""23/06/2025, 09:14 - Noa changed the subject to "Plan: glaze"
23/06/2025, 09:15 - Noa: {ASKED}
23/06/2025, 09:15 - Noa: IMG-1.jpg (file attached)
23/06/2025, 09:16 - Léo: {TOLD} <This message was edited>
"""
IOS = f"""[6/23/25, 9:15:00\u202fAM] Noa: {ASKED}\r
\u200e[6/23/25, 9:15:30\u202fAM] Noa: \u200esticker omitted\r
[6/23/25, 9:16:00\u202fAM] ~\u202fLéo: {TOLD}\r
"""
PEOPLE, ROLES = ("Noa", "Léo"), ("user", "assistant")

# By file name: the format, the content, and who speaks.
SAMPLES = {
    "android.txt": ("WhatsApp", ANDROID, PEOPLE),
    "pasted.txt": ("WhatsApp", ANDROID.replace(" - ", "\xa0-\xa0").replace(": ", ":\xa0"), PEOPLE),
    "ios.zip": ("WhatsApp", zipped({"_chat.txt": IOS, "1.jpg": "", "notes.txt": "An attachment"}), PEOPLE),
    "slack.zip": ("Slack", zipped(SLACK), PEOPLE),
    "result.json": ("Telegram", json.dumps(TELEGRAM), PEOPLE),
    "account.json": ("Telegram", json.dumps({"about": "", "chats": {"list": [TELEGRAM]}}), PEOPLE),
    "message_1.json": (
        "Messenger",
        json.dumps(
            {
                "participants": [],
                "messages": [
                    {"sender_name": "LÃ©o", "timestamp_ms": 1000 * (AT + 60), "content": TOLD},
                    {
                        "sender_name": "Noa",
                        "timestamp_ms": 1000 * AT,
                        "call_duration": 4,
                        "content": "Call ended",
                    },
                    {"sender_name": "Noa", "timestamp_ms": 1000 * AT, "content": ASKED},
                ],
            }
        ),
        PEOPLE,
    ),
    "messages.csv": (
        "Discord",
        f'ID,Timestamp,Contents,Attachments\n3,{ISO[1]},"{TOLD}",\n2,{ISO[0]},,a.png\n1,{ISO[0][:-1]},{ASKED},\n',
        ("user", "user"),
    ),
    "channel.json": (
        "Discord",
        json.dumps(
            {
                "guild": {},
                "channel": {"id": "7"},
                "messages": [
                    {"type": "GuildMemberJoin", "content": "Joined the server."},
                    {"type": "Default", "timestamp": ISO[0], "content": ASKED, "author": {"name": "Noa"}},
                    {"type": "Reply", "timestamp": ISO[1], "content": TOLD, "author": {"nickname": "Léo"}},
                ],
            }
        ),
        PEOPLE,
    ),
    "log.jsonl": (
        "Claude Code",
        lines(
            {"type": "file-history-snapshot", "snapshot": {}},
            logged("user", ISO[0], "<command-name>/clear</command-name>"),
            logged("user", ISO[0], ASKED),
            logged("user", ISO[0], "Search for kilns", isSidechain=True),
            {"type": "something new"},
            logged(
                "assistant", ISO[1], [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": TOLD}]
            ),
        ),
        ROLES,
    ),
    "rollout.jsonl.gz": (
        "Codex",
        gzip.compress(
            lines(
                {"type": "session_meta", "payload": {"id": "s"}},
                item(ISO[0], "user", "<environment_context>cwd</environment_context>"),
                item(ISO[0], "user", ASKED),
                {"type": "event_msg", "payload": {"type": "user_message", "message": ASKED}},
                item(ISO[1], "assistant", TOLD),
            ).encode(),
            mtime=0,
        ),
        ROLES,
    ),
}


def held(space):
    return [(each.speaker or each.role, each.text) for each in reversed(space.records(None))]


@pytest.mark.parametrize("name", SAMPLES)
def test_an_export_gives_its_messages_with_speakers_and_times_in_one_thread(ada, saved, name):
    format, content, speakers = SAMPLES[name]
    report = ada.import_file(saved(name, content))
    assert held(ada) == list(zip(speakers, (ASKED, TOLD), strict=True))
    assert (report.formats, set(report.speakers)) == ([format], set(speakers)) and report.left_out
    assert (report.first.timestamp(), report.last.timestamp()) == (AT, AT + 60)
    [thread] = {each.thread for each in ada.records()}
    assert thread and ada.import_file(saved(f"renamed-{name}", content)).added == 0


def test_a_diary_with_times_is_no_chat():
    entries = [f"23/06/2025, 09:15 - {text}" for text in ("rang the vet", "Note to self: milk", "ran")]
    assert read("\n\n".join(entries), "text") == [{"text": entry} for entry in entries]


def test_sharegpt_has_no_dates_and_says_so(ada, saved):
    turns = [
        {"from": who, "value": text} for who, text in (("system", "Hi"), ("human", ASKED), ("gpt", TOLD))
    ]
    report = ada.import_file(saved("f.json", json.dumps([{"id": "a", "conversations": turns}])))
    assert held(ada) == [("user", ASKED), ("assistant", TOLD)] and "Nothing had a date" in report.warnings[0]


def test_gemini_gives_a_prompt_and_its_reply_as_text():
    activity = {"header": "Gemini Apps", "time": ISO[0]}
    reply = [{"html": "<p>Use <b>cone</b> 6 &amp; wait.</p><ul><li>Dry</li><li>Fire</li></ul>"}]
    found = read(
        json.dumps(
            [
                {**activity, "title": "Prompted How hot?", "safeHtmlItem": reply},
                {**activity, "title": "Gave feedback"},
            ]
        ),
        "json",
    )
    assert [each["text"] for each in found] == ["How hot?", "Use cone 6 & wait.\nDry\nFire"]


def test_the_memory_servers_graph_gives_facts():
    entity = {"type": "entity", "name": "Noa_Levi", "entityType": "person", "observations": ["Owns a kiln"]}
    relation = {"type": "relation", "from": "Noa_Levi", "to": "Léo", "relationType": "studies_with"}
    assert read(lines(entity, relation), "json") == [
        {"text": "Noa Levi: Owns a kiln"},
        {"text": "Noa Levi studies with Léo"},
    ]


def test_slacks_markup_is_read():
    text = "<@U1> see <#C1|pottery> &amp; <https://a.example|the plan> &lt;3"
    stream = io.BytesIO(json.dumps([{**SLACK_DAY[1], "text": text}]).encode())
    [(_, found)] = dispatch.entries(stream, "json", None, Reading(people={"U1": "Noa"}))
    assert found.items[0]["text"] == "@Noa see #pottery & the plan (https://a.example) <3"


def test_a_key_in_a_coding_log_is_masked():
    [found] = read(lines(logged("user", ISO[0], f"Use sk-{'Zq81' * 6}")), "jsonl")
    assert found["text"] == "Use [credential]"


def test_daily_notes_are_dated_by_their_names_item_by_item(ada, tmp_path):
    (notes := tmp_path / "journals").mkdir()
    (notes / "2025_06_23.md").write_text("- Fired the kiln\n  id:: 64a\n  - to 980\n- Ordered clay\n-\n")
    (notes / "photo.png").write_bytes(b"")
    (notes / "settings.json").write_text('{"theme": "dark"}')
    report = ada.import_file(notes)
    assert held(ada) == [("user", "Fired the kiln\n  - to 980"), ("user", "Ordered clay")]
    assert report.first == datetime(2025, 6, 23, tzinfo=UTC) and report.left_out == {"other files": 2}
    assert "settings.json" in report.warnings[0]


def test_chatgpt_without_parents_and_with_citations():
    cited = 'Go to \ue200entity\ue202["city","Uji",0]\ue201 for it. \ue200cite\ue202turn0search1\ue201'
    mapping = {"b": node(None, "assistant", cited, AT + 1), "a": node(None, "user", "Where?", AT)}
    assert [each["text"] for each in read(json.dumps({"mapping": mapping}), "json")] == [
        "Where?",
        "Go to Uji for it.",
    ]


def test_a_zip_in_a_zip_is_read(ada, saved):
    inner = zipped({"conversations-000.json": json.dumps([CHATGPT]), "user.json": "{}"})
    assert ada.import_file(saved("portal.zip", zipped({"Activity/Conversations__1.zip": inner}))).added == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("f.zip", b"not a zip", "zip cannot be read"),
        ("f.zip", zipped({"chat.html": ""}), "no conversations.json"),
        ("f.zip", zipped({"a.zip": zipped({"b.zip": zipped({})})}), "zip in a zip in a zip"),
        ("f.zip", zipped({"conversations.json": " " * 300_000}), "swells"),
        ("f.zip", zipped({"a.zip": zipped({"conversations.json": " " * 300_000})}), "swells"),
        ("f.jsonl.gz", gzip.compress(b" " * 300_000, mtime=0), "swells"),
        ("f.jsonl.gz", gzip.compress(b'{"text": "a"}', mtime=0)[:-9], "cannot be read"),
        ("f.zip", zipped({"a.txt": "fine", "b.jsonl": '{"text": "a"}\n{'}), "b.jsonl: Line 2 is not JSON"),
        ("manifest.json", '{"data_files": []}', "manifest.*conversations.json"),
        ("f.json", '[{"note": "a", "when": 1}]', "'note', 'when'.*--map text=NAME"),
        ("f.csv", "note;when\na;1", "'note', 'when'.*--map text=NAME"),
        ("f.txt", "03/04/2025, 09:15 - Noa: hi", "--date-order"),
    ],
    ids=lambda value: ascii(value[:12]) if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(ada, saved, monkeypatch, name, content, cause):
    monkeypatch.setattr(archives, "_HARMLESS", 100_000)
    with pytest.raises(InputError, match=cause):
        ada.import_file(saved(name, content))
    assert ada.count() == 0


@pytest.mark.parametrize(
    "value",
    [
        TELEGRAM | {"messages": TELEGRAM["messages"] * 40},
        {key: {"list": [TELEGRAM | {"id": n} for n in range(20)]} for key in ("chats", "left_chats")},
        {"results": [{"id": str(n), "memory": f"Fact {n}"} for n in range(200)]},
        {"conversations": [CHATGPT | {"id": f"c{n}"} for n in range(20)]},
    ],
)
def test_one_huge_object_is_read_in_parts(value, monkeypatch):
    whole = read(json.dumps(value), "json")
    monkeypatch.setattr(json_file, "_PART", 200)
    monkeypatch.setattr(source, "MAX_RECORD", 4000)
    assert whole and read(json.dumps(value, indent=1), "json") == whole


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
OBJECTS = [
    *(
        json.loads(SAMPLES[name][1])
        for name in ("result.json", "account.json", "message_1.json", "channel.json")
    ),
    *SLACK_DAY,
    CHATGPT,
    logged("user", ISO[0], [{"type": "text", "text": ASKED}]),
    item(ISO[0], "user", ASKED),
    {"type": "session_meta", "payload": {"id": "s"}},
    {"id": "a", "conversations": [{"from": "human", "value": ASKED}]},
    {"header": "Gemini Apps", "time": ISO[0], "title": "Prompted a", "safeHtmlItem": [{"html": "<p>b"}]},
    {"type": "entity", "name": "Noa", "observations": ["a"]},
    {"results": [{"id": "a", "memory": "b", "user_id": "noa", "metadata": {}}]},
    {"uuid": "a", "account": {"uuid": "b"}, "chat_messages": [{"sender": "human", "text": ASKED}]},
]


def damaged(value, data):
    """With one value somewhere in it replaced."""
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 4)) == 0:
        return data.draw(JSON)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed = value.copy()
    changed[key] = damaged(value[key], data)
    return changed


def test_a_damaged_export_is_read_or_refused_and_never_crashes(ada, saved):
    @settings(max_examples=300)
    @given(st.data())
    def check(data):
        if data.draw(st.integers(0, 3)):
            file = saved("f.json", json.dumps(damaged(data.draw(st.sampled_from(OBJECTS)), data)))
        else:
            chat = data.draw(st.sampled_from([ANDROID, IOS]))
            start, length = data.draw(st.integers(0, len(chat))), data.draw(st.integers(0, 30))
            file = saved(
                "f.txt",
                chat[:start] + data.draw(st.text(":-[] \n\u200e9a", max_size=4)) + chat[start + length :],
            )
        with suppress(InputError):
            report = ada.import_file(file, dry_run=True)
            assert report.added or report.warnings

    check()


@pytest.mark.parametrize(
    "stamp",
    [
        "2025. 6. 23. 오후 9:15 -",
        "[2025/6/23 晚上9:15:00]",
        "23.6.2025 klo 21.15 -",
        "2025-06-23 21 h 15 -",
        "23.06.25, 9:15 abends -",
        "[21:15, 23/06/2025]",
        "23/6/25, 9:15 p. m. -",
    ],
)
def test_whatsapp_in_other_languages(ada, saved, stamp):
    assert ada.import_file(saved("f.txt", f"{stamp} Noa: hi")).first == datetime(
        2025, 6, 23, 21, 15, tzinfo=UTC
    )


def test_whatsapp_keeps_what_only_looks_like_a_notice():
    texts = ["booking.com (the cheap one)", "Plan:\n24/06/2025 09:00 - dentist\nthen lunch"]
    found = read("".join(f'23/06/2025, 09:15 - Rob "Bob" Li: {text}\n' for text in texts), "text")
    assert [(each["speaker"], each["text"]) for each in found] == [('Rob "Bob" Li', text) for text in texts]


@pytest.mark.parametrize(
    "record",
    [
        {"id": "1", "timestamp": ISO[0], "contents": ASKED, "author": "Noa"},
        {"id": "1", "content": ASKED, "memory": "long"},
        {"type": "message", "ts": f"{AT}.000100", "user": "U1", "text": ASKED, "private": True},
        {"type": "summary", "summary": "Pottery", "content": ASKED},
    ],
)
def test_a_record_that_resembles_an_export_is_still_a_record(ada, saved, record):
    assert ada.import_file(saved("f.jsonl", lines(record))).formats == ["jsonl"]
    assert [(each.text, each.private) for each in ada.records()] == [(ASKED, "private" in record)]


def test_a_folder_doubles_nothing_and_names_what_it_passes_over(ada, saved):
    log = lines({"type": "permission-mode", "sessionId": "s"}, logged("user", ISO[0], ASKED))
    files = {"a.jsonl": log, "b.jsonl": log, "odd.jsonl": '{"k": 1}', "cut.json": "[{", "notes.md": "Clay"}
    report = ada.import_file(saved("f.zip", zipped(files)))
    assert report.added == 1 and all(
        name in str(report.warnings) for name in ("odd.jsonl", "cut.json", "notes.md")
    )


def test_a_template_does_not_stop_a_folder_of_notes(ada, saved):
    files = {"Daily.md": "---\ndate: {{date}}\n---\nToday", "2025-06-23.md": "mood:: calm"}
    assert "Daily.md" in ada.import_file(saved("f.zip", zipped(files))).warnings[0]
    assert held(ada) == [("user", "mood:: calm")]


def test_what_the_first_release_read_otherwise_is_not_stored_again(ada, saved):
    ada.import_file(saved("note.md", "Fired the kiln"))  # as it read any note
    assert ada.import_file(saved("2025-06-23.md", "Fired the kiln")).skipped == 1
    cited = "Hot. \ue200cite\ue202turn0\ue201"
    ada.import_file(
        saved("a.json", json.dumps({"id": "c", "messages": [{"role": "user", "content": cited, "at": AT}]}))
    )
    export = {"id": "c", "mapping": {"a": node(None, "user", cited, AT)}}
    assert ada.import_file(saved("b.json", json.dumps(export))).skipped == 1
