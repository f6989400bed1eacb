"""Each call of a model extends the one before, with every client and in every framework."""

import asyncio
import json

import anthropic
import openai
import pytest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.llms.anthropic import Anthropic

import fieldmem_langchain
import fieldmem_llamaindex
from fieldmem_core import FieldMemory
from fieldmem_langchain import FieldMemoryMiddleware, with_memory
from fieldmem_llamaindex import FieldChatMemory, FieldMemoryBlock
from tests.helpers import FACTS, fill, stored_bytes

CLAUDE = "claude-opus-4-7"
THINKING = {"type": "enabled", "budget_tokens": 1024}
QUESTIONS = {
    "parrot": "What is my parrot called?",
    "train": "When does the night train leave?",
    "tax": "When is my tax return due?",
}
CONFIG = {"configurable": {"thread_id": "t"}}


def weather(city: str) -> str:
    """The weather in a city."""
    return "Sleet all day."


class Client:
    """Keeps what an application would. Each turn has a new adapter, as in another worker."""

    def __init__(self, provider, budget):
        self.url = provider.url
        self.options = {"trim": True, "max_tokens": budget} if budget else {}
        self.saver = InMemorySaver()
        self.history = []

    def claude(self):
        return ChatAnthropic(model=CLAUDE, base_url=self.url, api_key="k", thinking=THINKING, max_tokens=2048)

    def middleware(self, memory, text, model=None):
        middleware = FieldMemoryMiddleware(memory, space="ada", tools=True, **self.options)
        agent = create_agent(
            model or self.claude(),
            [weather],
            system_prompt="Be brief.",
            middleware=[middleware],
            checkpointer=self.saver,
        )
        agent.invoke({"messages": [("user", text)]}, CONFIG)

    def middleware_openai(self, memory, text):
        self.middleware(memory, text, ChatOpenAI(model="gpt-5", base_url=self.url, api_key="k"))

    def middleware_responses(self, memory, text):
        model = ChatOpenAI(model="gpt-5", base_url=self.url, api_key="k", use_responses_api=True)
        self.middleware(memory, text, model)

    def middleware_stateless(self, memory, text):
        """A front end that resends the messages without ids or metadata."""
        middleware = FieldMemoryMiddleware(memory, space="ada", tools=True, **self.options)
        agent = create_agent(self.claude(), [weather], system_prompt="Be brief.", middleware=[middleware])
        messages = agent.invoke({"messages": [*self.history, ("user", text)]})["messages"]
        self.history = [each.model_copy(update={"id": None, "response_metadata": {}}) for each in messages]

    def graph(self, memory, text):
        tools = [tool(weather), *fieldmem_langchain.memory_tools(memory, space="ada")]
        model = with_memory(self.claude(), memory, space="ada", **self.options).bind_tools(tools)
        graph = StateGraph(MessagesState)
        graph.add_node(
            "model",
            lambda state: {"messages": model.invoke([SystemMessage("Be brief."), *state["messages"]])},
        )
        graph.add_node("tools", ToolNode(tools))
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge(
            "tools", "model"
        )
        graph.compile(self.saver).invoke({"messages": [("user", text)]}, CONFIG)

    def chat_memory(self, memory, text, chat=None):
        async def run():
            llm = Anthropic(
                model=CLAUDE, base_url=self.url, api_key="k", thinking_dict=THINKING, max_tokens=2048
            )
            tools = [weather, *fieldmem_llamaindex.memory_tools(memory, space="ada")]
            agent = FunctionAgent(llm=llm, tools=tools, system_prompt="Be brief.", streaming=False)
            await agent.run(text, memory=chat)

        if chat is None:
            chat = FieldChatMemory.from_defaults(
                memory, space="ada", max_tokens=self.options.get("max_tokens")
            )
        asyncio.run(run())

    def block(self, memory, text):
        chat = FieldMemoryBlock(memory, space="ada").as_memory(
            session_id="t", chat_history=self.history or None
        )
        self.chat_memory(memory, text, chat)
        self.history = chat.get_all()

    def _by_hand(self, memory, text, call):
        thread = memory.space("ada").thread("t")
        self.history.append({"role": "user", "content": text})
        receipt = None
        while True:
            options = {"trim": False, **self.options, "placement": "turn", "receipt": receipt}
            prompt = thread.prepare(self.history, **options)
            receipt = prompt.receipt
            written, results = call(prompt)
            self.history += [*written, *results]
            if not results:
                return thread.commit(self.history, receipt=receipt)

    def anthropic_sdk(self, memory, text):
        def call(prompt):
            turns = [message for message in prompt.messages if message["role"] != "system"]
            client = anthropic.Anthropic(base_url=self.url, api_key="k")
            reply = client.messages.create(model=CLAUDE, max_tokens=9, system=prompt.memory, messages=turns)
            calls = [block.id for block in reply.content if block.type == "tool_use"]
            results = [{"type": "tool_result", "tool_use_id": id, "content": "Sleet"} for id in calls]
            return [reply], [{"role": "user", "content": results}] if results else []

        self._by_hand(memory, text, call)

    def openai_sdk(self, memory, text):
        def call(prompt):
            client = openai.OpenAI(base_url=self.url, api_key="k")
            reply = (
                client.chat.completions.create(model="gemini", messages=prompt.messages).choices[0].message
            )
            return [reply], [
                {"role": "tool", "tool_call_id": each.id, "content": "Sleet"}
                for each in reply.tool_calls or ()
            ]

        self._by_hand(memory, text, call)

    def responses_sdk(self, memory, text):
        def call(prompt):
            output = (
                openai.OpenAI(base_url=self.url, api_key="k")
                .responses.create(model="gpt-5", input=prompt.messages)
                .output
            )
            calls = [item.call_id for item in output if item.type == "function_call"]
            return output, [
                {"type": "function_call_output", "call_id": id, "output": "Sleet"} for id in calls
            ]

        self._by_hand(memory, text, call)


