"""What is worked out from a text once, when it is written, so that loading a space reads no text."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from fieldmem_core.text import cues, names, terms
from fieldmem_core.text.chunks import chunks
from fieldmem_core.text.traits import traits

POSTING = np.dtype([("term", "<i8"), ("count", "<u2")])


class Analysis(NamedTuple):
    postings: bytes
    traits: bytes


def analyse(
    text: str, speaker: str | None, metadata: Mapping[str, Any], day: date, *, document: bool
) -> Analysis:
    words = terms.words(text)
    foreign = cues.ENGLISH.isdisjoint(words)
    counts = Counter(term for term, _ in terms.search_terms([*terms.words(speaker or ""), *words], foreign))
    named = {terms.term(name, terms.NAME) for name in names.names(text)}
    marks = [*named, *terms.tag_terms(metadata)]
    if document and (subject := names.subject(text)):
        marks.append(terms.term(subject, terms.SUBJECT))
    # Only words have a count, so only they add to the record's length.
    rows = [(term, min(count, 65_535)) for term, count in counts.items()] + [(mark, 0) for mark in marks]
    return Analysis(np.array(rows, POSTING).tobytes(), traits(text, words, bool(named), day))


def passages(text: str, speaker: str | None) -> list[str]:
    """What the embedder reads. People say "I", and are asked about by name."""
    return [f"{speaker}: {chunk}" if speaker else chunk for chunk in chunks(text)]
