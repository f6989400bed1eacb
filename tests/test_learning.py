"""What the one-line drop-in learns from use, in both frameworks."""

import asyncio
import itertools
import re

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_core import FieldMemory
from fieldmem_core.lessons import drafts
from fieldmem_langchain import FieldMemoryMiddleware
from fieldmem_llamaindex import FieldChatMemory
from tests.helpers import fill, stored_bytes
from tests.langchain_adapter.scripted import Scripted
from tests.llamaindex_adapter.scripted import assistant, calls

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
OLD = "My dentist is Dr Patel."
WHO = "Who is my dentist?"
WRONG = "Your dentist is Dr Patel."
CORRECTION = "No! It's Dr Dana Okafor."


class Agent:
    """Its model gives `replies` first. Then it books at the branch that its prompt names last, if any."""

    def __init__(self, framework, memory):
        self.framework, self.memory = framework, memory
        self.replies, self.prompts, self.booked = [], [], []
        self.error = "Error: unknown branch. Use branch 'harbour'."
        self.threads = (f"t{number}" for number in itertools.count())
        self.histories = {}

    def book_table(self, day: str, branch: str) -> str:
        """Book a table."""
        self.booked.append(branch)
        if day == "Doomsday":
            return "Payment declined."
        return "Table booked." if branch == "harbour" else self.error

    def think(self, texts):
        """Text, or the arguments of a call."""
        prompt = "\n".join(texts)
        self.prompts.append(prompt)
        if self.replies:
            return self.replies.pop(0)
        days = re.findall(r"Book a table on (\w+)\.$", prompt, re.M)
        if not days or texts[-1] in ("Table booked.", "Payment declined."):
            return "That is done."
        advised = re.findall(r'branch="(\w+)" worked', prompt)
        branch = "harbour" if texts[-1].startswith("Error") else advised[0] if advised else "main"
        return {"day": days[-1], "branch": branch}

    def say(self, text, thread=None):
        """The first prompt of the turn."""
        first = len(self.prompts)
        getattr(self, self.framework)(text, thread or next(self.threads))
        return self.prompts[first]

    def langchain(self, text, thread):
        think = self.think

        class Model(Scripted):
            def _reply(self, messages):
                reply = think([message.text for message in messages])
                if isinstance(reply, str):
                    return AIMessage(reply)
                return AIMessage("", tool_calls=[{"id": "c", "name": "book_table", "args": reply}])

        self.adapter = FieldMemoryMiddleware(self.memory, space="ada")
        agent = create_agent(Model(), [self.book_table], middleware=[self.adapter])
        messages = [*self.histories.get(thread, ()), ("user", text)]
        config = {"configurable": {"thread_id": thread}}
        self.histories[thread] = agent.invoke({"messages": messages}, config)["messages"]

    def llamaindex(self, text, thread):
        def reply(messages: list[ChatMessage], **_):
            made = self.think([message.content or "" for message in messages])
            return assistant(made) if isinstance(made, str) else calls("book_table", **made)

        async def run():
            llm = MockFunctionCallingLLM(response_generator=reply, is_chat_model=True)
            self.adapter = FieldChatMemory.from_defaults(self.memory, space="ada", thread=thread)
            await FunctionAgent(llm=llm, tools=[self.book_table], streaming=False).run(
                text, memory=self.adapter
            )

        asyncio.run(run())

    def talk(self, question, reply, reaction):
        thread = next(self.threads)
        self.replies = [reply, "I see."]
        self.say(question, thread)
        self.say(reaction, thread)

    def book(self, *days):
        for day in days:
            self.say(f"Book a table on {day}.")


@pytest.fixture(params=["langchain", "llamaindex"])
def framework(request):
    return request.param


@pytest.fixture
def agent(framework, memory):
    return Agent(framework, memory)


def lessons(space, **filters):
    return [each for each in space.records(None, layer="procedural", **filters) if "lesson" in each.metadata]


def test_an_outcome_comes_from_the_tools_and_the_user_and_a_report_outranks_it(agent, ada):
    agent.book("Monday", "Doomsday")
    thread = "objecting"
    agent.say("Book a table on Friday.", thread)
    agent.replies = ["Sorry."]
    agent.say("That didn't work, they have no booking.", thread)

    objected, declined, mended = (ada.episode(each.id) for each in ada.records(None, layer="episodic"))
    assert [(each.success, each.guessed) for each in (mended, declined, objected)] == [
        (True, True),
        (False, True),
        (False, True),
    ]
    assert "unknown branch" in mended.outcome
    assert "Payment declined." in declined.outcome
    reported = ada.report_episode(objected.id, success=True)
    assert (reported.success, reported.guessed) == (True, False)


def test_an_error_is_kept_only_as_redacted(framework, folder):
    with FieldMemory(folder, redact=lambda text: text.replace("Zanzibar", "[place]")) as memory:
        agent = Agent(framework, memory)
        agent.error = f"Error: no branch in Zanzibar for key sk-ant-api03-{'a1B2' * 20}"
        agent.book("Monday")
        assert "no branch in [place]" in lessons(memory.space("ada"))[0].text
    assert b"Zanzibar" not in stored_bytes(folder)
    assert b"a1B2a1B2" not in stored_bytes(folder)