WITH_THINKING = ["middleware", "middleware_stateless", "graph", "chat_memory", "anthropic_sdk"]
WAYS = [*WITH_THINKING, "middleware_openai", "middleware_responses", "openai_sdk", "responses_sdk"]


@pytest.fixture(autouse=True)
def llamaindex_with_anthropics_sdk(monkeypatch):
    """Its integration calls this type to make a dictionary, and the SDK has since made it a union."""
    monkeypatch.setattr("llama_index.llms.anthropic.utils.MessageParam", dict)


@pytest.fixture
def ada(ada):
    ada.add("I have a severe peanut allergy.", role="user", id="allergy")
    ada.set_block("user", "Ada likes trains.")
    return fill(ada)


@pytest.mark.parametrize(
    ("way", "budget"), [*((way, budget) for way in WAYS for budget in (None, 8000)), ("block", None)]
)
def test_a_prompt_only_grows_across_tool_rounds_and_workers(provider, memory, ada, way, budget):
    say = getattr(Client(provider, budget), way)
    with FieldMemory(memory.folder) as second:
        for worker, (fact, question) in zip((memory, second, memory), QUESTIONS.items(), strict=True):
            provider.script = [
                ("weather", {"city": "Oslo"}),
                ("remember", {"text": f"She asked: {question}"}),
            ]
            say(worker, question)
            assert provider.seen.count(FACTS[fact]) == 1
        say(second, QUESTIONS["parrot"])
        second._store._has_written = False
    assert len(provider.requests) == 10 and provider.rebuilds() == []
    assert provider.seen.count("peanut") == provider.seen.count(FACTS["parrot"]) == 1
    assert way not in (*WITH_THINKING, "block") or provider.seen.count("Pondering.") == 9
    assert [record.text for record in ada.records(None, role="user")][:4] == [
        QUESTIONS[fact] for fact in ("parrot", "tax", "train", "parrot")
    ]


@pytest.mark.parametrize("way", [*WITH_THINKING, "block"])
@pytest.mark.parametrize("change", ["forget", "update", "block"])
def test_it_is_built_anew_once_when_something_shown_changes(provider, memory, ada, way, change):
    client = Client(provider, None)
    say = getattr(client, way)
    for question in QUESTIONS.values():
        say(memory, question)
    gone = "likes trains" if change == "block" else "Vienna"
    {
        "forget": lambda: ada.forget("train"),
        "update": lambda: ada.update("train", "The night train goes to Graz"),
        "block": lambda: ada.set_block("user", "Ada likes ferries."),
    }[change]()
    for text in ("Thanks.", "Goodbye."):
        say(memory, text)
        assert gone not in provider.seen and "peanut" in provider.seen
    assert provider.rebuilds() == [3] and provider.seen.count("Pondering.") == 1
    assert change != "forget" or b"Vienna" not in stored_bytes(memory.folder)
    assert "peanut" not in str([each.checkpoint for each in client.saver.list(None)])


