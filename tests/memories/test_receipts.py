"""Whatever is made from a private memory is private, whichever worker stores it and however it was shown."""

import json
import re

import pytest

from fieldmem_core import FieldMemory, InputError, Message, Receipt, ToolCall
from fieldmem_core.adapting import Binding, memory_tools
from tests.helpers import Flaky, fill, ids, outage

pytestmark = pytest.mark.both_back_ends

SECRET = "The safe's combination is 4417"
ASKED = Message("user", "What is the combination of the safe?")
REPEATED = Message("assistant", "It is 4417.")
PARAPHRASED = Message("assistant", "Four, four, one, seven.")  # no word of it gives the memory away
OTHER_TURN = [Message("user", "Name a river in Peru"), Message("assistant", "The Ucayali.")]


@pytest.fixture
def bob(memory, ada):
    fill(ada).add(SECRET, id="safe", private=True)
    memory.couple("ada", "bob")
    return memory.space("bob")


@pytest.fixture
def elsewhere(memory):
    """The same space in another worker."""
    with FieldMemory(memory.folder) as other:
        yield other.space("ada")
        other._store._has_written = False


def flows(bob, text):
    return text in [hit.text for hit in bob.recall(text, 100)]


def tools_of(memory, **options):
    return {tool.name: tool for tool in memory_tools(Binding(memory, space="ada", **options))}


def searching(memory, query, **options):
    found = tools_of(memory, **options)["search_memory"].run(memory.space("ada"), {"query": query})
    call = ToolCall("1", "search_memory", json.dumps({"query": query}))
    return [Message("assistant", tool_calls=(call,)), Message("tool", found, tool_call_id="1")]


@pytest.mark.parametrize("reply", [REPEATED, PARAPHRASED], ids=["repeated", "paraphrased"])
@pytest.mark.parametrize("with_receipt", [True, False])
def test_a_reply_that_another_worker_commits_is_private_and_linked(ada, bob, elsewhere, reply, with_receipt):
    saved = ada.thread().prepare([ASKED]).receipt.to_json()
    assert "4417" not in saved
    _, stored = elsewhere.thread().commit(
        [ASKED, reply], receipt=Receipt.from_json(saved) if with_receipt else None
    )
    assert stored.private and not flows(bob, reply.content) and flows(bob, ASKED.content)
    ada.forget("safe", cascade=True)
    assert ada.get(stored.id) is None


def test_a_reply_is_linked_across_workers_where_nothing_is_private(ada, elsewhere):
    turn = [Message("user", "Do I have pets?"), Message("assistant", "A parrot, Biscuit.")]
    fill(ada).thread().prepare(turn[:1])
    _, reply = elsewhere.thread().commit(turn)
    assert not reply.private and "parrot" in ids(link.record for link in ada.links(reply.id))


def test_overlapping_turns_of_one_thread_each_keep_their_own_receipt(ada, bob):
    chat = ada.thread()
    chat.prepare([ASKED], trim=False)
    chat.prepare(OTHER_TURN[:1], trim=False)
    assert not chat.commit(OTHER_TURN, fresh=2)[1].private
    assert chat.commit([ASKED, PARAPHRASED], fresh=2)[1].private


def test_a_receipt_that_this_worker_kept_does_not_outweigh_a_newer_private_memory(ada, elsewhere):
    fill(ada).thread().prepare([ASKED])  # a turn that failed
    elsewhere.add(SECRET, private=True)
    elsewhere.thread().prepare([ASKED])
    assert ada.thread().commit([ASKED, PARAPHRASED])[1].private


def test_what_search_memory_showed_counts(memory, ada, bob):
    chat = ada.thread()
    receipt = chat.prepare(OTHER_TURN[:1]).receipt
    assert not receipt.private
    _, reply = chat.commit([OTHER_TURN[0], *searching(memory, "safe"), PARAPHRASED], receipt=receipt)
    assert reply.private
    ada.forget("safe", cascade=True)
    assert ada.get(reply.id) is None


@pytest.mark.parametrize("by", ["prompt", "tool"])
def test_a_private_memory_of_a_shared_space_counts(memory, ada, by):
    memory.space("vault").add(SECRET, private=True)
    ada.thread().prepare([ASKED], shared=["vault"] if by == "prompt" else [])
    found = searching(memory, "safe", shared=["vault"]) if by == "tool" else []
    assert ada.thread().commit([ASKED, *found, REPEATED])[1].private


