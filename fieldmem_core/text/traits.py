"""What a message is like, whatever question is asked of it. Stored with the record, as its terms are."""

import math
import re
from datetime import date

import numpy as np

from fieldmem_core.text import cues, dates
from fieldmem_core.text.chunks import sentences

_SHARES = (
    "asks", "asking_share", "first_person", "second_person", "past_tense", "tells_change",
    "has_name", "has_number", "english", "length",
)  # fmt: skip
TRAITS = np.dtype(
    [
        *((name, "<f4") for name in _SHARES),
        ("first_day", "<i4"),  # of the narrowest period that it mentions, as ordinals; 0 if there is none
        ("last_day", "<i4"),
    ]
)

_QUESTION_MARKS = ("?", "？", "؟")
_DIGIT = re.compile(r"\d")


def traits(text: str, words: list[str], has_name: bool, today: date) -> bytes:
    asking = sum(len(sentence) for sentence in sentences(text) if sentence.endswith(_QUESTION_MARKS))
    period = min(dates.periods(text, today), key=lambda period: period[1] - period[0], default=None)
    values = (
        asking > 0,
        asking / len(text),
        min(2, sum(word in cues.FIRST_PERSON for word in words)) / 2,
        min(2, sum(word in cues.SECOND_PERSON for word in words)) / 2,
        min(2, len(cues.ABOUT_PAST.findall(text))) / 2,
        cues.TELLS_CHANGE.search(text) is not None,
        has_name,
        _DIGIT.search(text) is not None,
        not cues.ENGLISH.isdisjoint(words),
        math.log1p(min(len(words), 60)) / 4,
        *((day.toordinal() for day in period) if period else (0, 0)),
    )
    return np.array([values], TRAITS).tobytes()
