"""Models named in a config file, and the frameworks' own, with real clients on loopback."""

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from llama_index.llms.openai import OpenAI

from fieldmem_core import ConfigError, FieldMemory, ModelError
from fieldmem_langchain import FieldMemoryMiddleware
from tests.helpers import FACTS, fill, ids
from tests.langchain_adapter.scripted import LOCKER, WHICH, Scripted


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "CO_API_KEY"):
        monkeypatch.delenv(name, raising=False)


def from_file(tmp_path, **settings):
    file = tmp_path / "fieldmem.toml"
    file.write_text("".join(f'{name} = "{value}"\n' for name, value in settings.items()))
    return FieldMemory.from_config(file)


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_named_llm_is_asked_with_the_key_of_the_environment(tmp_path, provider, monkeypatch, name):
    monkeypatch.setenv(f"{name.upper()}_API_KEY", "usual")
    provider.script = ["1: 9"]
    with from_file(tmp_path, llm=f"{name}:small:v1", llm_base_url=provider.url, importance="llm") as memory:
        assert memory.space("ada").add(LOCKER).importance > 0.8
    assert provider.requests[0]["model"] == "small:v1" and provider.keys[0].endswith("usual")


@pytest.mark.parametrize("framework", ["langchain", "llamaindex"])
def test_either_frameworks_model_serves_as_the_llm(folder, provider, framework):
    model = ChatOpenAI(model="gpt-4o", base_url=provider.url, api_key="k")
    if framework == "llamaindex":
        model = OpenAI(model="gpt-4o", api_base=provider.url, api_key="k")
    provider.script = ["1: 9"]
    with FieldMemory(folder, llm=model, importance="llm") as memory:
        assert memory.space("ada").add(LOCKER).importance > 0.8


def test_a_named_embedder_and_reranker(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "usual")
    monkeypatch.setenv("FIELDMEM_EMBEDDER_KEY", "own")
    hosted = {"embedder": "openai:small", "embedder_base_url": provider.url}
    with from_file(tmp_path, **hosted) as memory:
        assert ids(fill(memory.space("ada")).recall(FACTS["soup"], 1, ranking="vector")) == ["soup"]
    assert set(provider.keys) == {"Bearer own"}
    with from_file(tmp_path, **hosted, reranker="cohere:fast", reranker_base_url=provider.url) as memory:
        provider.script = ["bicycle"]
        assert ids(memory.space("ada").recall("my", 1)) == ["bike"]
    with pytest.raises(Exception, match="openai:other"):
        from_file(tmp_path, **hosted | {"embedder": "openai:other"})


def test_an_error_that_quotes_the_input_reaches_no_log(tmp_path, provider, caplog):
    with from_file(tmp_path, embedder="openai:small", embedder_base_url=provider.url) as memory:
        ada = fill(memory.space("ada"))
        memory.flush()
        ada.recall("train")
        provider.script = [400]
        with pytest.raises(ModelError, match="Cannot take"):
            ada.recall("Is zanzibar near?")
    assert "Cannot take" in caplog.text and "zanzibar" not in caplog.text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"llm": "gpt-5"}, '"openai:NAME" or "anthropic:NAME"'),
        ({"embedder": "anthropic:x"}, '"openai:NAME"'),
        ({"reranker_base_url": "http://127.0.0.1:1"}, '"cohere:NAME"'),
        ({"llm": "openai:x", "llm_base_url": "localhost:11434"}, "must be a URL"),
    ],
)
def test_a_wrong_name_says_what_is_possible(tmp_path, settings, cause):
    with pytest.raises(ConfigError, match=cause):
        from_file(tmp_path, **settings)


def test_a_missing_key_is_named(tmp_path):
    with from_file(tmp_path, embedder="openai:small") as memory:
        memory.space("ada").add(LOCKER)
        with pytest.raises(ModelError, match="OPENAI_API_KEY"):
            memory.flush()


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_our_own_calls_do_not_reach_the_users_stream(folder, is_wrapped):
    ours = Scripted(replies=["1 is the one"])
    llm = (lambda prompt: ours.invoke(prompt).text) if is_wrapped else ours
    with FieldMemory(folder, llm=llm, llm_verifies=True) as memory:
        memory.space("ada").add(LOCKER)
        agent = create_agent(Scripted(), middleware=[FieldMemoryMiddleware(memory, space="ada")])
        streamed = agent.stream({"messages": [("user", WHICH)]}, stream_mode="messages")
        assert "".join(chunk.text for chunk, _ in streamed) == "Noted." and ours.prompts