@pytest.mark.parametrize("resent", [True, False])
def test_a_private_reply_in_the_window_makes_the_next_private_until_a_reset(ada, bob, elsewhere, resent):
    chat, first = ada.thread(), [ASKED, PARAPHRASED]
    chat.commit(first, receipt=chat.prepare(first[:1]).receipt)
    again = [Message("user", "In French, please"), Message("assistant", "Quatre, quatre, un, sept.")]
    assert chat.prepare(again[:1], recall=False).receipt.private
    assert elsewhere.thread().commit(first * resent + again)[1].private
    chat.reset()
    assert not chat.commit(OTHER_TURN, receipt=chat.prepare(OTHER_TURN[:1]).receipt)[1].private


def test_the_number_of_a_private_memory_counts_whatever_the_receipt_says(memory, ada, bob):
    assert ada.thread().commit([OTHER_TURN[0], REPEATED], receipt=Receipt("ada"))[1].private
    tools = tools_of(memory)
    tools["remember"].run(ada, {"text": "Dial 4417 to open it"})
    tools["remember"].run(ada, {"text": "She likes green tea"})
    assert flows(bob, "She likes green tea") and flows(bob, ada.get("tax").text)
    tools["correct_memory"].run(ada, {"id": "tax", "text": "The tax papers are behind 4417"})
    assert "4417" not in str(bob.recall("4417", 100))


def test_without_a_receipt_or_an_embedder_a_reply_is_stored_and_private(folder):
    embedder = Flaky()
    with FieldMemory(folder, embedder=embedder) as memory:
        memory.space("ada").add(SECRET, private=True)
        embedder.fault = outage
        assert memory.space("ada").thread().commit(OTHER_TURN)[1].private


@pytest.mark.parametrize("where", ["here", "elsewhere", "receipt"])
def test_an_episode_keeps_its_facts_and_privacy_when_redact_changes_its_task(folder, where):
    def redact(text):
        return text.replace("Mrs Oduya", "[name]")

    with FieldMemory(folder, redact=redact) as memory, FieldMemory(folder, redact=redact) as other:
        fill(memory.space("ada")).add(SECRET, id="safe", private=True)
        task = "open the safe with its combination for Mrs Oduya"
        receipt = memory.space("ada").context(task).receipt
        space = (memory if where == "here" else other).space("ada")
        episode = space.add_episode(task, ["turn the dial"], receipt=receipt if where == "receipt" else None)
        assert "[name]" in episode.task and episode.facts == ["safe"] and space.get(episode.id).private


def test_an_episode_is_private_if_it_was_shown_a_private_episode_or_another_spaces_fact(memory, ada):
    ada.add_episode("open the safe", ["dial 4417"], True, private=True)
    assert "4417" in ada.context("open the safe").text
    assert ada.get(ada.add_episode("open the safe", ["dial the number"]).id).private
    memory.space("vault").add(SECRET, private=True)
    hits = memory.space("vault").recall("safe")
    assert ada.get(ada.add_episode("water the ferns", ["fill the can"], facts=hits).id).private


def test_a_cached_skill_stops_flowing_when_a_private_episode_joins_it(memory, ada, elsewhere):
    def heat(thing, **options):
        steps = [f"take the {thing}", "open the microwave", f"heat the {thing}"]
        elsewhere.add_episode(f"heat the {thing}", steps, True, **options)

    memory.couple("ada", "bob")
    heat("mug")
    heat("egg")
    [skill] = elsewhere.consolidate().skills
    assert skill.id in ids(memory.space("bob").recall("heat", 100))
    heat("plate", private=True)
    assert ids(elsewhere.consolidate().skills) == [skill.id] and ada.get(skill.id).private
    assert skill.id not in ids(memory.space("bob").recall("heat", 100))


def test_feedback_in_another_worker_speaks_of_what_the_receipt_showed(ada, elsewhere):
    shown = fill(ada).context("Do I have pets?", k=1)
    assert elsewhere.feedback("Do I have pets?", passed=True, receipt=shown.receipt).expanded == ["parrot"]


