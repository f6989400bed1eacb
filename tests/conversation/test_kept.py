"""What is kept of a message."""

import pytest

from fieldmem_core import Case, FieldMemory, Message, ToolCall
from fieldmem_core.adapting import Binding, memory_tools
from fieldmem_core.text.credentials import masked
from tests.conversation.test_commit import chat_of, said
from tests.helpers import stored_bytes

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq81" * 9
KEY = f"sk-ant-api03-{BODY}"
PEM = "-----BEGIN {0}-----\n{1}\nabc==\n-----END {0}-----".format("RSA PRIVATE KEY", BODY)


@pytest.mark.parametrize(
    "secret",
    [
        KEY,
        f"sk-{BODY}",
        f"ghp_{BODY}",
        f"xoxb-1-{BODY}",
        f"AIza{BODY}",
        f"sk_live_{BODY}",
        f"hf_{BODY}",
        "AKIA" + "Z8" * 8,
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        PEM,
        PEM.replace("\n", "\\n"),
    ],
)
def test_a_credential_is_masked_and_the_words_around_it_stay(secret):
    assert masked(f"Use {secret}, please.") == "Use [credential], please."


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer {}",
        "Authorization: Basic {}",
        "AWS_SECRET_ACCESS_KEY={}",
        '"api_key": "{}"',
        "postgres://ada:{}@db/x",
    ],
)
def test_one_without_a_shape_is_known_by_what_comes_before_it(text):
    assert masked(text.format(BODY)) == text.format("[credential]")


@pytest.mark.parametrize(
    "text",
    [
        "The gate code is 4821#",
        "Our wifi password is Tr0ub4dor&3-correct-horse-battery",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, order 550e8400-e29b-41d4-a716-446655440000",
        "a task-specific-configuration-file-2024 for sk-learn",
        'api_key = os.environ["OPENAI_API_KEY"]',
        "http://localhost:3000?email=ada@x.com has sk-learn-tutorial-2024-final-version",
        "see https://example.org:8443/a@b",
    ],
)
def test_what_a_person_wants_remembered_is_no_credential(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<think>a < b</think>\n\nYes.", ["Yes."]),
        ("Let me see.\n</think>\nYes.", ["Yes."]),
        ("Let me see.</think>Yes.", ["Yes."]),
        ("<think>I was cut off", []),
        ("Models write `<think>` and `</think>`.", ["Models write `<think>` and `</think>`."]),
        (f"Here: ![a](data:image/png;base64,{BODY}==)", ["Here: ![a]([image/png])"]),
    ],
)
def test_reasoning_and_inline_files_are_left_out_once(ada, reply, kept):
    for _ in range(2):
        ada.thread().commit(chat_of("Well?", reply))
    assert said(ada) == ["Well?", *kept]


def test_no_part_of_a_turn_keeps_a_key_and_either_form_is_known_again(memory, ada):
    call = ToolCall("c", "login", f'{{"with": "one\\n{KEY}"}}')
    thinking = {"parts": [{"type": "thinking", "thinking": KEY}]}
    turn = [
        Message("user", f"My key is {KEY}"),
        Message("assistant", tool_calls=(call,), extra=thinking),
        Message("tool", f"{KEY} works", tool_call_id="c"),
        Message("assistant", "Done."),
    ]
    chat = ada.thread("t")
    for message in turn:
        chat.put([message])
        assert BODY.encode() not in stored_bytes(memory.folder)
    chat.add_case(Case(turn[0].content))
    tools = {tool.name: tool for tool in memory_tools(Binding(memory, space="ada"))}
    tools["remember"].run(ada, {"text": KEY + " it is"})
    tools["edit_core_memory"].run(ada, {"name": "keys", "new": KEY})
    chat.commit(turn)
    chat.commit(chat.messages())
    assert BODY.encode() not in stored_bytes(memory.folder)
    assert said(ada) == ["My key is [credential]", "Done.", "[credential] it is"]


def test_masking_can_be_turned_off_and_never_touches_what_is_added(folder, ada):
    ada.add(KEY)
    with FieldMemory(folder, mask_credentials=False) as memory:
        memory.space("ada").thread().commit(chat_of(f"Use {KEY}"))
    assert said(ada) == [KEY, f"Use {KEY}"]


def test_remembering_twice_makes_one_memory_until_it_is_forgotten(memory, ada):
    remember = next(tool for tool in memory_tools(Binding(memory, space="ada")) if tool.name == "remember")
    first, second = (remember.run(ada, {"text": "Ada likes tea."}) for _ in range(2))
    assert first == second and ada.count() == 1
    ada.archive(ada.records()[0].id)
    assert remember.run(ada, {"text": "Ada likes tea."}) != first and ada.count() == 1


def test_a_prompt_that_comes_back_as_a_history_stores_no_recalled_text(ada):
    ada.add("My locker number is 41.")
    chat = ada.thread("t")
    history = []
    for question in ("Good morning", "Which locker is mine?"):
        prompt = chat.prepare([*history, *chat_of(question)], trim=False, placement="turn")
        history = [*prompt.messages, {"role": "assistant", "content": "Well."}]
        chat.commit(history, receipt=prompt.receipt)
    assert "41" in history[-2]["content"]
    assert said(ada)[1:] == ["Good morning", "Well.", "Which locker is mine?", "Well."]
