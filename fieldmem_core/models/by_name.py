"""An embedder that sentence-transformers loads by its name, fed as that model needs."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from fieldmem_core.values.arrays import Floats

_FOR_RETRIEVAL = "Represent this sentence for searching relevant passages: "
# Models whose cards ask for a prefix, which their files do not name: for documents, and for queries.
_PREFIXES = {
    r"\be5-(?:small|base|large)(?!-instruct)": ("passage: ", "query: "),
    r"\bnomic-embed-text": ("search_document: ", "search_query: "),
    r"\bbge-(?:small|base|large)-en": ("", _FOR_RETRIEVAL),
}
_SPECIAL_TOKENS = 16  # room for those, and for a prefix


class ByName:
    def __init__(self, name: str, model: Any) -> None:
        self._model = model
        known = (prefixes for pattern, prefixes in _PREFIXES.items() if re.search(pattern, name))
        names_its_own = any(model.prompts.values())
        self._prefixes = (None, None) if names_its_own else next(known, (None, None))

    def documents(self, texts: Sequence[str]) -> Floats:
        """A text past the model's limit would be cut, so it is read in parts, which are averaged."""
        parts = [self._parts(text) for text in texts]
        flat = [part for each in parts for part in each]
        vectors = self._model.encode_document(flat, prompt=self._prefixes[0], show_progress_bar=False)
        starts = np.cumsum([0, *map(len, parts)])[:-1]
        sums: Floats = np.add.reduceat(vectors, starts)
        return sums

    def queries(self, texts: Sequence[str]) -> Floats:
        vectors: Floats = self._model.encode_query(texts, prompt=self._prefixes[1], show_progress_bar=False)
        return vectors

    def _parts(self, text: str) -> list[str]:
        room = (self._model.max_seq_length or np.inf) - _SPECIAL_TOKENS
        if len(text.encode()) <= room or len(self._model.tokenizer.tokenize(text)) <= room or len(text) < 2:
            return [text]
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle // 2, middle), 0) or middle
        return [*self._parts(text[:cut]), *self._parts(text[cut:])]
