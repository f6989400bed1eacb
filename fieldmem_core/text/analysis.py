"""What is worked out from a text once, when it is written, so that loading a space reads no text."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from fieldmem_core.text import terms
from fieldmem_core.text.chunks import chunks

POSTING = np.dtype([("term", "<i8"), ("count", "<u2")])


def postings(text: str, speaker: str | None, metadata: Mapping[str, Any]) -> bytes:
    """The record's terms. Only words have a count, so only they add to its length."""
    counts = Counter(map(terms.word_term, terms.keywords(f"{speaker or ''} {text}")))
    rows = [(term, min(count, 65_535)) for term, count in counts.items()]
    rows += [(term, 0) for term in terms.tag_terms(metadata)]
    return np.array(rows, POSTING).tobytes()


def passages(text: str, speaker: str | None) -> list[str]:
    """What the embedder reads. People say "I", and are asked about by name."""
    return [f"{speaker}: {chunk}" if speaker else chunk for chunk in chunks(text)]
