import pytest
from langchain_core.embeddings import Embeddings
from llama_index.core.embeddings import BaseEmbedding

from fieldmem_core import ConfigError, FieldMemory
from tests.helpers import FACTS, fill, ids
from tests.runtime.test_open_store import letters

FILES = {
    "f.toml": 'store = "kept"\nranking = "vector"\ncontext_tokens = 70\n',
    "f.TOML": '\ufeff# saved on Windows\r\nstore = "kept"\r\nranking = "vector"\r\ncontext_tokens = 70',
    "f.yaml": "store: kept\nranking: vector\ncontext_tokens: 70\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_chooses_store_ranking_and_budget(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    with FieldMemory.from_config(tmp_path / name) as memory:
        ada = fill(memory.space("ada"))
        assert memory.folder == tmp_path / "kept"
        assert ada.recall(FACTS["tax"])[0].score == pytest.approx(1, abs=0.02)
        assert 0 < ada.context(FACTS["tax"]).tokens <= 70


def test_arguments_outrank_the_environment_and_that_the_file(folder, monkeypatch):
    monkeypatch.setenv("FIELDMEM_CONTEXT_TOKENS", "20")
    monkeypatch.setenv("FIELDMEM_WINDOW_TOKENS", "20")
    monkeypatch.setenv("FIELDMEM_SOMEONE_ELSES", "1")
    file = {"store": folder, "context_tokens": 10, "window_tokens": 10, "cache_mb": 10}
    with FieldMemory.from_config(file, window_tokens=30) as memory:
        assert (memory.settings.cache_mb, memory.settings.context_tokens, memory.settings.window_tokens) == (
            10,
            20,
            30,
        )
    monkeypatch.setenv("FIELDMEM_RANKNG", "vector")
    with pytest.raises(ConfigError, match="FIELDMEM_RANKING"):
        FieldMemory(folder)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rankng": "field"}, "Did you mean 'ranking'"),
        ({"ranking": "best"}, "ranking='best'.*'hybrid'"),
        ({"context_tokens": 0}, "greater than 0"),
        ({"timezone": "Mars/Olympus"}, "Unknown timezone"),
        ({"embedder": 3}, "embedder must be"),
        ({"tokenizer": "no-such-model"}, "no model or encoding"),
        ({"llm": "gpt"}, "openai:NAME"),
        ({"llm": 3}, "function"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_made(folder, settings, cause):
    with pytest.raises(ConfigError, match=cause):
        FieldMemory(folder, **settings)
    assert not folder.exists()


@pytest.mark.parametrize(
    ("name", "content"), [("f.toml", "ranking = "), ("f.yaml", "- a list"), ("f.ini", "")]
)
def test_a_bad_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(ConfigError, match=name):
        FieldMemory.from_config(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ranking: field\nranking: vector", "ranking is set twice.*line 2"),
        (b"ranking: field\nstore: caf\xe9", "Line 2.*not UTF-8"),
        (b"store:", "folder is empty"),
    ],
)
def test_a_fault_in_a_file_is_named(tmp_path, content, cause):
    (tmp_path / "f.yaml").write_bytes(content)
    with pytest.raises(ConfigError, match=cause):
        FieldMemory.from_config(tmp_path / "f.yaml")


class LangChainLetters(Embeddings):
    def embed_documents(self, texts):
        return letters(texts)

    def embed_query(self, text):
        return letters([text])[0]


class LlamaIndexLetters(BaseEmbedding):
    def _get_text_embedding(self, text):
        return letters([text])[0]

    _get_query_embedding = _aget_query_embedding = _get_text_embedding


@pytest.mark.parametrize("kind", [LangChainLetters, LlamaIndexLetters])
def test_a_frameworks_embedding_object(folder, kind):
    with FieldMemory(folder, embedder=kind()) as memory:
        assert ids(fill(memory.space("ada")).recall(FACTS["soup"][::-1], 1, ranking="vector")) == ["soup"]
        assert kind.__name__ in memory.stats().embedder


@pytest.mark.slow
def test_a_sentence_transformers_model_by_name_agrees_with_the_default(tmp_path):
    scores = []
    for name in ("default", "sentence-transformers/all-MiniLM-L6-v2"):
        with FieldMemory.from_config({"store": tmp_path / name, "embedder": name}) as memory:
            scores.append([hit.score for hit in fill(memory.space("s")).recall("pets", ranking="vector")])
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)