@pytest.mark.parametrize("way", ["middleware", "graph", "chat_memory", "block"])
def test_the_model_may_forget_what_it_is_being_shown(provider, memory, ada, way):
    say = getattr(Client(provider, None), way)
    provider.script = [("forget_memory", {"id": "parrot"}), ("weather", {"city": "Oslo"})]
    say(memory, QUESTIONS["parrot"])
    say(memory, "Thanks.")
    assert "Biscuit" not in provider.seen and len(provider.rebuilds()) == 1


@pytest.mark.parametrize("way", WITH_THINKING)
def test_a_trimmed_prompt_is_built_anew_only_now_and_then(provider, memory, ada, way):
    say = getattr(Client(provider, 1500), way)
    for number in range(20):
        provider.script = [("weather", {"city": "Oslo"})] * (number % 3 == 0)
        say(memory, f"Tell me about river number {number}, and its bridges, and the fish that live in it.")
    assert "earlier_conversation" in provider.seen and 1 <= len(provider.rebuilds()) <= 3


@pytest.mark.parametrize("way", ["middleware", "chat_memory"])
def test_a_pasted_key_is_seen_in_its_turn_and_never_stored(provider, memory, ada, way):
    key = "sk-proj-" + "Zq81" * 8
    say = getattr(Client(provider, 4000), way)
    provider.script = [("weather", {"city": key}), f"<think>hmm</think>Used {key}."]
    say(memory, f"Call it with {key} please")
    assert provider.seen.count(key) == 2
    say(memory, "Thanks.")
    assert key.encode() not in stored_bytes(memory.folder)
    assert {"Call it with [credential] please", "Used [credential]."} < {
        each.text for each in ada.records(None)
    }


def test_a_conversation_that_began_without_memory_keeps_its_prefix(provider, memory, ada):
    client = Client(provider, None)
    tools = [*fieldmem_langchain.memory_tools(memory, space="ada"), weather]
    bare = create_agent(client.claude(), tools, system_prompt="Be brief.", checkpointer=client.saver)
    bare.invoke({"messages": [("user", "Good morning.")]}, CONFIG)
    for question in QUESTIONS.values():
        client.middleware(memory, question)
    assert provider.rebuilds() == [] and provider.seen.count("Pondering.") == 3 and "peanut" in provider.seen


def test_a_turn_without_the_store_breaks_no_rule(provider, folder, memory, ada):
    client = Client(provider, None)
    client.options = {"on_error": "log"}
    with FieldMemory(folder) as closed:
        client.middleware(closed, QUESTIONS["parrot"])
    client.middleware(closed, "Hello?")
    client.middleware(memory, QUESTIONS["tax"])
    assert provider.rebuilds() == [1, 2] and FACTS["tax"] in provider.seen


def test_an_agent_that_waits_for_a_person_goes_on_in_another_worker(memory, ada):
    chat = FieldChatMemory.from_defaults(memory, space="ada")
    chat.put(ChatMessage(QUESTIONS["parrot"]))
    shown = chat.get()
    saved = json.dumps(chat.to_dict() | {"link": "elsewhere"})
    ada.add("My parrot is called Biscuit, and is green")
    assert FieldChatMemory.from_dict(json.loads(saved)).get(QUESTIONS["parrot"]) == shown
    assert "Biscuit" in shown[0].content and "Biscuit" not in saved


@pytest.mark.parametrize(
    ("way", "budget"), [("middleware", None), ("middleware_stateless", None), ("graph", 8000)]
)
def test_a_long_thread_is_looked_at_only_in_its_recent_part(provider, memory, ada, monkeypatch, way, budget):
    monkeypatch.setattr("fieldmem_core.adapting.history._RECENT_TURNS", 3)
    monkeypatch.setattr("fieldmem_core.conversation.log._LONG_RUN", 4)
    say = getattr(Client(provider, budget), way)
    for number in range(7):
        say(memory, f"Tell me about river {number}.")
    assert provider.seen.count("Pondering.") == (6 if budget else 0) and ada.count() == 6 + 14
    assert "river 0" in provider.seen and provider.seen.count("peanut") == 1
