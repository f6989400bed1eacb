"""Whether a later sentence of a person replaces an earlier one, repeats it, or adds to it."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np

from fieldmem_core.models.statements import form
from fieldmem_core.models.statements.reader import Reading
from fieldmem_core.models.weights import Features
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, Ints, softmax
from fieldmem_core.values.lazy import cached_property
from fieldmem_core.values.statements import ATTRIBUTES

LABELS = ("replaces", "repeats", "adds")

ONE_VALUED = ("name", "age", "home", "job", "vehicle", "partner", "boss", "diet")

JUDGED = 8
"""A statement is compared with this many others."""

_ONE_VALUED = [ATTRIBUTES.index(attribute) for attribute in ONE_VALUED]
_SAME_ATTRIBUTE = 0.2  # counts as much as this in cosine, when those others are chosen
_USUAL_NEARNESS = 0.25
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_VALUE = re.compile(r"[\w@]*[\d_@][\w@]*")
_TELLING = 0.3  # the rarity from which a word is more than a turn of phrase
_NAME = re.compile(r"(?<=[^.!?] )[A-Z][\w-]+")
NEGATIONS = frozenset("no not never dont doesnt cant wont isnt arent stop without".split())  # noqa: SIM905
_MOST_ALIGNED = 40  # words; aligning takes the square of their number


class Said:
    """A sentence as it is compared. One is in many pairs, so its parts are worked out once."""

    def __init__(self, reading: Reading, rarities: Callable[[Sequence[str]], list[float]]) -> None:
        self.reading = reading
        text = reading.sentence.text
        self.words = terms.words(text)[:_MOST_ALIGNED]
        keywords = terms.keywords(reading.sentence.whole)
        self.rarities = dict(zip(map(terms.word_term, keywords), rarities(keywords), strict=True))
        self.stems = set(self.rarities)
        self.numbers = set(_NUMBER.findall(text))
        self.values = set(_VALUE.findall(text))
        self.names = set(_NAME.findall(text))
        self.is_negated = not NEGATIONS.isdisjoint(form.tokens(text))


class Setting(NamedTuple):
    """Where a pair stands among the other candidates. By default there are none."""

    behind: float = 0
    """How much nearer the nearest of them is."""
    crowd: float = _USUAL_NEARNESS
    """The mean nearness of those that are judged."""


class Pair:
    def __init__(self, old: Said, new: Said, setting: Setting, *, soon: bool) -> None:
        self.setting = setting
        self.old = old
        self.new = new
        self.soon = soon
        self.rarities = [old.rarities[stem] for stem in old.stems & new.stems]
        self.shared = len(self.rarities)

    @cached_property
    def differences(self) -> list[tuple[str, int, int, int, int]]:
        """Where the words differ, if they have anything in common."""
        if not self.shared:
            return [("replace", 0, len(self.old.words), 0, len(self.new.words))]
        edits = SequenceMatcher(None, self.old.words, self.new.words, autojunk=False).get_opcodes()
        return [edit for edit in edits if edit[0] != "equal"]


OF_PAIR = Features[Pair]("pairs")


@OF_PAIR
def cosine(pair: Pair) -> float:
    """Their nearness in meaning."""
    return 3 * float(pair.old.reading.vector @ pair.new.reading.vector)


@OF_PAIR
def same_attribute(pair: Pair) -> float:
    """How far their chances for each attribute overlap."""
    return float(np.sqrt(pair.old.reading.attributes * pair.new.reading.attributes).sum())


@OF_PAIR
def same_kind(pair: Pair) -> float:
    """The same for their kinds."""
    return float(np.sqrt(pair.old.reading.kinds * pair.new.reading.kinds).sum())


@OF_PAIR
def change(pair: Pair) -> float:
    """The later one tells of a change."""
    return pair.new.reading.change


@OF_PAIR
def replacing(pair: Pair) -> float:
    """The later one is of the sort that replaces."""
    return pair.new.reading.replacing


@OF_PAIR
def lasting(pair: Pair) -> float:
    """The later one lasts, as a wish or a trip does not."""
    return pair.new.reading.lasting


@OF_PAIR
def soon(pair: Pair) -> float:
    """They were said in one conversation."""
    return pair.soon


@OF_PAIR
def shares_words(pair: Pair) -> float:
    """How many keywords they share, up to three."""
    return min(pair.shared, 3) / 3


@OF_PAIR
def rarest_shared(pair: Pair) -> float:
    """How rare the rarest word is that they share."""
    return max(pair.rarities, default=0)


@OF_PAIR
def rare_shared(pair: Pair) -> float:
    """The same for all that they share, up to a limit."""
    return min(sum(rarity**2 for rarity in pair.rarities), 1.5)


@OF_PAIR
def behind(pair: Pair) -> float:
    """How much nearer another candidate is, which would more likely be the one."""
    return 3 * min(pair.setting.behind, 0.4)


@OF_PAIR
def crowd(pair: Pair) -> float:
    """How near the other candidates are. Where much is said on a topic, nearness tells little."""
    return 4 * (pair.setting.crowd - _USUAL_NEARNESS)


@OF_PAIR
def asks(pair: Pair) -> float:
    """The later one is a question."""
    return pair.new.reading.sentence.text.endswith("?")


@OF_PAIR
def length(pair: Pair) -> float:
    """How many words the later one has. A long one shares some with anything."""
    return len(pair.new.words) / 20


@OF_PAIR
def old_lasting(pair: Pair) -> float:
    """The earlier one lasts."""
    return pair.old.reading.lasting


@OF_PAIR
def old_change(pair: Pair) -> float:
    """The earlier one tells of a change itself."""
    return pair.old.reading.change


@OF_PAIR
def one_valued(pair: Pair) -> float:
    """How far both are on an attribute of which a person has one, such as a home."""
    return float(np.sqrt(pair.old.reading.attributes * pair.new.reading.attributes)[_ONE_VALUED].sum())


@OF_PAIR
def old_repeated(pair: Pair) -> float:
    """The share of the earlier one's keywords that the later one has."""
    return pair.shared / max(len(pair.old.stems), 1)


