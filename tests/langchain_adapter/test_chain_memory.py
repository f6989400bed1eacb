import pytest
from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
from langchain_classic.chains import ConversationalRetrievalChain, ConversationChain, LLMChain
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.prompts import ChatPromptTemplate, PromptTemplate

from fieldmem_core import ConfigError, FieldMemory, InputError
from fieldmem_langchain import FieldChainMemory, FieldRetriever
from tests.helpers import outage
from tests.langchain_adapter.scripted import LOCKER, WHICH, calling, recalled_in, texts, weather, words

pytestmark = pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainDeprecationWarning")


def chain(model, memory, **options):
    prompt = PromptTemplate.from_template("{history}\n{input}")
    return LLMChain(llm=model, prompt=prompt, memory=FieldChainMemory(memory, **options))


def test_a_conversation_chain_has_its_window_and_recall(memory, ada, model, run):
    ada.add(LOCKER)
    conversation = ConversationChain(llm=model, memory=FieldChainMemory(memory, space="ada"))
    run(conversation, {"input": "Hello."})
    run(conversation, {"input": WHICH})
    assert LOCKER in model.recalled and model.seen.endswith(f"Human: Hello.\nAI: Noted.\nHuman: {WHICH}\nAI:")
    assert texts(ada) == [LOCKER, "Hello.", "Noted.", WHICH, "Noted."]


def test_an_agent_executor_gets_messages_and_stores_only_what_was_said(memory, ada, model, run):
    ada.add(LOCKER)
    parts = [("placeholder", "{chat_history}"), ("human", "{input}"), ("placeholder", "{agent_scratchpad}")]
    executor = AgentExecutor(
        agent=create_tool_calling_agent(model, [weather], ChatPromptTemplate(parts)),
        tools=[weather],
        memory=FieldChainMemory(memory=memory, space="ada", memory_key="chat_history", return_messages=True),
        return_intermediate_steps=True,
    )
    model.replies = [calling("weather", city="Oslo"), "It sleets."]
    run(executor, {"input": "How is Oslo?"})
    run(executor, {"input": WHICH})
    assert [m.type for m in model.prompts[-1]] == [
        "system",
        "human",
        "ai",
        "human",
    ] and LOCKER in model.recalled
    assert texts(ada) == [LOCKER, "How is Oslo?", "It sleets.", WHICH, "Noted."]


def test_a_retrieval_chain_with_source_documents(memory, ada, model):
    memory.space("kb").add("The locker room closes at nine.")
    remembered = FieldChainMemory(memory, space="ada", memory_key="chat_history", return_messages=True)
    answering = ConversationalRetrievalChain.from_llm(
        model, FieldRetriever(memory, space="kb"), memory=remembered, return_source_documents=True
    )
    answering.invoke({"question": "When does the locker room close?"})
    assert "closes at nine" in model.seen and texts(ada) == ["When does the locker room close?", "Noted."]


def test_thirty_turns_keep_the_budget_and_store_only_what_was_said(flaky, model):
    talking = chain(model, flaky, space="ada", max_tokens=200)
    said = [
        LOCKER,
        "yes",
        "yes",
        *(f"Note {i} is about the harbour and its cranes." for i in range(26)),
        WHICH,
    ]
    for text in said:
        talking.invoke(text)
    assert max(words(prompt[0].text) for prompt in model.prompts) <= 200 and LOCKER in model.recalled
    assert texts(flaky.space("ada")) == [each for text in said for each in (text, "Noted.")]


def test_the_window_survives_a_restart(folder, model):
    for said in ("Hello.", "Bye."):
        with FieldMemory(folder) as memory:
            chain(model, memory, space="ada", human_prefix="Ada", ai_prefix="Bot").invoke(said)
    assert model.seen.endswith("Ada: Hello.\nBot: Noted.\nBye.")


async def test_clear_empties_the_window_and_forgets_nothing(memory, ada, model):
    talking = chain(model, memory, space="ada")
    for clear in (talking.memory.clear, talking.memory.aclear):
        talking.invoke(LOCKER)
        assert talking.memory.load_memory_variables({})["history"].endswith(f"Human: {LOCKER}\nAI: Noted.")
        if waiting := clear():
            await waiting
        assert talking.memory.load_memory_variables({}) == {"history": ada.profile().text}
    talking.invoke(WHICH)
    assert LOCKER in model.recalled and ada.count() == 6


