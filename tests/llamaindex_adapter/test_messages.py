import base64
import json

import pytest
from llama_index.core.base.llms.types import ImageBlock, TextBlock, ThinkingBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import ToolSelection

from fieldmem_core import FieldMemory, InputError, Message, ToolCall
from fieldmem_llamaindex import FieldChatMemory
from tests.llamaindex_adapter.scripted import LOCKER, QUESTION, assistant, result, stored, text_of, user

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SHAPES = {
    "block": lambda id, given: ToolCallBlock(tool_call_id=id, tool_name="f", tool_kwargs=given),
    "openai": lambda id, given: {"id": id, "function": {"name": "f", "arguments": json.dumps(given)}},
    "anthropic": lambda id, given: {"id": id, "type": "tool_use", "name": "f", "input": given},
    "bedrock": lambda id, given: {"toolUseId": id, "name": "f", "input": given},
    "gemini": lambda id, given: {"id": id, "name": "f", "args": given, "thought_signature": b"\xff\x00"},
}


def calling(shape, *made):
    if shape == "block":
        return ChatMessage(role="assistant", blocks=list(made))
    return ChatMessage(role="assistant", additional_kwargs={"tool_calls": list(made)})


def calls_in(message):
    blocks = [block for block in message.blocks if isinstance(block, ToolCallBlock)]
    older = message.additional_kwargs.get("tool_calls", [])
    return [(b.tool_call_id, json.dumps(b.tool_kwargs)) for b in blocks] + [
        (call["id"], call["function"]["arguments"]) for call in older
    ]


def words(messages):
    arguments = " ".join(arguments for message in messages for _, arguments in calls_in(message))
    return len(f"{text_of(messages)} {arguments}".split())


@pytest.fixture
def chat(memory):
    return FieldChatMemory.from_defaults(memory, space="ada")


@pytest.fixture
def by_words(folder):
    with FieldMemory(folder, tokenizer=lambda text: len(text.split())) as memory:
        yield memory


def test_images_and_thinking_come_back_in_place_and_are_not_indexed(chat, ada):
    thinking = ThinkingBlock(content="private musing", additional_information={"signature": b"\xfe"})
    turn = [
        ChatMessage(
            role="user", blocks=[TextBlock(text="Look."), ImageBlock(image=PNG), TextBlock(text=LOCKER)]
        ),
        ChatMessage(role="assistant", blocks=[thinking, TextBlock(text="Noted.")]),
        ChatMessage(role="user", blocks=[ImageBlock(image=PNG)]),
        ChatMessage(role="model", content="A dot."),
    ]
    chat.put_messages(turn)
    assert chat.get_all() == chat.get() == turn
    assert stored(ada) == ["A dot.", f"Look.\n{LOCKER}", "Noted."]
    hit = ada.recall(QUESTION)[0]
    ada.update(hit.id, "Locker 52")
    assert chat.get_all()[0].blocks == [TextBlock(text="Locker 52"), ImageBlock(image=PNG)]


def test_an_image_whose_file_is_gone_is_left_out(chat, tmp_path, caplog):
    path = tmp_path / "dot.png"
    path.write_bytes(PNG)
    chat.put(ChatMessage(role="user", blocks=[TextBlock(text=LOCKER), ImageBlock(path=path)]))
    assert chat.get()[0].blocks[1].path == path
    path.unlink()
    assert chat.get() == [user(LOCKER)]
    assert "no longer be read" in caplog.text


@pytest.mark.parametrize("shape", SHAPES)
def test_tool_calls_and_results_keep_their_providers_shape(chat, shape):
    call = calling(shape, SHAPES[shape]("c1", {"city": "Zürich"}))
    turn = [user("Weather?"), call, result("c1", "Rain", name="f", status="success"), assistant("Rain.")]
    chat.put_messages(turn)
    assert chat.get() == turn


def test_calls_given_both_ways_or_as_objects_are_one_call(chat):
    call = calling("block", SHAPES["block"]("c1", {"n": 1}))
    selection = ToolSelection(tool_id="c1", tool_name="f", tool_kwargs={"n": 1})
    call.additional_kwargs["tool_calls"] = [selection]
    chat.put_messages([user("Go"), call, result("c1", "ok"), assistant("Done.")])
    back = chat.get()[1]
    assert (back.blocks, back.additional_kwargs) == (call.blocks, {"tool_calls": [selection.model_dump()]})


def test_a_thread_written_without_llamaindex_is_read(chat, ada):
    call = Message("assistant", tool_calls=(ToolCall("c1", "f", '{"n": 1}'),))
    ada.thread().put([Message("user", "Go"), call, Message("tool", "ok", tool_call_id="c1")])
    assert chat.get()[1] == calling("block", SHAPES["block"]("c1", {"n": 1}))


def test_what_is_no_message_or_no_call_is_refused(chat):
    with pytest.raises(InputError, match="ChatMessage"):
        chat.put("hello")
    with pytest.raises(InputError, match="names no tool"):
        chat.put(calling("openai", {"id": "c1"}))


@pytest.mark.parametrize("shape", ["block", "openai"])
def test_a_huge_tool_argument_is_cut_to_the_budget(by_words, shape):
    chat = FieldChatMemory.from_defaults(by_words, space="ada", max_tokens=200)
    call = calling(shape, SHAPES[shape]("c1", {"text": "word " * 3000}))
    chat.put_messages([user("Save it"), call, result("c1", "Saved")])
    shown = chat.get()
    assert [message.role for message in shown] == ["user", "assistant", "tool"]
    assert 100 < words(shown) <= 200
    assert words(chat.get(initial_token_count=120)) <= 80


@pytest.mark.parametrize("shape", ["block", "openai"])
def test_parallel_calls_are_valid_at_every_budget(by_words, shape):
    chat = FieldChatMemory.from_defaults(by_words, space="ada", max_tokens=160)
    both = calling(shape, *(SHAPES[shape](id, {"city": id}) for id in ("a", "b", "unanswered")))
    results = [result("a", "Rain " * 10), result("b", "Sun " * 10), result("stray", "Fog")]
    chat.put_messages([user("Weather?"), both, *results, assistant("Mixed."), user("Thanks")])
    kept = set()
    for taken in range(160):
        shown, waiting = chat.get(initial_token_count=taken), set()
        assert words(shown) <= 160 - taken
        for message in shown:
            if message.role == "tool":
                waiting.remove(message.additional_kwargs["tool_call_id"])
            else:
                assert not waiting
                waiting = {id for id, _ in calls_in(message)}
        assert not waiting
        kept.add(sum(message.role == "tool" for message in shown))
    assert kept == {0, 2}


def test_calls_without_ids_are_answered_by_the_tools_name(chat):
    made = [{"function": {"name": "f", "arguments": {"city": city}}} for city in ("Oslo", "Rome")]
    turn = [user("Weather?"), calling("ollama", *made), result("f", "Rain"), result("f", "Sun")]
    chat.put_messages(turn)
    assert chat.get() == turn
