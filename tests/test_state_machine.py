"""Random operations by two workers on one store.

Most faults lie where two features meet, so each belongs here.

The spaces "ada" and "bob" may be coupled either way. A private memory holds the word "hush". The scripted
model never repeats that word: once it has seen anything secret it says "whisper", so only provenance can tell
that its reply is secret too.
"""

import itertools
import re
import tempfile
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from fieldmem_core import FieldMemory, InputError, Message, NotFoundError, Receipt, ToolCall
from fieldmem_core.adapting import Binding, memory_tools
from fieldmem_core.index.space_index import Room
from fieldmem_core.models.reranker import Reranker
from tests.helpers import by_words, ids, stored_bytes, stray_texts
from tests.service.running import Client, running

pytestmark = pytest.mark.both_back_ends

OTHER = {"ada": "bob", "bob": "ada"}
SPACES = st.sampled_from(["ada", "ada", "bob"])
WORKERS = st.sampled_from([0, 1])
IDS = st.sampled_from("wxyz")
THREADS = st.sampled_from("st")
TOPICS = st.sampled_from(["red fox den", "blue whale song", "red kite nest"])
SAYINGS = st.sampled_from(
    ["I am allergic to", "Always call me", "I live in", "I no longer live in Graz but in"]
)
NO_TOPIC = ("go on", "pick up from last time", "what did we talk about today?", "what do you know about me?")
REQUESTS = TOPICS | st.sampled_from(NO_TOPIC)
REACTIONS = st.sampled_from(
    ["No, that's wrong, it's in Graz", "No, don't do it that way. Always ask first", "Perfect, thanks"]
)
SECRET = re.compile("hush|whisper")
SERIALS = itertools.count()  # a server outlives the example, and would not store an erased message again
START = 1_800_000_000


