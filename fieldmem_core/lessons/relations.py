"""Whether two lessons that are near in meaning say the same, or contradict each other."""

import re
from difflib import SequenceMatcher

from fieldmem_core.text import terms

NEAR = 0.75  # cosine

_SAME = 0.9  # cosine
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without|avoid)\b|n['’]t\b", re.IGNORECASE)
_MOST_SWAPPED = 3  # words
_SUBJECT = 2  # words before the swap, so that it changes what is said and not what it is said of


def same(one: str, other: str, cosine: float) -> bool:
    """A cosine cannot tell "day-first" from "month-first", so they must have the same keywords, in order."""
    return cosine >= _SAME and _stems(one) == _stems(other) and _negated(one) == _negated(other)


def conflict(one: str, other: str) -> bool:
    """One denies the other, or they open alike and differ in one short stretch."""
    a, b = _stems(one), _stems(other)
    if a == b:
        return _negated(one) != _negated(other)
    changes = [op for op in SequenceMatcher(None, a, b, autojunk=False).get_opcodes() if op[0] != "equal"]
    kind, start, end, other_start, other_end = changes[0]
    short = max(end - start, other_end - other_start) <= _MOST_SWAPPED
    return (
        len(changes) == 1
        and kind == "replace"
        and short
        and start >= _SUBJECT
        and _negated(one) == _negated(other)
    )


def _stems(text: str) -> list[int]:
    kept = terms.keywords(_NEGATION.sub(" ", text[:2000]))
    return [terms.word_term(word) for word in kept if word not in ("always", "please")]


def _negated(text: str) -> bool:
    return len(_NEGATION.findall(text)) % 2 == 1