@OF_PAIR
def new_known(pair: Pair) -> float:
    """The share of the later one's keywords that the earlier one has."""
    return pair.shared / max(len(pair.new.stems), 1)


@OF_PAIR
def other_number(pair: Pair) -> float:
    """Each has a number that the other lacks."""
    return bool(pair.old.numbers - pair.new.numbers and pair.new.numbers - pair.old.numbers)


@OF_PAIR
def other_name(pair: Pair) -> float:
    """Each has a name that the other lacks."""
    return bool(pair.old.names - pair.new.names and pair.new.names - pair.old.names)


@OF_PAIR
def same_name(pair: Pair) -> float:
    """They have a name in common."""
    return bool(pair.old.names & pair.new.names)


@OF_PAIR
def negated(pair: Pair) -> float:
    """Only one of them has a negation."""
    return pair.old.is_negated != pair.new.is_negated


@OF_PAIR
def same_opening(pair: Pair) -> float:
    """The share of the earlier one's words before their first difference, where a subject usually stands."""
    return pair.differences[0][1] / max(len(pair.old.words), 1) if pair.differences else 1


@OF_PAIR
def only_the_end_differs(pair: Pair) -> float:
    """They are the same up to their last words, where a value usually stands."""
    if not pair.differences:
        return 0
    action, start, stop, _, _ = pair.differences[0]
    return action == "replace" and start >= 2 and stop == len(pair.old.words)


@OF_PAIR
def differs_in_several_places(pair: Pair) -> float:
    """They differ in more than one place."""
    return len(pair.differences) > 1


@OF_PAIR
def same_words(pair: Pair) -> float:
    """They have the same keywords and numbers, and the same negation or none."""
    return pair.old.stems == pair.new.stems and pair.old.is_negated == pair.new.is_negated


class Chances(NamedTuple):
    replaces: float
    repeats: float


_THE_SAME = Chances(replaces=0, repeats=1)


def nearest(reading: Reading, vectors: Floats, attributes: Ints) -> dict[int, Setting]:
    """The places of the other statements that are worth judging.

    Of equals, the later is taken.
    """
    nearness = np.vecdot(vectors, reading.vector) + _SAME_ATTRIBUTE * np.sqrt(reading.attributes[attributes])
    least = np.partition(nearness, -JUDGED)[-JUDGED] if len(nearness) > JUDGED else -np.inf
    near = np.flatnonzero(nearness >= least)  # sorting all would be a sixth of reading a large import
    best = near[np.argsort(nearness[near], kind="stable")[: -JUDGED - 1 : -1]]
    crowd = float(nearness[best].sum() + _USUAL_NEARNESS * (JUDGED - len(best))) / JUDGED
    return {int(place): Setting(float(nearness[best[0]] - nearness[place]), crowd) for place in best}


def measure(pair: Pair) -> Floats:
    """The features, and then which kinds they have and which attribute they share."""
    old = pair.old.reading
    new = pair.new.reading
    return np.concatenate(
        (OF_PAIR.measure(pair), old.kinds, new.kinds, np.sqrt(old.attributes * new.attributes))
    )


def judge(pairs: Sequence[Pair], weights: Mapping[str, Any]) -> list[Chances]:
    if not pairs:
        return []
    judged = chances(np.array(list(map(measure, pairs))), weights).tolist()
    return [
        _THE_SAME if _is_word_for_word(pair) else Chances(replaces, repeats if _says_all_again(pair) else 0)
        for pair, (replaces, repeats, _) in zip(pairs, judged, strict=True)
    ]


def _is_word_for_word(pair: Pair) -> bool:
    return (
        form.tokens(pair.old.reading.sentence.whole) == form.tokens(pair.new.reading.sentence.whole)
        and pair.old.words == pair.new.words
    )


def _says_all_again(pair: Pair) -> bool:
    """A repetition hides the earlier statement, so it must have all of that one's telling words."""
    telling = {stem for stem, rarity in pair.old.rarities.items() if rarity >= _TELLING}
    return (
        telling <= pair.new.stems
        and pair.old.values <= pair.new.values
        and pair.old.is_negated == pair.new.is_negated
    )


def chances(measured: Floats, weights: Mapping[str, Any]) -> Floats:
    """A network with one hidden layer. A column for each of the `LABELS`."""
    hidden = np.maximum(measured @ weights["pair_in"] + weights["pair_in_bias"], 0)
    found: Floats = softmax(hidden @ weights["pair_out"] + weights["pair_out_bias"])
    return found
