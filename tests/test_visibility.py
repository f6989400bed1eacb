"""Seeing what the memory did in a turn."""

import pytest
from langchain.agents import create_agent
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.span_handlers import SimpleSpanHandler
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from fieldmem_core import FieldMemory, InputError
from fieldmem_langchain import FieldMemoryMiddleware, with_memory
from fieldmem_llamaindex import FieldChatMemory, FieldMemoryBlock
from tests.langchain_adapter.scripted import LOCKER, WHICH, Scripted, calling, say, weather
from tests.llamaindex_adapter import scripted
from tests.service.running import running


@pytest.fixture
def ada(ada):
    ada.add(LOCKER, id="locker")
    return ada


@pytest.fixture
def spans(monkeypatch):
    exporter = InMemorySpanExporter()
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    # The global provider can be set only once.
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    return exporter.get_finished_spans


def test_a_reply_tells_what_was_recalled_for_it_without_the_text(memory, ada):
    agent = create_agent(Scripted(), middleware=[FieldMemoryMiddleware(memory, space="ada")])
    replies = [say(agent, WHICH)["messages"][-1], with_memory(Scripted(), memory, space="ada").invoke(WHICH)]
    for reply in replies:
        hit = reply.response_metadata["fieldmem"]["hits"][0]
        assert (
            hit["id"] == "locker" and "locker" in hit["why"] and hit["tokens"] > 5 and hit["confidence"] > 0.2
        )
        assert LOCKER not in str(reply)


async def test_recall_is_one_step_of_a_langchain_run(memory, ada):
    model = Scripted(replies=[calling("weather", city="Oslo")])
    agent = create_agent(model, [weather], middleware=[FieldMemoryMiddleware(memory, space="ada")])
    events = [event async for event in agent.astream_events({"messages": [("user", WHICH)]})]
    [step] = [event for event in events if event["event"] == "on_retriever_end"]
    assert step["name"] == "fieldmem.recall" and step["parent_ids"]
    assert [(each.page_content, each.metadata["tokens"] > 0) for each in step["data"]["output"]] == [
        (LOCKER, True)
    ]


@pytest.mark.parametrize("kind", ["chat memory", "block"])
async def test_recall_is_one_step_of_a_llamaindex_run(memory, ada, monkeypatch, kind):
    events = []

    class Handler(BaseEventHandler):
        def handle(self, event, **_):
            events.append(event)

    spans = SimpleSpanHandler()
    monkeypatch.setattr(get_dispatcher(), "event_handlers", [Handler()])
    monkeypatch.setattr(get_dispatcher(), "span_handlers", [spans])
    chat = FieldChatMemory.from_defaults(memory, space="ada")
    if kind == "block":
        chat = FieldMemoryBlock(memory, space="ada").as_memory()
    await scripted.say("simple.achat", scripted.Model(), chat, WHICH)
    [end] = [event for event in events if event.class_name() == "RetrievalEndEvent"]
    assert [(each.text, "locker" in each.metadata["why"]) for each in end.nodes] == [(LOCKER, True)]
    assert [span.id_ for span in spans.completed_spans if span.id_.startswith("fieldmem.recall")] == [
        end.span_id
    ]


@pytest.mark.parametrize("trace_text", [False, True])
def test_spans_hold_words_only_if_asked_to(folder, ada, spans, trace_text):
    with FieldMemory(folder, trace_text=trace_text) as memory:
        say(create_agent(Scripted(), middleware=[FieldMemoryMiddleware(memory, space="ada")]), WHICH)
        with pytest.raises(InputError):
            memory.space("ada").thread().commit([{"role": "my locker", "content": ""}])
    prepare, commit, failed = spans()
    assert (prepare.name, prepare.attributes["fieldmem.hits"]) == ("fieldmem.prepare", 1)
    assert commit.attributes["fieldmem.stored"] == 2 and failed.attributes["error.type"] == "InputError"
    written = "".join(span.to_json() for span in spans())
    assert [word in written for word in (LOCKER, WHICH, '"ada"')] == [trace_text] * 3


def test_the_spans_of_the_service_name_no_user(memory, spans):
    with running(memory) as service:
        client = service.client("zanzibar")
        client("recall", space="zanzibar", query="Zanzibar")
        assert client.page(space="zanzibar").is_success
    assert {"POST /v1/recall", "fieldmem.recall"} <= {span.name for span in spans()}
    assert "zanzibar" not in "".join(span.to_json() for span in spans()).lower()
