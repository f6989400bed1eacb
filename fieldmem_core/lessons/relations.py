"""Whether two lessons that are near in meaning say the same, or contradict each other."""

import re
from difflib import SequenceMatcher

from fieldmem_core.text import terms

NEAR = 0.75  # the cosine from which two lessons are worth comparing

_SAME_COSINE = 0.9  # from which they may say the same
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without|avoid)\b|n['’]t\b", re.IGNORECASE)
_FILLER_WORDS = ("always", "please")  # a lesson says the same without them
_MAX_CHARACTERS = 2000  # of a lesson, that are compared

_MAX_SWAPPED_WORDS = 3
_MIN_SHARED_OPENING = 2  # words before the swap, so that it changes what is said and not what it is said of


def same(one: str, other: str, cosine: float) -> bool:
    """Whether the lessons say the same.

    A cosine cannot tell "day-first" from "month-first", so they must also have the same keywords, in order.
    """
    if cosine >= _SAME_COSINE:
        return _stems(one) == _stems(other) and _is_negated(one) == _is_negated(other)
    return False


def conflict(one: str, other: str) -> bool:
    """Whether one denies the other, or they open alike and differ in one short stretch."""
    our_stems = _stems(one)
    their_stems = _stems(other)
    only_one_is_negated = _is_negated(one) != _is_negated(other)
    if our_stems == their_stems:
        return only_one_is_negated
    if only_one_is_negated:  # "use tabs" and "never use spaces" agree
        return False

    edits = SequenceMatcher(None, our_stems, their_stems, autojunk=False).get_opcodes()
    changes = [edit for edit in edits if edit[0] != "equal"]
    if len(changes) != 1:
        return False
    kind, our_start, our_end, their_start, their_end = changes[0]
    swapped_words = max(our_end - our_start, their_end - their_start)
    return kind == "replace" and swapped_words <= _MAX_SWAPPED_WORDS and our_start >= _MIN_SHARED_OPENING


def _stems(text: str) -> list[int]:
    """The terms of the keywords, without negations and filler words."""
    keywords = terms.keywords(_NEGATION.sub(" ", text[:_MAX_CHARACTERS]))
    return [terms.word_term(word) for word in keywords if word not in _FILLER_WORDS]


def _is_negated(text: str) -> bool:
    """Two negations cancel out."""
    return len(_NEGATION.findall(text)) % 2 == 1
