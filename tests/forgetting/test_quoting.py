"""A quote is cut out of what models and tools wrote, and the rest stays."""

import json

import pytest

from fieldmem_core import Case, Message, RecordedCall, ToolCall
from fieldmem_core.adapting import Binding, memory_tools
from tests.helpers import stored_bytes

pytestmark = pytest.mark.both_back_ends

ADDRESS = "I live at 14 Alder Row, Bristol"
LONG = " ".join(f"clause{n} of the lease binds the tenant" for n in range(32))


def looked_up(result, arguments="{}", reply="Done.", question="Look it up"):
    call = ToolCall("1", "look", arguments)
    return [
        Message("user", question),
        Message("assistant", tool_calls=(call,)),
        Message("tool", result, tool_call_id="1"),
        Message("assistant", reply),
    ]


def teach(space, *steps):
    for thing in ("bagel", "potato"):
        space.add_episode(f"heat a {thing}", [f"take {thing}", *steps], True, id=thing, facts=[])
    return space.consolidate().skills


def test_a_common_word_takes_nothing_along(memory, ada):
    bob = memory.space("bob")
    memory.couple("bob", "ada")
    bob.add_many([{"text": "password"}, {"text": "reset the password"}])
    skills = teach(ada, "reset the password", "press continue")
    ada.set_block("task", "Ask for the password\nThen continue")
    before = ada.records(None), ada.blocks()
    assert ada.forget(ada.add("continue").id) == 1 and bob.erase() == 2
    assert (ada.records(None), ada.blocks()) == before and ada.skills() == skills


@pytest.mark.parametrize(
    ("block", "kept"),
    [
        (
            "Ada, a pilot, lives at 14 Alder Row, Bristol. Likes tea",
            "Ada, a pilot, lives [forgotten]. Likes tea",
        ),
        ("Address: 14 Alder Row,\nBristol\nLikes tea", "Address: [forgotten]\nLikes tea"),
        (f"Likes tea\n{ADDRESS}.\nFlies gliders", "Likes tea\nFlies gliders"),
    ],
)
def test_a_block_loses_only_the_address(ada, block, kept):
    ada.set_block("user", block)
    ada.forget(ada.add(ADDRESS).id)
    assert ada.blocks() == {"user": kept}


@pytest.mark.parametrize("told", ["我对花生严重过敏", "私の住所は東京都港区です", LONG], ids=len)
def test_a_quote_in_running_text_reaches_no_prompt_even_when_it_is_resent(ada, folder, told):
    memory = ada.add(told)
    sign = " " * told.isascii()
    turn = looked_up(
        f"前文{sign}{told}{sign}後文", json.dumps({"note": f"前{sign}{told}", "day": 3}), f"{told}!"
    )
    chat = ada.thread()
    chat.commit(turn)
    ada.forget(memory.id)
    for history in ([], turn, chat.messages()):
        assert chat.commit(history) == []
        _, call, result, reply = chat.prepare(history).turns
        assert json.loads(call.tool_calls[0].arguments) == {"note": f"前{sign}[forgotten]", "day": 3}
        assert (result.content, reply.content) == (f"前文{sign}[forgotten]{sign}後文", "[forgotten]!")
    assert len(chat.messages()) == 4
    stored = stored_bytes(folder)
    assert told[:20].encode() not in stored and json.dumps(told[:20])[1:-1].encode() not in stored


def test_a_block_of_thinking_that_quotes_it_goes_and_the_other_parts_stay(ada, folder):
    image = {"type": "image_url", "image_url": {"url": "parrot.png"}}
    thinking = {"type": "thinking", "thinking": f"She said {ADDRESS}", "signature": "abc"}
    said = [
        {"role": "user", "content": "Draw it"},
        {"role": "assistant", "content": [thinking, {"type": "text", "text": "Here."}, image]},
    ]
    ada.add(ADDRESS, id="home")
    ada.thread().commit(said)
    ada.forget("home")
    for history in ([], said):
        assert ada.thread().prepare(history).messages[-1]["content"] == [
            {"type": "text", "text": "Here."},
            image,
        ]
    assert b"Alder" not in stored_bytes(folder)


def test_a_fork_of_the_thread_does_not_bring_a_quote_back(ada, folder):
    turn = [message.alter(id=f"m{n}") for n, message in enumerate(looked_up(f"Found: {ADDRESS}"))]
    ada.add(ADDRESS, id="home")
    ada.thread("first").commit(turn)
    ada.forget("home")
    ada.thread("fork").commit(turn)
    assert ada.thread("fork").messages()[2].content == "Found: [forgotten]"
    assert b"Alder" not in stored_bytes(folder)


