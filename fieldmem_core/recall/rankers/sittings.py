"""Requests that ask for a stretch of time, and not for a topic: a period, or the end of the last sitting."""

from typing import NamedTuple

import numpy as np

from fieldmem_core.index.sittings import NONE
from fieldmem_core.models import intent
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.rankers.features import speaks_of, within
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.scores import places_in_groups, top
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Ints, Mask

_LIKELY = 0.5  # the chance from which a request is taken to be of a kind
_ONLY_THEN = 0.6  # and from which nothing outside its period is shown
_BEST_CHANCE = 0.45  # of a sitting's first pick. No one turn is the answer
_FADING = 0.2  # of that chance, with each further pick from the sitting
_LAST_TURNS = 6
_ITSELF = 0.95  # the cosine from which a turn is the request, stored before it was answered


class Stretch(NamedTuple):
    picks: list[Ranked]
    allowed: Mask
    """What the ranking may add to them."""


def asked_for(candidates: Candidates, request: Request) -> Stretch | None:
    question = candidates.question
    if question.intent.recap >= _LIKELY and question.said_in and not question.speakers:
        return _period(candidates, request.k)
    if question.intent.resume >= _LIKELY and not request.own_only:  # nobody returns to a shared space's chat
        return _last_sitting(candidates, request.speaker)
    return None


def _period(candidates: Candidates, k: int) -> Stretch | None:
    """The most important turn of each sitting in it, then the second of each, and so on."""
    index = candidates.index
    question = candidates.question
    inside = candidates.allowed & within(index["at"], question.said_in)
    if not inside.any():  # "what did I do at the weekend?" may have been told on Monday
        inside = candidates.allowed & speaks_of(index.traits.values, question.periods)
    slots = np.flatnonzero(inside & ~_is_the_request(candidates))
    if not len(slots):
        return None
    weight = index["importance"][slots] - index["reply"][slots] / 4
    slots = slots[np.lexsort((index["key"][slots], -weight))]
    rounds = places_in_groups(index["sitting"][slots])
    best = np.argsort(rounds, kind="stable")[:k]
    picks = _picks(slots[best], rounds[best], question.intent.recap, "said in the period asked about")
    return Stretch(picks, inside if question.intent.recap >= _ONLY_THEN else candidates.allowed)


def _last_sitting(candidates: Candidates, speaker: str | None) -> Stretch | None:
    """Its last turns, and its first, which tends to say what it was about."""
    index = candidates.index
    is_turn = (
        candidates.allowed & index.own & (index["conversation"] != NONE) & (index["at"] <= candidates.now)
    )
    is_turn &= ~_is_the_request(candidates)
    if not is_turn.any():
        return None
    sitting = index["sitting"][_returned_to(candidates, is_turn, speaker)]
    slots = top(index["at"], is_turn & (index["sitting"] == sitting), _LAST_TURNS, index["key"])
    if is_turn[sitting] and sitting not in slots:
        slots = np.insert(slots, 2, sitting)
    picks = _picks(slots, np.arange(len(slots)), candidates.question.intent.resume, "from the last sitting")
    return Stretch([pick._replace(is_ending=True) for pick in picks], candidates.allowed)


def _returned_to(candidates: Candidates, is_turn: Mask, speaker: str | None) -> int:
    """The turn that best matches the request's topic if it names one, or else the asker's last."""
    index = candidates.index
    own = is_turn & (index["speaker"] == index.codes["speaker"].find(speaker))
    among = own if speaker and own.any() else is_turn
    topic = set(map(terms.word_term, intent.topic_words(candidates.question.text)))
    found, idf, _ = candidates.keywords
    worth = idf * np.array([term in topic for term in candidates.question.words], bool)
    matches = np.bincount(found.slot, worth[found.term], len(index)) * among
    return int(top(index["at"], among & (matches == matches.max()), 1, index["key"])[0])


def _is_the_request(candidates: Candidates) -> Mask:
    if candidates.dense is None:
        return np.zeros(len(candidates.index), bool)
    return candidates.dense.cosine >= _ITSELF + (1 - _ITSELF) * candidates.dense.floor


def _picks(slots: Ints, rounds: Ints, chance: float, why: str) -> list[Ranked]:
    chances = chance * _BEST_CHANCE / (1 + _FADING * rounds)
    shares = chances / chances.sum()
    return [
        Ranked(slot, share, share, helped=(why,), chance=each)
        for slot, share, each in zip(slots.tolist(), shares.tolist(), chances.tolist(), strict=True)
    ]
