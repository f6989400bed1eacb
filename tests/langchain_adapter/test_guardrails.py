"""Only what was said is stored, as it passed the guardrails, in any order of middleware."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    ModelCallLimitMiddleware,
    ModelResponse,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    hook_config,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, add_notification_metadata
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

from fieldmem_langchain import FieldMemoryMiddleware
from tests.helpers import stored_bytes
from tests.langchain_adapter.scripted import LOCKER, WHICH, Scripted, calling, say, texts, thread, weather

BAD = "zq7bad"
REFUSAL = "I cannot help with that."


def guard(hook, function):
    """Middleware with one hook, for sync and async runs."""

    async def twin(self, request, handler):
        changed, finish = function(request)
        return finish(changed and await handler(changed))

    def wrap(self, request, handler):
        changed, finish = function(request)
        return finish(changed and handler(changed))

    if hook == "wrap":
        methods = {"wrap_model_call": wrap, "awrap_model_call": twin}
    else:
        jumps = hook_config(can_jump_to=["end"] if hook.startswith("before") else [])
        methods = {
            hook: jumps(
                lambda self, state, runtime: (
                    function(state["messages"][-1]) if BAD in state["messages"][-1].text else None
                )
            )
        }
    return type("Guard", (AgentMiddleware,), methods)()


def block(_):
    return {"messages": [AIMessage(REFUSAL)], "jump_to": "end"}


def refuse(_):
    raise PermissionError("blocked")


def block_in_wrap(request):
    is_bad = BAD in request.messages[-1].text
    return (None, lambda _: ModelResponse([AIMessage(REFUSAL)])) if is_bad else (request, lambda reply: reply)


def mask_in_wrap(request):
    masked = [each.model_copy(update={"content": each.text.replace(BAD, "***")}) for each in request.messages]
    return request.override(messages=masked), lambda reply: reply


def replace_in_wrap(request):
    return (
        request,
        lambda reply: ModelResponse([AIMessage(REFUSAL)]) if BAD in reply.result[0].text else reply,
    )


def in_place(message):
    message.content = REFUSAL


ON_QUESTIONS = {
    "before_agent": (guard("before_agent", block), []),
    "before_model": (guard("before_model", block), []),
    "wrap": (guard("wrap", block_in_wrap), []),
    "wrap masks": (guard("wrap", mask_in_wrap), ["It is ***", "Noted."]),
    "pii": (PIIMiddleware("word", detector=BAD), ["It is [REDACTED_WORD]", "Noted."]),
}
ON_REPLIES = {
    f"{hook} {how}": guard(hook, function)
    for hook in ("after_model", "after_agent")
    for how, function in {
        "same id": lambda last: {"messages": [AIMessage(REFUSAL, id=last.id)]},
        "removes": lambda last: {"messages": [RemoveMessage(last.id), AIMessage(REFUSAL)]},
        "appends": lambda last: {"messages": [AIMessage(REFUSAL)]},
        "in place": in_place,
    }.items()
} | {"wrap": guard("wrap", replace_in_wrap)}


@pytest.fixture(params=["ours first", "ours last"])
def agent_with(request, memory, model):
    def make(*others, tools=(), trim=False, **options):
        middleware = [FieldMemoryMiddleware(memory, space="ada", trim=trim), *others]
        order = middleware if request.param == "ours first" else middleware[::-1]
        return create_agent(model, tools, middleware=order, **{"checkpointer": InMemorySaver(), **options})

    return make


@pytest.mark.parametrize("name", ON_QUESTIONS)
@pytest.mark.parametrize("is_stateless", [False, True])
def test_a_question_is_stored_as_it_passed(memory, ada, agent_with, name, is_stateless):
    middleware, passed = ON_QUESTIONS[name]
    agent = agent_with(middleware, **({"checkpointer": None} if is_stateless else {}))
    history = []
    for text in (f"It is {BAD}", "Hello", "Goodbye"):
        said = say(agent, [*history, ("user", text)], thread())["messages"]
        history = [(each.type, each.text) for each in said] * is_stateless
    assert texts(ada) == [*passed, "Hello", "Noted.", "Goodbye", "Noted."]
    assert BAD.encode() not in stored_bytes(memory.folder)


@pytest.mark.parametrize("name", ON_REPLIES)
def test_a_reply_is_stored_as_it_passed(memory, ada, model, agent_with, name):
    agent = agent_with(ON_REPLIES[name], trim=True)
    model.replies = [f"It is {BAD}"]
    for text in ("Tell me", "Goodbye"):
        say(agent, text, thread())
        assert BAD.encode() not in stored_bytes(memory.folder)
    assert texts(ada) == ["Tell me", *[REFUSAL] * ("appends" not in name), "Goodbye", "Noted."]


def test_the_last_guardrail_is_heard_however_the_agent_is_run(memory, ada, model, run):
    middleware = [ON_REPLIES["after_agent same id"], FieldMemoryMiddleware(memory, space="ada")]
    model.replies = [f"It is {BAD}"]
    run(create_agent(model, middleware=middleware), {"messages": [("user", "Tell me")]})
    assert texts(ada) == ["Tell me", REFUSAL]


@pytest.mark.parametrize("hook", ["before_model", "after_model", "after_agent"])
def test_a_guardrail_that_raises_leaves_nothing_now_or_later(memory, ada, model, agent_with, hook):
    agent = agent_with(guard(hook, refuse))
    model.replies = [f"It is {BAD}"] * (hook != "before_model")
    with pytest.raises(PermissionError):
        say(agent, f"It is {BAD}" if hook == "before_model" else "Tell me", thread())
    assert texts(ada) == []
    say(agent, "Hello", thread())
    assert texts(ada)[-2:] == ["Hello", "Noted."] and BAD.encode() not in stored_bytes(memory.folder)


def test_a_redacted_question_that_a_summary_takes_is_stored_redacted(memory, ada, model, agent_with):
    summarising = SummarizationMiddleware(
        Scripted(replies=["So far."] * 9), trigger=("messages", 4), keep=("messages", 2)
    )
    model.replies = [calling("weather", city="Oslo"), calling("weather", city="Graz"), "Sleet."]
    state = say(
        agent_with(PIIMiddleware("email"), summarising, tools=[weather]), "I am ada@example.org", thread()
    )
    assert "REDACTED" not in str(state["messages"]) and texts(ada) == ["I am [REDACTED_EMAIL]", "Sleet."]


@pytest.mark.parametrize(
    "middleware",
    [ModelRetryMiddleware(max_retries=0), ModelCallLimitMiddleware(run_limit=1)],
    ids=["retry", "limit"],
)
def test_an_error_in_the_assistants_name_is_not_stored_but_its_question_is(
    ada, model, agent_with, middleware
):
    is_retry = isinstance(middleware, ModelRetryMiddleware)
    model.replies = [ConnectionError("down") if is_retry else calling("weather", city="Oslo")]
    agent = agent_with(middleware, tools=[weather])
    assert "odel call" in say(agent, LOCKER, thread())["messages"][-1].text
    say(agent, "Hello", thread())
    assert texts(ada) == [LOCKER, "Hello", "Noted."]


def test_a_question_whose_model_failed_is_stored_when_the_conversation_goes_on(ada, model, agent_with):
    agent = agent_with()
    model.replies = [ConnectionError("down")]
    with pytest.raises(ConnectionError):
        say(agent, LOCKER, thread())
    say(agent, "Hello?", thread())
    assert texts(ada) == [LOCKER, "Hello?", "Noted."]


@pytest.mark.parametrize("trim", [False, True])
def test_a_notification_is_neither_stored_nor_the_request(ada, model, agent_with, trim):
    ada.add(LOCKER)
    note = add_notification_metadata(HumanMessage("Task 42 finished."), source="tasks")
    agent = agent_with(trim=trim)
    say(agent, [HumanMessage(WHICH), note], thread())
    assert LOCKER in model.recalled and model.prompts[-1][-1].text == note.text
    model.replies = ["Your task is done."]
    say(agent, [note.model_copy(update={"id": None})], thread())
    assert texts(ada) == [LOCKER, WHICH, "Noted.", "Your task is done."]


def test_a_subagent_recalls_but_stores_nothing_and_an_agent_in_a_graph_stores(memory, ada, model):
    ada.add(LOCKER)
    inner_model = Scripted()
    inner = create_agent(inner_model, middleware=[FieldMemoryMiddleware(memory, space="ada")])

    @tool
    def delegate(task: str) -> str:
        """Hands a task on."""
        return say(inner, task)["messages"][-1].text

    model.replies = [calling("delegate", task=WHICH), "Done."]
    outer = create_agent(model, [delegate], middleware=[FieldMemoryMiddleware(memory, space="ada")])
    say(StateGraph(MessagesState).add_node("agent", outer).add_edge(START, "agent").compile(), "Find out")
    assert LOCKER in inner_model.recalled and texts(ada) == [LOCKER, "Find out", "Done."]


class Forecast(BaseModel):
    sky: str


@pytest.mark.parametrize("trim", [False, True])
@pytest.mark.parametrize("is_structured", [False, True])
def test_an_answer_that_comes_as_a_tools_result_is_stored_once(ada, model, agent_with, is_structured, trim):
    if is_structured:
        agent = agent_with(response_format=ToolStrategy(Forecast), trim=trim)
    else:
        agent = agent_with(tools=[weather.model_copy(update={"return_direct": True})], trim=trim)
    for city in ("Oslo", "Graz"):
        model.replies = [calling("Forecast", sky="grey") if is_structured else calling("weather", city=city)]
        say(agent, [HumanMessage([{"type": "input_text", "text": f"And {city}?"}])], thread())
    answer = '{"sky": "grey"}' if is_structured else "Sleet all day."
    assert texts(ada) == ["And Oslo?", answer, "And Graz?", answer]


@pytest.mark.parametrize("trim", [False, True])
def test_a_regenerated_answer_is_not_shown_to_its_retry_and_returns_with_its_branch(
    ada, model, agent_with, trim
):
    agent = agent_with(trim=trim)
    model.replies = ["Hello.", "Your locker number is 13.", "Your locker number is 14."]
    for text in ("Hello", WHICH):
        say(agent, text, thread())
    first, *earlier = agent.get_state_history(thread())
    agent.invoke(None, next(each for each in earlier if each.next == ("model",)).config)
    assert "13" not in model.seen and texts(ada)[2:] == [WHICH, "Your locker number is 14."]
    say(agent, "Say my locker number again", first.config)
    assert "14" not in model.seen and texts(ada)[2:4] == [WHICH, "Your locker number is 13."]
    assert "Your locker number is 14." not in texts(ada)


@pytest.mark.parametrize("config", [None, thread()])
@pytest.mark.parametrize("opening", ["said", "an example", "a welcome"])
def test_chats_that_open_alike_withdraw_nothing(memory, ada, model, config, opening):
    agent = create_agent(model, middleware=[FieldMemoryMiddleware(memory, space="ada")])
    start = (
        [AIMessage("Welcome!", id="welcome")]
        if opening == "a welcome"
        else [("user", "Hi"), ("ai", "Noted.")]
    )
    for text in (LOCKER, "I swim.", WHICH):
        if opening == "said":
            say(agent, "Hi", config)
        say(agent, [*start, ("user", text)], config)
    assert LOCKER in model.recalled and ada.count() == ada.count(deep=True)


def test_middleware_that_keeps_only_the_first_turn_withdraws_nothing(ada, model, agent_with):
    class KeepsFirst(AgentMiddleware):
        def before_model(self, state, runtime):
            return {"messages": [RemoveMessage(each.id) for each in state["messages"][2:-1]]}

    agent = agent_with(KeepsFirst())
    for text in ("Hi", LOCKER, WHICH):
        say(agent, text, thread())
    assert LOCKER in model.recalled and ada.count() == 6


def test_a_question_that_was_blocked_is_stored_once_it_passes(memory, ada, model):
    ours = FieldMemoryMiddleware(memory, space="ada")
    history = [("user", "Hi"), ("ai", "Hello"), ("user", f"It is {BAD}")]
    for others in ([guard("before_model", block)], []):
        say(create_agent(model, middleware=[ours, *others]), history)
    assert texts(ada) == ["Hi", "Hello", f"It is {BAD}", "Noted."]