def test_an_episode_and_its_skill_lose_the_quote_and_go_on_working(ada, folder):
    ada.add("The oven's code is QX48213", id="code")
    (skill,) = teach(ada, 'unlock(code="QX48213")', "press start")
    assert ada.forget("code") == 1
    assert ada.episode("bagel").steps == ["take bagel", 'unlock(code="[forgotten]")', "press start"]
    assert [each.id for each in ada.skills("heat a mug")] == [skill.id]
    assert b"qx48213" not in stored_bytes(folder).lower()
    assert [each.id for each in ada.consolidate().skills] == [skill.id]


def test_what_the_user_said_elsewhere_stays_and_so_do_its_quotes(ada):
    task = "Send the quarterly report for Acme Corp to Dana Whitfield in Leeds"
    first, second = (ada.thread(name).commit(looked_up("Sent", question=task))[0] for name in "ab")
    ada.set_block("user", "Reports to Dana Whitfield in Leeds")
    assert ada.forget(first.id) == 2  # with its episode
    assert ada.get(second.id).text == task and ada.blocks() == {"user": "Reports to Dana Whitfield in Leeds"}
    assert task in ada.records(layer="episodic")[0].text
    ada.forget(second.id)
    assert ada.blocks() == {"user": "Reports [forgotten]"}


def test_forgetting_a_reply_leaves_the_phrases_of_other_replies(ada):
    phrase = (
        "Is there anything else regarding billing, shipping, returns or warranty claims to sort out today?"
    )
    for n in range(2):
        _, reply = ada.thread(f"t{n}").commit([Message("user", "Hi"), Message("assistant", f"{n}. {phrase}")])
    ada.forget(reply.id)
    assert [record.text for record in ada.records(role="assistant")] == [f"0. {phrase}"]


def test_a_models_note_that_is_only_the_quote_goes(ada):
    ada.add(ADDRESS, id="home")
    ada.add(f"{ADDRESS}.", role="assistant", verified=False)
    ada.add("Ada flies gliders, at 14 Alder Row", role="assistant", verified=False)
    assert ada.forget("home") == 2
    assert [record.text for record in ada.records()] == ["Ada flies gliders, [forgotten]"]


def test_a_case_keeps_its_shape(ada):
    ada.add("My card is 4111111111111111", id="card")
    ada.add_case(
        Case("pay", tool_calls=[RecordedCall("pay", {"card": 4111111111111111, "sum": 12}, "ok")], id="c")
    )
    ada.forget("card")
    assert ada.cases()[0].tool_calls == (RecordedCall("pay", {"card": "[forgotten]", "sum": 12}, "ok"),)


@pytest.mark.parametrize("how", ["forget", "erase"])
def test_a_search_result_loses_the_line_of_even_a_short_memory(memory, ada, folder, how):
    reader = ada if how == "forget" else memory.space("bob")
    memory.couple("ada", "bob")
    ada.add("lupus", id="ill")
    reader.add("The flare gun is in the boat")
    search = memory_tools(Binding(memory, space="ada"))[0]
    reader.thread().commit(looked_up(search.run(reader, {"query": "lupus flare"})))
    ada.forget("ill") if how == "forget" else ada.erase()
    assert "flare gun" in reader.thread().messages()[2].content and b"lupus" not in stored_bytes(folder)


def test_what_a_model_finds_and_deletes_in_one_turn_is_not_stored_with_that_turn(memory, ada, folder):
    ada.thread("first").commit(
        [Message("user", ADDRESS, id="home"), Message("assistant", "Alder Row, noted.")]
    )
    tools = {tool.name: tool for tool in memory_tools(Binding(memory, space="ada"), allow_delete=True)}
    turn = [Message("user", "Forget my address")]
    for name, arguments in (("search_memory", {"query": "address"}), ("forget_memory", {"id": "home"})):
        turn.append(Message("assistant", tool_calls=(ToolCall(name, name, json.dumps(arguments)),)))
        turn.append(Message("tool", tools[name].run(ada, arguments), tool_call_id=name))
    turn.append(Message("assistant", "I have forgotten that you live at 14 Alder Row."))
    for _ in range(2):
        ada.thread().commit(turn)
        assert "Alder" not in str(ada.thread().prepare(turn).messages) and b"Alder" not in stored_bytes(
            folder
        )


def test_a_result_full_of_backslashes_is_searched(ada):
    ada.thread().commit(looked_up("\\" * 330_000 + " " + ADDRESS))
    ada.forget(ada.add(ADDRESS).id)
    assert ada.thread().messages()[2].content == "\\" * 330_000 + " [forgotten]"
