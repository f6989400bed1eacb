"""Plain statements and plain changes, made by putting values into the frames of data/frames.txt.

The written examples are mostly hard ones. Fitted on those alone, the models doubt "I moved to Porto".
"""

import random
from collections.abc import Iterator
from typing import NamedTuple

from fieldmem_core.models.statements.form import Sentence
from training.sentences import FOLDER, Labelled, LabelledPair

_FILLINGS = 5  # of each frame


class Topic(NamedTuple):
    kind: str
    attribute: str
    has_one_value: bool
    values: list[str]
    states: list[str]
    changes: list[str]
    endings: list[str]
    near_misses: list[str]


def sentences() -> Iterator[Labelled]:
    chance = random.Random(0)
    for topic in _topics():
        for frames, is_change in ((topic.states, False), (topic.changes + topic.endings, True)):
            for frame in frames:
                for value in chance.sample(topic.values, _FILLINGS):
                    yield Labelled(_filled(frame, value), True, topic.kind, topic.attribute, is_change)


def pairs() -> Iterator[LabelledPair]:
    chance = random.Random(0)
    for topic in _topics():
        # The later sentence's frames, whether it has the earlier one's value, and the label.
        sorts = (
            (topic.changes, False, "replaces"),
            (topic.endings, True, "replaces"),
            (topic.states, True, "repeats"),
            (topic.near_misses, False, "adds"),
            (topic.states, False, "replaces" if topic.has_one_value else "adds"),
        )
        for frames, has_same_value, label in sorts:
            for frame in frames * (_FILLINGS - 2):
                old, new = chance.sample(topic.values, 2)
                earlier = _filled(chance.choice(topic.states), old)
                later = _filled(frame, old if has_same_value else new)
                yield LabelledPair(label, chance.random() < 0.2, earlier, later)


def _filled(frame: str, value: str) -> Sentence:
    return Sentence(frame.replace("{}", value))


def _topics() -> Iterator[Topic]:
    for block in (FOLDER / "frames.txt").read_text(encoding="utf-8").split("\n\n"):
        heading, *lines = block.splitlines()
        _, kind, attribute, values = heading.split()
        lists = {line[0]: line[2:].split("; ") for line in lines}
        yield Topic(kind, attribute, values == "one", *(lists.get(mark, []) for mark in "=SCEN"))
