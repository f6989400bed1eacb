"""One interface over every kind of embedder, with its output checked."""

import logging
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from fieldmem_core.errors import ConfigError, FieldMemError, MissingExtraError, ModelError
from fieldmem_core.models.by_name import ByName
from fieldmem_core.models.calibration import Anchors, measure
from fieldmem_core.models.failures import cause
from fieldmem_core.values.arrays import Floats

log = logging.getLogger("fieldmem")

DEFAULT_IDENTITY = "Xenova/all-MiniLM-L6-v2 (ONNX, float32)"
_BUILT_IN = {"default": DEFAULT_IDENTITY, "multilingual": "ibm-granite/granite-embedding-107m-multilingual"}
_ENGLISH_ONLY = re.compile(r"\ball-(?:MiniLM|mpnet|distilroberta)|multi-qa-|\be5-\w+-v2|-en\b")

Embed = Callable[[list[str]], Any]
Wait = Callable[[Callable[[], Floats]], Floats]


class Embedder:
    """Loads on first use. Its vectors are finite and of unit length."""

    def __init__(self, source: Any, batch: int | None = None) -> None:
        """`batch` is the most texts that one call may get. The default model makes batches of its own."""
        self._source = str(source) if isinstance(source, Path) else source
        self.identity = _identity(self._source)
        self.is_callers = not isinstance(self._source, str)
        """It is the caller's code, which may hang."""
        self.is_named_for_sure = not self.is_callers or isinstance(getattr(source, "identity", None), str)
        """Two functions or clients may have the same name and differ."""
        self._is_default = not self.is_callers and self._source == "default"
        self._batch = None if self._is_default else batch
        self.english_only = bool(_ENGLISH_ONLY.search(self.identity))
        self._has_warned = False
        self._anchors: Anchors | None = None
        self._loading = threading.Lock()
        self._functions: tuple[Embed, Embed] | None = None

    def load(self) -> tuple[Embed, Embed]:
        """The functions that embed documents and queries."""
        with self._loading:
            if self._functions is None:
                try:
                    self._functions = _load(self._source)
                except FieldMemError:
                    raise
                except Exception as error:
                    raise ModelError(f"Cannot load the embedder {self.identity}: {error}") from error
            return self._functions

    def warm_up(self) -> None:
        self.load()
        if self._is_default:  # its model for documents loads on first use
            self.documents(["ready"])

    @property
    def symmetric(self) -> bool:
        """It embeds a question as it would a document."""
        documents, queries = self.load()
        return documents is queries

    def warn_of_language(self, space: str) -> None:
        """Once."""
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "The space %r is not in English, but the embedder %s knows only English, so memories are "
                'found by their words alone. Set embedder="multilingual", and run '
                "`fieldmem doctor --reembed`.",
                space,
                self.identity,
            )

    def anchors(self) -> Anchors:
        if self._anchors is None:
            self._anchors = _default_anchors() if self._is_default else measure(self.documents)
        return self._anchors

    def documents(self, texts: Sequence[str], wait: Wait = lambda call: call()) -> Floats:
        """`wait` runs each call of the embedder."""
        size = self._batch or len(texts) or 1
        batches = [list(texts[start : start + size]) for start in range(0, len(texts) or 1, size)]
        parts = [wait(partial(self._run, self.load()[0], batch)) for batch in batches]
        if len({part.shape[1] for part in parts}) > 1:
            raise ModelError(f"The embedder {self.identity} gave vectors of different widths.")
        return np.concatenate(parts)

    def query(self, text: str) -> Floats:
        vector: Floats = self._run(self.load()[1], [text])[0]
        return vector

    def _run(self, embed: Embed, texts: list[str]) -> Floats:
        try:
            vectors = np.asarray(embed(texts), np.float32)
        except Exception as error:
            raise ModelError(f"The embedder {self.identity} raised {cause(error, texts)}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise ModelError(
                f"The embedder {self.identity} gave shape {vectors.shape} for {len(texts)} texts."
            )
        if not np.isfinite(vectors).all():
            raise ModelError(f"The embedder {self.identity} returned NaN or infinity.")
        unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return unit


@cache
def _default_anchors() -> Anchors:
    """By the model for questions, which is the one that a recall has loaded."""
    embedder = Embedder("default")
    return measure(lambda texts: embedder._run(embedder.load()[1], list(texts)))


def _identity(source: Any) -> str:
    if isinstance(source, str):
        return _BUILT_IN.get(source) or source.removeprefix("sentence-transformers/")
    if isinstance(identity := getattr(source, "identity", None), str):
        return identity
    if not (callable(source) or hasattr(source, "embed_documents")):
        raise ConfigError(
            "embedder must be a model name, a LangChain or LlamaIndex embedding object, "
            f"or a function from texts to vectors, not {type(source).__name__}."
        )
    kind = getattr(source, "__name__", type(source).__name__)
    for attribute in ("model_name", "model", "model_id"):
        if isinstance(model := getattr(source, attribute, None), str):
            return f"{kind}({model})"
    return str(kind)


def _load(source: Any) -> tuple[Embed, Embed]:
    if isinstance(source, str):
        if source == "default":
            from fieldmem_core.models.minilm import shared_model

            return shared_model().documents, shared_model().queries
        if source == "multilingual":
            from fieldmem_core.models import granite

            source = granite.shared_model()
        else:
            model = ByName(source, sentence_transformers().SentenceTransformer(source))
            return model.documents, model.queries
    if hasattr(source, "embed_documents"):  # LangChain
        return source.embed_documents, lambda texts: [source.embed_query(text) for text in texts]
    if hasattr(source, "get_text_embedding_batch"):  # LlamaIndex
        return source.get_text_embedding_batch, lambda texts: [source.get_query_embedding(t) for t in texts]
    if hasattr(source, "encode_document"):  # sentence-transformers
        return (
            lambda texts: source.encode_document(texts, show_progress_bar=False),
            lambda texts: source.encode_query(texts, show_progress_bar=False),
        )
    return source, source


def sentence_transformers() -> Any:
    try:
        import sentence_transformers
    except ImportError as error:
        raise MissingExtraError.of("sentence-transformers") from error
    return sentence_transformers