@pytest.mark.both_back_ends
def test_a_correction_replaces_the_fact_and_can_be_undone(agent, ada):
    fill(ada)
    agent.say(OLD)
    old = next(each for each in ada.records(None) if each.text == OLD)
    agent.talk(WHO, WRONG, CORRECTION)

    (repair,) = ada.repairs()
    assert repair.superseded == [old.id]
    for request in (WHO, "Write to my dentist and ask for a check-up."):
        prompt = agent.say(request)
        assert "Okafor" in prompt
        assert "Patel" not in prompt or "replaced" in prompt
    ada.undo(repair.id)
    assert OLD in agent.say(WHO)


@pytest.mark.parametrize("reaction", ["No, that's all", "Thanks! And when is my train?"])
def test_an_ordinary_reply_changes_nothing(agent, ada, reaction):
    agent.say(OLD)
    agent.talk(WHO, f"{WRONG} Anything else?", reaction)
    assert ada.repairs() == []
    assert OLD in agent.say(WHO)


def test_a_mended_call_is_a_lesson_for_the_next_task_of_its_kind(agent, ada):
    fill(ada)
    agent.book("Monday")
    (lesson,) = lessons(ada)
    assert not lesson.verified

    prompt = agent.say("Book a table on Tuesday.")
    assert re.search(r'unverified.*branch="harbour" worked', prompt)
    assert agent.booked == ["main", "harbour", "harbour"]
    assert ada.get(lesson.id).weight > lesson.weight
    assert "Lesson" not in agent.say("What is my parrot called?")


def test_an_errand_that_is_done_does_not_come_back_as_the_users_words(agent):
    for errand in ("Please send Femi 48 dollars.", "Pay Emma the 35 dollars that I owe."):
        agent.replies = [{"day": "Monday", "branch": "harbour"}, "Sent."]
        agent.say(errand)
    agent.say("I am allergic to peanuts.")
    prompt = agent.say("Order me a pizza.")
    assert "peanuts" in prompt and not re.search("^- .*dollars", prompt, re.M)


def test_a_lesson_goes_with_the_message_that_it_came_from(agent, ada, folder):
    agent.book("Monday")
    ada.forget(next(each.id for each in ada.records(None) if each.text == "Book a table on Monday."))
    assert lessons(ada) == []
    assert b"Lesson for" not in stored_bytes(folder)


def test_a_correction_of_the_way_is_a_lesson_until_it_is_undone(agent, ada):
    agent.say("Book a table on Monday.", "t")
    agent.replies = ["Understood."]
    agent.say("No, don't do it that way. Always ask me for the time first.", "t")
    assert "corrected the way" in agent.say("Book a table on Friday.")
    ada.undo(ada.repairs()[0].id)
    assert "corrected the way" not in agent.say("Book a table on Sunday.")


@pytest.mark.both_back_ends
def test_skills_come_by_themselves_once_across_workers_and_nothing_said_changes(agent, ada, folder):
    agent.book(*DAYS[:4])
    said = ada.records(None, layer="semantic")
    with FieldMemory(folder) as other:
        other.flush()
    agent.memory.flush()
    (skill,) = ada.skills()
    assert "book_table" in skill.text
    assert "main" not in "".join(skill.steps)
    assert [each.text for each in ada.records(None, layer="semantic")] == [each.text for each in said]


def test_a_space_that_no_adapter_writes_is_left_alone(memory, ada):
    for day in DAYS:
        ada.add_episode(f"Book a table on {day}.", [f'book_table(day="{day}")'], success=True)
    memory.flush()
    assert ada.skills() == []


def test_by_default_nothing_is_recorded_and_no_model_is_called(agent, ada):
    agent.book(*DAYS[:5])
    asked = len(agent.prompts)
    agent.memory.flush()
    assert (len(agent.prompts), ada.cases(), ada.ledger()) == (asked, [], [])


@pytest.mark.both_back_ends
def test_replay_verifies_a_true_lesson_and_runs_no_tool(framework, folder):
    with FieldMemory(folder, learn="verified") as memory:
        agent, ada = Agent(framework, memory), memory.space("ada")
        agent.book(*DAYS)
        memory.flush()
        assert [each.verified for each in lessons(ada)] == [True]
        assert len(agent.booked) == len(DAYS) + 1
        assert (
            "unverified" not in agent.say("Book a table on Monday.").partition("Lesson")[0].splitlines()[-1]
        )


def test_replay_rejects_a_false_lesson(framework, folder, monkeypatch):
    false = drafts.Mending("book_table", 'Lesson for book_table: branch="north" worked.', "false")
    monkeypatch.setattr(drafts, "_mendings", lambda *_: [false])
    with FieldMemory(folder, learn="verified") as memory:
        agent, ada = Agent(framework, memory), memory.space("ada")
        agent.book(*DAYS)
        memory.flush()
        assert [each.status for each in ada.ledger()] == ["rejected"]
        assert "Lesson" not in agent.say("Book a table on Monday.")


@pytest.mark.parametrize("budget", [0, 30])
def test_replays_stay_within_the_daily_budget(framework, folder, budget):
    with FieldMemory(folder, learn="verified", learn_budget=budget) as memory:
        agent = Agent(framework, memory)
        agent.book(*DAYS)
        memory.flush()
        replayed = len(agent.prompts) - len(agent.booked) - len(DAYS)
        assert (replayed > 0, replayed <= budget) == (budget > 0, True)
