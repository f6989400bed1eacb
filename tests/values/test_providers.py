"""Whatever we do not understand in a provider's message passes through untouched."""

import pytest

from fieldmem_core import InputError
from tests.conversation.test_commit import said

CACHED = {"cache_control": {"type": "ephemeral"}}
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
CHAT = [
    {
        "role": "user",
        "content": [
            {"type": "image_url", "image_url": {"url": "u"}},
            {"type": "text", "text": "Q", **CACHED},
        ],
    },
    {
        "role": "assistant",
        "content": None,
        "reasoning_content": "Hmm.",
        "tool_calls": [
            {"id": "c" * 1500, "type": "function", "function": {"name": "f", "arguments": "{ }"}, **SIGNED},
            {"id": "d", "type": "custom", "custom": {"name": "sql", "input": "SELECT 1"}},
        ],
    },
    {"role": "tool", "tool_call_id": "c" * 1500, "content": "1"},
    {"role": "tool", "tool_call_id": "d", "content": "2"},
    {"role": "assistant", "content": "A", "reasoning_details": [{"data": "x"}]},
]
ANTHROPIC = [
    {"role": "user", "content": "Q"},
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Hmm.", "signature": "s"},
            {"type": "tool_use", "id": "a", "name": "f", "input": {"x": None}},
            {"type": "tool_use", "id": "b", "name": "f", "input": {}},
        ],
    },
    {
        "role": "user",
        "content": [
            {
                "type": "tool_result",
                "tool_use_id": "a",
                "content": [{"type": "text", "text": "1"}, {"type": "image"}],
            },
            {"type": "tool_result", "tool_use_id": "b", "content": "2", "is_error": True, **CACHED},
        ],
    },
    {"role": "assistant", "content": [{"type": "text", "text": "A", "citations": [{"cited_text": "1"}]}]},
]
RESPONSES = [
    {"role": "user", "content": [{"type": "input_text", "text": "Q"}]},
    {
        "type": "reasoning",
        "id": "rs_1",
        "summary": [],
        "content": [{"type": "reasoning_text", "text": "Hmm."}],
    },
    {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "f", "arguments": "{}"},
    {"type": "custom_tool_call", "call_id": "b", "name": "sql", "input": "SELECT 1"},
    {"type": "function_call_output", "call_id": "a", "output": "1"},
    {"type": "custom_tool_call_output", "call_id": "b", "output": "2"},
    {"type": "web_search_call", "id": "ws_1", "status": "completed"},
    {
        "type": "message",
        "id": "msg_1",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "A"}],
    },
]


@pytest.mark.parametrize("history", [CHAT, ANTHROPIC, RESPONSES], ids=["chat", "anthropic", "responses"])
def test_a_turn_comes_back_as_it_was_given_and_from_the_window(ada, history):
    for trim in (True, False):
        assert ada.thread().prepare(history, trim=trim, recall=False).messages == history
    ada.thread().commit(history, fresh=len(history))
    assert ada.thread().prepare(recall=False).messages == history
    assert said(ada) == ["Q", "A"] and "f(" in ada.records(layer="episodic")[0].text
    ada.update(ada.records(role="assistant")[0].id, "B")
    assert str(ada.thread().prepare(recall=False).messages[-1]) == str(history[-1]).replace("'A'", "'B'")


def test_system_messages_keep_their_marks_and_their_places(ada):
    ada.set_block("user", "Ada")
    system = {"role": "system", "content": [{"type": "text", "text": "Be brief.", **CACHED}]}
    later = {"role": "system", "content": "Now speak French."}
    history = [system, *ANTHROPIC, later, {"role": "user", "content": "Go on"}]
    first, *rest = ada.thread().prepare(history).messages
    assert first["content"][0] == system["content"][0] and "Ada" in first["content"][1]["text"]
    assert rest == history[1:]
    filler = [{"role": role, "content": "word " * 30} for role in ("user", "assistant") * 9]
    assert "Now speak French." in str(ada.thread().prepare([*history, *filler], 300).messages[0])


@pytest.mark.parametrize("bad", [{"choices": []}, {"role": "user", "content": [{"type": "text", "text": 3}]}])
def test_anything_else_is_refused_by_its_number(ada, bad):
    with pytest.raises(InputError, match="Message 1"):
        ada.thread().commit([CHAT[0], bad])
