"""The parts that the adapters share: the tools, and what an outage does."""

import threading

import pytest

from fieldmem_core import BusyError, ConfigError, FieldMemory, InputError, ModelError
from fieldmem_core.adapting import Binding, memory_tools
from tests.helpers import Flaky, fill, ids, outage


def tools_of(memory, shared=(), **options):
    binding = Binding(memory, space="ada", shared=shared)
    tools = {tool.name: tool for tool in memory_tools(binding, **options)}
    return lambda tool, **arguments: tools[tool].run(binding.space(), arguments)


def test_search_is_paged_and_takes_dates(memory, ada):
    ada.add_many(
        [{"id": f"d{day}", "text": f"Ran {day} km", "at": f"2025-03-{day:02}T12:00"} for day in range(1, 9)]
    )
    call = tools_of(memory)
    pages = [call("search_memory", query="running", page=page) for page in (1, 2)]
    assert [page.count("id=") for page in pages] == [5, 3] and "page 2" in pages[0]
    assert all(f"id=d{day} " in "".join(pages) for day in range(1, 9))
    dated = call("search_memory", since="2025-03-02", until="2025-03-03")
    assert dated.count("id=") == 2 and "id=d3" in dated


def test_what_the_model_writes_is_marked_and_stays_in_its_space(memory, ada):
    call = tools_of(memory)
    call("remember", text="Ada prefers window seats", space="bob")
    fill(ada)
    call("correct_memory", id="tax", text="My tax return is due in May")
    assert memory.spaces() == ["ada"]
    assert "assistant, unverified] Ada prefers" in ada.context("window seats").text
    assert not ada.get("tax").verified and len(ada.history("tax")) == 2


def test_the_models_forgetting_is_reversible_unless_more_is_allowed(memory, ada):
    fill(ada), memory.space("kb").add("Shared fact", id="kb1")
    call = tools_of(memory, shared=["kb"])
    call("forget_memory", id="parrot")
    assert "parrot" not in ids(ada.recall("pets"))
    ada.restore("parrot")
    assert ids(ada.recall("pets", 1)) == ["parrot"]
    assert call("forget_memory", id="kb1").startswith("Error") and memory.space("kb").count() == 1
    tools_of(memory, allow_delete=True)("forget_memory", id="parrot")
    assert ada.get("parrot") is None


def test_core_blocks_are_edited_and_always_shown(memory, ada):
    call = tools_of(memory)
    call("edit_core_memory", name="user", new="Lives in Oslo")
    call("edit_core_memory", name="user", new="Likes tea")
    call("edit_core_memory", name="user", old="Oslo", new="Bergen")
    assert call("edit_core_memory", name="user", old="Oslo", new="x").startswith("Error")
    assert ada.blocks() == {"user": "Lives in Bergen\nLikes tea"}
    assert "Lives in Bergen" in ada.thread().prepare([{"role": "user", "content": "hi"}]).memory


def test_an_outage_is_raised_or_logged_but_a_mistake_is_always_raised(folder, caplog):
    embedder = Flaky()
    embedder.fault = outage
    with FieldMemory(folder, embedder=embedder) as memory:
        ada = memory.space("ada")
        with pytest.raises(ModelError):
            Binding(memory, space="ada").guarded(lambda: ada.recall("x"), None)
        lenient = Binding(memory, space="ada", on_error="log")
        assert lenient.guarded(lambda: ada.recall("x"), "fallback") == "fallback"
        assert "service is down" in caplog.text
        with pytest.raises(InputError):
            lenient.guarded(lambda: ada.recall(""), None)


def test_a_timeout_is_a_retryable_error(memory):
    released = threading.Event()
    with pytest.raises(BusyError, match="timeout"):
        Binding(memory, space="ada", timeout=0.01).guarded(released.wait, None)
    released.set()


def test_a_space_is_never_guessed(memory):
    for arguments in ({}, {"space": "a", "space_from": "b"}):
        with pytest.raises(ConfigError, match="exactly one"):
            Binding(memory, **arguments)
    assert Binding(memory, space_from="user").space(None, {"user": 41}).name == "41"
    for place in ({}, {"user": ""}, {"user": ["a"]}):
        with pytest.raises(InputError, match="no default"):
            Binding(memory, space_from="user").space(place)
