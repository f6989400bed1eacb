"""Features of a message that hold whatever question is asked of it. They are stored with the record."""

import math
import re
from datetime import date

import numpy as np

from fieldmem_core.text import cues, dates
from fieldmem_core.text.chunks import sentences

TRAITS = np.dtype(
    [
        ("asks", "<f4"),  # 1 if a sentence ends with a question mark
        ("asking_share", "<f4"),  # the share of its characters that are in such sentences
        ("first_person", "<f4"),  # 0, ½ or 1, for no such word, one, or more
        ("second_person", "<f4"),  # likewise
        ("past_tense", "<f4"),  # likewise
        ("tells_change", "<f4"),  # 0 or 1
        ("has_name", "<f4"),  # 0 or 1
        ("has_number", "<f4"),  # 0 or 1
        ("english", "<f4"),  # 0 or 1
        ("length", "<f4"),  # the logarithm of its number of words, scaled to about 0 to 1
        ("first_day", "<i4"),  # of the narrowest period that it mentions, as an ordinal; 0 if there is none
        ("last_day", "<i4"),  # likewise
    ]
)
"""The stored row. The order and the types of its fields are part of the store's format."""

_QUESTION_MARKS = ("?", "？", "؟")
_DIGIT = re.compile(r"\d")
_MAX_CUE_COUNT = 2  # further occurrences of a cue add nothing
_MAX_WORDS = 60  # all longer messages have the same length trait
_LENGTH_SCALE = 4  # about log(1 + _MAX_WORDS)


def traits(text: str, words: list[str], has_name: bool, today: date) -> bytes:
    """One row of `TRAITS`.

    Args:
        text: The message, which must not be empty.
        words: `terms.words(text)`, which the caller already has.
        has_name: Whether it mentions a proper name.
        today: The day on which it was said.
    """
    questions = [sentence for sentence in sentences(text) if sentence.endswith(_QUESTION_MARKS)]
    asks = bool(questions)
    asking_share = sum(map(len, questions)) / len(text)
    first_person = _cue_strength(sum(word in cues.FIRST_PERSON for word in words))
    second_person = _cue_strength(sum(word in cues.SECOND_PERSON for word in words))
    past_tense = _cue_strength(len(cues.ABOUT_PAST.findall(text)))
    tells_change = cues.TELLS_CHANGE.search(text) is not None
    has_number = _DIGIT.search(text) is not None
    english = not cues.ENGLISH.isdisjoint(words)
    length = math.log1p(min(len(words), _MAX_WORDS)) / _LENGTH_SCALE
    first_day, last_day = _narrowest_period(text, today)
    row = (
        asks,
        asking_share,
        first_person,
        second_person,
        past_tense,
        tells_change,
        has_name,
        has_number,
        english,
        length,
        first_day,
        last_day,
    )
    return np.array([row], TRAITS).tobytes()


def _cue_strength(count: int) -> float:
    return min(_MAX_CUE_COUNT, count) / _MAX_CUE_COUNT


def _narrowest_period(text: str, today: date) -> tuple[int, int]:
    """The first and last day, as ordinals, of the shortest period that the text mentions; or zeros."""
    periods = dates.periods(text, today)
    if not periods:
        return 0, 0
    first, last = min(periods, key=lambda period: period[1] - period[0])
    return first.toordinal(), last.toordinal()