def test_the_receipt_lets_another_worker_fold_the_window(ada, elsewhere):
    for n in range(12):
        turn = [Message("user", f"My passport photo {n} is old"), Message("assistant", f"Renew number {n}.")]
        elsewhere.thread().commit(turn, receipt=ada.thread().prepare(turn[:1], 260).receipt)
    assert "<earlier_conversation>" in ada.thread().prepare([], 100_000).memory


@pytest.mark.parametrize("receipt", [Receipt("bob"), "{}", {"space": "ada"}])
def test_a_wrong_receipt_is_refused_before_anything_is_written(ada, receipt):
    with pytest.raises(InputError, match="receipt"):
        ada.thread().commit(OTHER_TURN, receipt=receipt)
    assert ada.count() == 0


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"version": 2}', Receipt("a").to_json().replace("false", "0")]
)
def test_what_is_no_receipt_is_refused(text):
    with pytest.raises(InputError, match="receipt"):
        Receipt.from_json(text)


def test_a_common_word_of_a_private_memory_makes_nothing_private(memory, ada):
    ada.add("I need help with my gambling debts, and moved my savings", private=True, id="debts")
    ada.add("The standup is at 9", id="standup")
    tools_of(memory)["correct_memory"].run(ada, {"id": "standup", "text": "The standup moved to 10."})
    ada.thread().commit(
        [Message("user", "Hello"), Message("assistant", "How can I help?")], receipt=Receipt("ada")
    )
    assert [record.id for record in ada.records() if record.private] == ["debts"]


@pytest.mark.parametrize("tool", ["remember", "correct_memory"])
def test_what_the_model_writes_down_in_a_private_turn_is_private(memory, ada, bob, tool):
    note = "Dial four, four, one, seven"
    arguments = {"text": note} | ({"id": "tax"} if tool == "correct_memory" else {})
    done = Message("tool", tools_of(memory)[tool].run(ada, arguments), tool_call_id="2")
    call = Message("assistant", tool_calls=(ToolCall("2", tool, json.dumps(arguments)),))
    ada.thread().commit(
        [OTHER_TURN[0], *searching(memory, "safe"), call, done, Message("assistant", "Done.")]
    )
    assert not flows(bob, note)


def test_a_result_of_a_failed_turn_that_is_still_in_view_counts(memory, ada, bob):
    history = [OTHER_TURN[0], *searching(memory, "safe"), OTHER_TURN[0]]
    assert ada.thread().prepare(history, trim=False).receipt.private


def test_a_worker_without_the_receipt_recalls_from_the_shared_spaces_too(memory, ada, elsewhere):
    memory.space("vault").add(SECRET, private=True)
    ada.thread().prepare([ASKED], shared=["vault"])
    assert elsewhere.thread().commit([ASKED, PARAPHRASED], shared=["vault"])[1].private


def test_a_history_that_its_caller_has_summarised_stays_private(ada, bob):
    chat = ada.thread("monday")
    chat.commit([ASKED, PARAPHRASED])
    summarised = [Message("system", "They spoke of the safe."), Message("user", "Again, please")]
    assert chat.prepare(summarised, trim=False, recall=False).receipt.private


def test_each_of_several_turns_in_one_commit_is_looked_up(ada, bob):
    assert ada.thread().commit([ASKED, PARAPHRASED, *OTHER_TURN], receipt=Receipt("ada"))[1].private


def test_redact_does_not_hide_what_a_search_showed(folder):
    with FieldMemory(
        folder, redact=lambda text: re.sub(r"id=\w+|\d[\d -]{7,}\d", "[masked]", text)
    ) as memory:
        memory.space("ada").add(SECRET, private=True)
        turn = [OTHER_TURN[0], *searching(memory, "safe"), PARAPHRASED]
        assert memory.space("ada").thread().commit(turn, receipt=Receipt("ada"))[1].private


def test_an_episode_is_private_whatever_facts_it_names_and_whatever_was_recalled_since(ada, bob):
    ada.context(ASKED.content)
    ada.recall(ASKED.content, layer="episodic")
    assert ada.get(ada.add_episode(ASKED.content, ["turn the dial"], facts=["tax"]).id).private
    assert ada.get(
        ada.add_episode("tidy up", ["dust"], outcome="Found 4417", receipt=Receipt("ada")).id
    ).private