@pytest.mark.parametrize("space_from", ["user", lambda inputs: inputs["user"]])
def test_one_memory_serves_many_users_and_threads(memory, model, space_from):
    talking = chain(model, memory, space_from=space_from, thread_from="chat")
    for user, number in (("ada", 41), ("bob", 77)):
        talking.invoke({"input": f"My locker number is {number}.", "user": user, "chat": 1})
    talking.invoke({"input": WHICH, "user": "bob", "chat": 2})
    assert "is 77" in model.recalled and "is 41" not in model.seen
    talking.memory.clear({"user": "bob", "chat": 1})
    assert [len(memory.space(user).thread("1").messages()) for user in ("ada", "bob")] == [2, 0]
    with pytest.raises(InputError, match="user"):
        talking.invoke({"input": WHICH, "chat": 1})
    with pytest.raises(InputError, match="chat"):
        talking.invoke({"input": WHICH, "user": "ada"})
    with pytest.raises(InputError, match="user"):
        talking.memory.clear()


def test_a_forgotten_turn_leaves_the_window(memory, ada, model):
    talking = chain(model, memory, space="ada")
    talking.invoke(LOCKER)
    ada.forget(ada.records(role="user")[0].id)
    talking.invoke(WHICH)
    assert LOCKER not in model.seen


def test_a_failed_call_stores_nothing(memory, ada, model):
    model.replies = [ConnectionError("the model is down")]
    talking = chain(model, memory, space="ada")
    with pytest.raises(ConnectionError):
        talking.invoke(LOCKER)
    talking.invoke(LOCKER)
    assert texts(ada) == [LOCKER, "Noted."]


def test_keys_are_named_when_they_cannot_be_guessed(memory, ada):
    inputs, outputs = {"ask": "Why?", "tone": "dry"}, {"reply": "Because.", "mood": "calm"}
    with pytest.raises(InputError, match="Set input_key"):
        FieldChainMemory(memory, space="ada").load_memory_variables(inputs)
    with pytest.raises(InputError, match="Set output_key"):
        FieldChainMemory(memory, space="ada", input_key="ask").save_context(inputs, outputs)
    with pytest.raises(InputError, match="'aks'"):
        FieldChainMemory(memory, space="ada", input_key="aks").save_context(inputs, outputs)
    FieldChainMemory(memory, space="ada", input_key="ask", output_key="reply").save_context(inputs, outputs)
    assert texts(ada) == ["Why?", "Because."]


def test_values_may_be_messages_blocks_or_parsed_output(memory, ada):
    image = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    remembered = FieldChainMemory(memory, space="ada")
    remembered.save_context({"input": [{"type": "text", "text": "Look."}, image]}, {"text": {"seen": 1}})
    remembered.save_context({"input": [HumanMessage("Hi.")]}, {"output": AIMessage("Hello.")})
    assert texts(ada) == ["Look.", '{"seen": 1}', "Hi.", "Hello."]


def test_shared_spaces_are_recalled(memory):
    memory.space("kb").add(LOCKER)
    loaded = FieldChainMemory(memory, space="ada", shared=["kb"]).load_memory_variables({"input": WHICH})
    assert LOCKER in recalled_in(loaded["history"])


def test_without_the_embedder_a_chain_gets_its_window(flaky, embedder, model):
    chain(model, flaky, space="ada").invoke("Hello.")
    embedder.fault = outage
    chain(model, flaky, space="ada").invoke(WHICH)
    assert model.seen == f"Human: Hello.\nAI: Noted.\n{WHICH}"


@pytest.mark.parametrize(
    "options", [{"memory_kye": "x"}, {"max_tokens": 0}, {"thread": "a", "thread_from": "b"}]
)
def test_a_wrong_option_is_named(memory, options):
    with pytest.raises(ConfigError, match=next(iter(options))):
        FieldChainMemory(memory, space="ada", **options)
