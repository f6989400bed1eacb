"""Reading a question: its terms, whom it names, and when it asks about."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache

import numpy as np
import regex

from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.models.intent import Intent
from fieldmem_core.models.statements.reader import reader
from fieldmem_core.recall.query import inflections
from fieldmem_core.text import cues, dates, languages, names, terms

_MOST_CHARACTERS = 4000  # of a longer question, its start and its end are read
_FREQUENT_SPEAKER = 0.1  # share of the memories
_OWN = cues.FIRST_PERSON - {"me"} | {"us"}  # "tell me" is no more personal than "what is"
_NOT_LATIN = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")


@dataclass(frozen=True)
class Question:
    text: str
    topic: str
    """The text less the names of frequent speakers, which would make all that they said look alike."""
    intent: Intent
    words: dict[int, str]
    """By term."""
    names: list[str]
    """Those that are no speaker's."""
    speakers: list[int]
    """The codes of the speakers that it names, in its order."""
    periods: list[dates.Period]
    said_in: list[tuple[int, int]]
    """The periods in which the answer may have been said, as times."""
    foreign: bool
    """It is not in English."""
    asks_when: bool
    asks_listener: bool
    """It is about the assistant's own words."""
    personal: bool
    """It says "I", "we" or the like, or names a speaker."""

    @property
    def task(self) -> float:
        """The chance that it is a task or a remark, and so no question about the past."""
        return 0 if self.speakers or self.asks_listener else self.intent.task + self.intent.remark

    @property
    def general(self) -> float:
        """The chance that it asks for general knowledge."""
        return 0 if self.speakers else self.intent.general


def read(query: str, intent: Intent, index: SpaceIndex, now: datetime) -> Question:
    """`now` is in the space's zone."""
    half = _MOST_CHARACTERS // 2
    text = query if len(query) <= _MOST_CHARACTERS else f"{query[:half]} {query[-half:]}"
    words = terms.words(text)
    foreign = cues.ENGLISH.isdisjoint(words) and _is_foreign(text, words, index)
    speakers, topic, others = _speakers(text, words, index)
    is_recap = intent.recap >= 0.5
    periods = dates.periods(text, now.date(), looks_back=is_recap)
    # "What shall I cook tonight?" does not ask what was said today.
    looks_back = bool(periods) and (is_recap or cues.ABOUT_PAST.search(text))
    past = [(first, last) for first, last in periods if first < now.date() or looks_back]
    return Question(
        text=text,
        topic=topic,
        intent=intent,
        words=dict(terms.search_terms(words, foreign)) | inflections.in_space(words, index),
        names=names.names(others),
        speakers=speakers,
        periods=periods,
        said_in=[(_midnight(first, now), _midnight(last + timedelta(1), now)) for first, last in past],
        foreign=foreign,
        asks_when=bool(cues.ASKS_WHEN.search(text)),
        personal=bool(speakers) or foreign or not _OWN.isdisjoint(words),
        asks_listener=bool(cues.ASKS_LISTENER.search(text)),
    )


def _midnight(day: date, now: datetime) -> int:
    return int(datetime.combine(day, time(), now.tzinfo).timestamp() * 1e6)


def _is_foreign(text: str, words: list[str], index: SpaceIndex) -> bool:
    """A few words cannot tell their language, so for Latin letters the space's language decides."""
    if not text.isascii() and 3 * len(_NOT_LATIN.findall(text)) > len(text):
        return True
    return (
        len(words) > 2
        and is_foreign_space(index)
        and (bool(languages.guess(text.lower())) or reader().is_foreign(text))
    )


def is_foreign_space(index: SpaceIndex) -> bool:
    english = index.traits.values["english"][index["live"]]
    return len(english) >= 8 and float(english.mean()) < 0.2


def _speakers(text: str, words: list[str], index: SpaceIndex) -> tuple[list[int], str, str]:
    """Who is named; the text less the frequent ones among them; the text less them all."""
    named = []
    topic = others = text
    # Codes depend on when a process loaded the space, so speakers who share a first name go by their names.
    speakers = index.codes["speaker"].names
    by_name = (
        sorted(index.speakers_by_word.get(word, ()), key=lambda code: speakers[code] or "") for word in words
    )
    for code in dict.fromkeys(code for codes in by_name for code in codes):
        mention = _mention(speakers[code] or "", lower_case=text[1:].islower())
        if not mention.search(text):
            continue
        said = np.count_nonzero((index["speaker"] == code) & index["live"])
        if said:
            named.append(code)
            others = mention.sub("", others)
            shorter = mention.sub("", topic)
            if said >= _FREQUENT_SPEAKER * len(index.slots) and terms.keywords(shorter):
                topic = shorter
    return named, topic, others


@lru_cache(maxsize=1024)
def _mention(name: str, *, lower_case: bool) -> re.Pattern[str]:
    """The whole name or its first word. In a question that uses capitals, "mark" is not Mark."""
    first = name.split()[0]
    any_case = (lower_case or name.islower()) and first.lower() not in terms.STOP_WORDS
    pattern = rf"(?<![A-Za-z])(?:{re.escape(name)}|{re.escape(first)})(?:['’]s?)?(?![A-Za-z])\s*"
    return re.compile(pattern, re.IGNORECASE if any_case else re.NOFLAG)