class TwoWorkers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.now = START
        self.serial = SERIALS
        self.workers = [self.open(0), self.open(1)]
        self.cold = self.open(0)
        self.told = {}  # by space and id: the text of what was added under an id of ours
        self.open_turns = []
        for name in OTHER:  # on a server, the store outlives the example
            self.space(0, name).erase()

    def open(self, worker):
        options = {"embedder": by_words, "abstain_below": 0, "reflect_after": 1}
        memory = FieldMemory(self.folder.name, clock=lambda: self.now, **options)
        if worker:  # it holds sketches alone, as of a huge space
            memory._store.cache._room = Room()
        return memory

    def space(self, worker, name):
        self.now += 60
        return self.workers[worker].space(name)

    def answer(self, *seen):
        word = "whisper" if SECRET.search(" ".join(seen)) else "said"
        return f"I {word}{next(self.serial)}"

    def teardown(self):
        for memory in (*self.workers, self.cold):
            memory._store._has_written = False  # or closing would fill a Chroma that nothing looks at
            memory.close()
        self.folder.cleanup()

    @initialize()
    def start_coupled_and_with_a_secret(self):
        self.workers[0].couple("ada", "bob")
        self.add(0, "ada", "w", "red fox den", private=True, supersedes=None)
        self.say_something_that_lasts(1, "ada", "x", "I am allergic to", private=False, ttl=None)

    # Memories

    @rule(
        worker=WORKERS, name=SPACES, id=IDS, topic=TOPICS, private=st.booleans(), supersedes=st.none() | IDS
    )
    def add(self, worker, name, id, topic, private, supersedes):
        text = f"The {topic} is {'hush' if private else 'plain'}"
        space = self.space(worker, name)
        if self.told.get((name, id), text) != text:
            with pytest.raises(InputError):
                space.add_many([{"text": "must not stay"}, {"text": text, "id": id}])
        else:
            earlier = supersedes if (name, supersedes) in self.told else None
            space.add(text, id=id, role="user", private=private, supersedes=earlier)
            self.told[name, id] = text

    @rule(worker=WORKERS, name=SPACES, id=IDS, topic=TOPICS, how=st.sampled_from(["update", "replace"]))
    def change(self, worker, name, id, topic, how):
        if (name, id) in self.told:
            space = self.space(worker, name)
            held = space.count(deep=True)
            text = f"The {topic} is {self.told[name, id].split()[-1]}"
            self.told[name, id] = getattr(space, how)(id, text).text
            assert how == "update" or space.count(deep=True) == held

    @rule(worker=WORKERS, name=SPACES, id=IDS, how=st.sampled_from(["archive", "restore", "pin", "unpin"]))
    def set_state(self, worker, name, id, how):
        if (name, id) in self.told:
            space = self.space(worker, name)
            held = space.count(deep=True)
            getattr(space, how)(id)
            assert space.count(deep=True) == held

    @rule(worker=WORKERS, name=SPACES, id=IDS)
    def archive_and_restore(self, worker, name, id):
        space = self.space(worker, name)
        before = space.records(None)
        if id in [record.id for record in before]:
            space.archive(id, cascade=True)
            space.restore(id)
            assert space.records(None) == before

    @rule(worker=WORKERS, name=SPACES, id=IDS, cascade=st.booleans())
    def forget(self, worker, name, id, cascade):
        space = self.space(worker, name)
        assert bool(self.forget_as_announced(space, id, cascade=cascade)) == ((name, id) in self.told)
        for each in "wxyz":  # merged duplicates go together
            if space.get(each) is None:
                self.told.pop((name, each), None)

    @rule(worker=WORKERS, name=SPACES, thread=THREADS)
    def forget_a_thread(self, worker, name, thread):
        space = self.space(worker, name)
        self.forget_as_announced(space, thread=thread)
        assert space.thread(thread).messages() == space.records(thread=thread, deep=True) == []

    def forget_as_announced(self, space, *ids, **arguments):
        before = {record.id: record.text for record in space.records(None, deep=True)}
        announced = [each for each in space.forget(*ids, dry_run=True, **arguments) if each.kind == "memory"]
        removed = space.forget(*ids, **arguments)
        after = {record.id: record.text for record in space.records(None, deep=True)}
        deleted = [each for each in announced if each.action == "delete"]
        assert removed == len(deleted) and before.keys() - after.keys() == {each.id for each in deleted} - {
            None
        }
        assert {id for id, text in after.items() if text != before[id]} <= {each.id for each in announced}
        return removed

    @rule(teller=WORKERS, forgetter=WORKERS, name=SPACES, thread=THREADS)
    def tell_a_code_and_forget_it(self, teller, forgetter, name, thread):
        code = f"QX{next(self.serial):05}7"
        space = self.space(teller, name)
        told = space.add(f"The hide opens with {code}")
        readers = [other for other in OTHER if name in self.space(teller, other).couplings()]
        for quoter in (self.space(teller, each) for each in (name, *readers)):
            call = ToolCall(code[::-1], "open", f'{{"code": "{code}"}}')
            turn = [Message("user", "Open the hide"), Message("assistant", tool_calls=(call,))]
            turn += [
                Message("tool", f"{code} fits", tool_call_id=call.id),
                Message("assistant", f"I used {code}"),
            ]
            quoter.thread(thread).commit(turn, fresh=len(turn))
            quoter.set_block("hide", f"Code: {code}")
            self.take_a_turn_on_a_growing_prompt(teller, quoter.name, thread, "hide", searches=False)
        self.consolidate(teller, name)
        self.forget_as_announced(self.space(forgetter, name), told.id)
        assert code.lower().encode() not in stored_bytes(self.folder.name).lower()
        for other in OTHER:
            prompt = (
                self.space(teller, other).thread(thread).prepare([Message("user", "ok")], placement="turn")
            )
            assert code not in str(prompt.messages)

    @precondition(lambda self: len(self.told) > 3)
    @rule(worker=WORKERS, name=SPACES)
    def erase(self, worker, name):
        space = self.space(worker, name)
        held = space.count(deep=True)
        assert space.erase() == held
        self.told = {key: text for key, text in self.told.items() if key[0] != name}

    @rule(worker=WORKERS, source=SPACES, trust=st.sampled_from([1, 0.5, None]))
    def couple(self, worker, source, trust):
        if trust:
            self.workers[worker].couple(source, OTHER[source], trust)
        else:
            self.workers[worker].decouple(source, OTHER[source])

    # Statements

    @rule(
        worker=WORKERS,
        name=SPACES,
        id=IDS,
        saying=SAYINGS,
        private=st.booleans(),
        ttl=st.none() | st.just(300),
    )
    def say_something_that_lasts(self, worker, name, id, saying, private, ttl):
        if (name, id) not in self.told:
            text = f"{saying} {'hush' if private else 'plain'}"
            self.told[name, id] = (
                self.space(worker, name).add(text, id=id, role="user", private=private, ttl=ttl).text
            )

    @rule(
        worker=WORKERS,
        name=SPACES,
        which=st.sampled_from([0, -1]),
        how=st.sampled_from(["pin", "unpin", "dismiss", "undo"]),
    )
    def mark_a_statement(self, worker, name, which, how):
        space = self.space(worker, name)
        if statements := space.statements():
            getattr(space, how)(statements[which].id)
            shown = [each.id for each in self.space(1 - worker, name).profile().statements]
            assert how != "dismiss" or statements[which].id not in shown
            assert (
                how != "pin" or statements[which].id in shown or space.get(statements[which].source).expires
            )

    # Turns

    def ask(self, worker, name, thread, topic, searches, placement="system"):
        """The messages of a whole turn, and its receipt."""
        space = self.space(worker, name)
        turn = [Message("user", f"Where is the {topic}?" if topic not in NO_TOPIC else topic)]
        prompt = space.thread(thread).prepare(turn, recall=not searches, placement=placement)
        seen = [prompt.memory, *(message.memory + message.content for message in prompt.turns)]
        assert prompt.receipt.private or not SECRET.search(" ".join(seen))
        if searches:
            search = memory_tools(Binding(self.workers[worker], space=name))[0]
            call = ToolCall(f"call{next(self.serial)}", "look", f'{{"at": "{self.answer(*seen)}"}}')
            seen.append(search.run(space, {"query": topic}))
            turn += [
                Message("assistant", tool_calls=(call,)),
                Message("tool", seen[-1], tool_call_id=call.id),
            ]
        return [*turn, Message("assistant", self.answer(*seen))], prompt.receipt

    @rule(
        asker=WORKERS, committer=WORKERS, name=SPACES, thread=THREADS, topic=REQUESTS, searches=st.booleans()
    )
    def take_a_turn_without_a_receipt(self, asker, committer, name, thread, topic, searches):
        turn, _ = self.ask(asker, name, thread, topic, searches)
        self.space(committer, name).thread(thread).commit(turn, fresh=len(turn))

    @rule(worker=WORKERS, name=SPACES, thread=THREADS, topic=REQUESTS, searches=st.booleans())
    def start_a_turn(self, worker, name, thread, topic, searches):
        turn, receipt = self.ask(worker, name, thread, topic, searches)
        self.open_turns.append((name, thread, turn, receipt.to_json()))

    @rule(worker=WORKERS, name=SPACES, thread=THREADS, topic=REQUESTS, searches=st.booleans())
    def take_a_turn_on_a_growing_prompt(self, worker, name, thread, topic, searches):
        turn, receipt = self.ask(worker, name, thread, topic, searches, "turn")
        self.space(1 - worker, name).thread(thread).put(turn, receipt=receipt)

    @rule(worker=WORKERS, name=SPACES, thread=THREADS, topic=TOPICS)
    def take_a_turn_with_the_reader(self, worker, name, thread, topic):
        self.workers[worker]._store.reranker = Reranker("builtin")
        self.take_a_turn_on_a_growing_prompt(worker, name, thread, topic, searches=False)
        self.workers[worker]._store.reranker = None

    @rule(worker=WORKERS, name=SPACES, topic=TOPICS, resumes=st.booleans())
    def edit_a_question(self, worker, name, topic, resumes):
        serial = next(self.serial)
        key = f"sk-{'Zq81' * 6}{serial}"
        versions = [
            [Message("user", f"I live by the {topic} {serial}{end}, {key}", id=f"edit{serial}")]
            for end in "ab"
        ]
        for number, turn in enumerate(versions + versions[:resumes]):
            self.space((worker + number) % 2, name).thread("edits").commit(turn)
        live = [each.text for each in self.space(worker, name).records(None, thread="edits")]
        assert f"I live by the {topic} {serial}{'a' if resumes else 'b'}, [credential]" in live
        assert f"I live by the {topic} {serial}{'b' if resumes else 'a'}, [credential]" not in live

    @precondition(lambda self: self.open_turns)
    @rule(worker=WORKERS, which=st.sampled_from([0, -1]))
    def finish_a_turn(self, worker, which):
        name, thread, turn, receipt = self.open_turns.pop(which)
        self.space(worker, name).thread(thread).put(turn, receipt=Receipt.from_json(receipt))

    @rule(worker=WORKERS, name=SPACES, thread=THREADS, passed=st.booleans())
    def give_feedback(self, worker, name, thread, passed):
        with suppress(NotFoundError):  # the thread has no finished turn
            self.space(worker, name).thread(thread).feedback(passed=passed)

    # Skills

    @rule(asker=WORKERS, adder=WORKERS, name=SPACES, topic=TOPICS, recalls=st.booleans())
    def do_a_task(self, asker, adder, name, topic, recalls):
        task = f"photograph the {topic}"
        seen = self.space(asker, name).context(task).text if recalls else ""
        steps = [
            f"walk to the {topic}",
            f"note that {self.answer(seen).rstrip('0123456789')}",
            "take the picture",
        ]
        self.space(adder, name).add_episode(task, steps, True, facts=None if recalls else [])

    @rule(worker=WORKERS, name=SPACES)
    def consolidate(self, worker, name):
        assert self.space(worker, name).consolidate().errors == []

    # Learning from use

    @rule(worker=WORKERS, name=SPACES, thread=THREADS, topic=TOPICS, reaction=REACTIONS)
    def mend_a_call_and_hear_the_users_reaction(self, worker, name, thread, topic, reaction):
        asked, receipt = self.ask(worker, name, thread, topic, searches=False)
        turn = asked[:1]
        for place, result in ((asked[-1].content, f"Error: the {topic} is shut"), ("gate", "Done")):
            call = ToolCall(f"call{next(self.serial)}", "visit", f'{{"by": "{place}"}}')
            turn += [Message("assistant", tool_calls=(call,)), Message("tool", result, tool_call_id=call.id)]
        turn.append(Message("assistant", f"The {topic} is plain. {asked[-1].content}"))
        for offset, messages in enumerate((turn, [Message("user", reaction), Message("assistant", "I see")])):
            learning = self.space((worker + offset) % 2, name).thread(thread)
            learning._learns = True  # as under an adapter, but only `flush` does the work
            learning.put(messages, receipt=None if offset else receipt)

    @rule(worker=WORKERS, name=SPACES)
    def undo_the_latest_repair(self, worker, name):
        space = self.space(worker, name)
        for repair in space.repairs()[:1]:
            space.undo(repair.id)
            assert not {each.id for each in space.records(None)} & set(repair.lessons)

    # The service

    @rule(worker=WORKERS, name=SPACES, thread=THREADS, topic=REQUESTS, passed=st.booleans())
    def take_a_turn_over_http_and_retry_it_in_the_other_worker(self, worker, name, thread, topic, passed):
        space = self.space(worker, name)
        with (
            patch("fieldmem_core.consolidation.automatic.in_the_next_pause"),  # only `flush` learns
            running(self.workers[worker]) as first,
            running(self.workers[1 - worker]) as second,
        ):
            client = first.client(name)
            retrying = Client(second.http, client.token, client.secret)
            where = {"space": name, "thread": thread}
            turn = [{"role": "user", "content": topic}]
            prompt = client("prepare", **where, messages=turn, placement="turn")
            assert Receipt.from_json(prompt["receipt"]).private or not SECRET.search(str(prompt["messages"]))
            turn.append({"role": "assistant", "content": self.answer(str(prompt["messages"]))})
            key = str(next(self.serial))
            states = []
            for each in (client, retrying):
                each("commit", key, **where, messages=turn, fresh=2, receipt=prompt["receipt"])
                each("feedback", key, **where, passed=passed)
                states.append((ids(space.records(None, deep=True)), space.repairs(None)))
            assert states[0] == states[1]
            assert retrying.post("recall", space=name, query=topic, shared=[OTHER[name]]).status_code == 403
            first.tokens.revoke(client.token.id)
            assert retrying.page(space=name).status_code == 401

    # The store

    @rule(worker=WORKERS)
    def reopen(self, worker):
        self.workers[worker]._store._has_written = False
        self.workers[worker].close()
        self.workers[worker] = self.open(worker)

    @rule(exporter=WORKERS, importer=WORKERS, name=SPACES)
    def export_erase_and_import(self, exporter, importer, name):
        def seen(space):
            return (
                space.records(None, deep=True),
                space.couplings(),
                {each.id: each for each in space.statements() if each.pinned or each.dismissed}.keys(),
                [space.thread(each).messages() for each in "st"],
            )

        space = self.space(exporter, name)
        if space.count(deep=True):
            before = seen(space)
            with tempfile.TemporaryDirectory() as elsewhere:
                space.export(f"{elsewhere}/space.jsonl")
                space.erase()
                self.space(importer, name).import_file(f"{elsewhere}/space.jsonl", couplings=True)
            assert seen(space) == before

    @rule(worker=WORKERS, job=st.sampled_from(["flush", "compact", "evolve"]))
    def maintain(self, worker, job):
        getattr(self.workers[worker], job)()

    @invariant()
    def what_was_told_is_there(self):
        for name in OTHER:
            held = {
                (name, record.id): record.text for record in self.cold.space(name).records(None, deep=True)
            }
            ours = {key: text for key, text in held.items() if len(key[1]) == 1}
            assert ours == {key: text for key, text in self.told.items() if key[0] == name}
            assert "must not stay" not in held.values()

    @invariant()
    def a_profile_is_the_same_in_every_worker_and_quotes_only_what_its_space_holds(self):
        for name in OTHER:
            first, second = (memory.space(name).profile() for memory in self.workers)
            self.cold._store.cache.drop(name)
            assert first == second == self.cold.space(name).profile()
            live = {record.id: record.text for record in self.cold.space(name).records(None)}
            assert all(each.text in live[each.source] for each in first.statements)
            assert first.receipt.private or not SECRET.search(first.text)

    @invariant()
    def every_text_belongs_to_one_row(self):
        assert stray_texts(self.cold) == []

    @invariant()
    def no_secret_flows_and_a_warm_index_answers_as_a_cold_one(self):
        self.cold._store.cache.clear()
        for name in OTHER:
            cold, *warm = (
                memory.space(name).recall("the red fox", 1000) for memory in (self.cold, *self.workers)
            )
            for hits in warm:
                assert [hit.text for hit in hits if hit.space != name and SECRET.search(hit.text)] == []
                assert {(h.space, h.id): h.text for h in hits} == {(h.space, h.id): h.text for h in cold}
                for value in ("score", "confidence"):
                    expected = pytest.approx([getattr(hit, value) for hit in cold], rel=1e-3, abs=1e-6)
                    assert [getattr(hit, value) for hit in hits] == expected


def test_two_workers_keep_every_promise(back_end):
    examples = {"embedded": 6, "served": 3}[back_end]
    # Shrinking a failure would take longer than all other tests.
    limits = settings(max_examples=examples, stateful_step_count=40, phases=[Phase.generate])
    run_state_machine_as_test(TwoWorkers, settings=limits)
