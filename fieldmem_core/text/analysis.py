"""What is worked out from a text once, when it is written, so that loading a space reads no text."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import numpy as np

from fieldmem_core.text import cues, names, terms
from fieldmem_core.text.chunks import chunks
from fieldmem_core.text.traits import traits

POSTING = np.dtype([("term", "<i8"), ("count", "<u2")])
"""One entry of the inverted index, as it is stored: a term, and how often the record uses it."""

_MAX_COUNT = 65_535  # the most that a posting's two-byte count can hold


class Analysis(NamedTuple):
    """The derived columns of a record."""

    postings: bytes
    """An array of `POSTING`."""
    traits: bytes
    """One row of `traits.TRAITS`."""


def analyse(
    text: str, speaker: str | None, metadata: Mapping[str, object], day: date, *, document: bool
) -> Analysis:
    """Work out a record's search terms and traits.

    Args:
        text: The record's text.
        speaker: Who said it. The name is searchable as if it stood in the text.
        metadata: Each key with its value becomes a term to filter by.
        day: When it was said, which gives "yesterday" a date.
        document: Whether it is a document and not a turn of a chat. Only documents have a subject.
    """
    words = terms.words(text)
    is_foreign = cues.ENGLISH.isdisjoint(words)
    searchable_words = terms.words(speaker or "") + words
    word_counts = Counter(term for term, _ in terms.search_terms(searchable_words, is_foreign))

    name_terms = {terms.term(name, terms.NAME) for name in names.names(text)}
    uncounted_terms = [*name_terms, *terms.tag_terms(metadata)]
    subject = names.subject(text) if document else None
    if subject:
        uncounted_terms.append(terms.term(subject, terms.SUBJECT))

    # Only words have a count, so only they add to the record's length in BM25.
    postings = [(term, min(count, _MAX_COUNT)) for term, count in word_counts.items()]
    postings += [(term, 0) for term in uncounted_terms]
    return Analysis(
        postings=np.array(postings, POSTING).tobytes(),
        traits=traits(text, words, has_name=bool(name_terms), today=day),
    )


def passages(text: str, speaker: str | None) -> list[str]:
    """The chunks that the embedder reads for a record.

    Each opens with the speaker's name, because people say "I" but are asked about by name.
    """
    if not speaker:
        return chunks(text)
    return [f"{speaker}: {chunk}" for chunk in chunks(text)]
