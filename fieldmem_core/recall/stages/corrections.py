"""Where hits say different things of one matter, the more trusted goes first, and then the newer."""

import logging
from collections.abc import Mapping

import numpy as np

from fieldmem_core.errors import ModelError, StoreError
from fieldmem_core.index.sittings import SITTING_GAP
from fieldmem_core.models.statements import pairs
from fieldmem_core.models.statements.form import Sentence
from fieldmem_core.models.statements.pairs import Pair, Said, Setting
from fieldmem_core.models.statements.reader import reader
from fieldmem_core.recall.shortlist import DEPTH, Listed, Ranked, Shortlist
from fieldmem_core.recall.stages import feedback
from fieldmem_core.runtime.statement_queue import StillFitting
from fieldmem_core.text import cues, terms

log = logging.getLogger("fieldmem")

_SAME_MATTER = 0.45  # the cosine from which one author's statements are about the same thing
_SAME_CLAIM = 0.55  # and from which different spaces' statements are
_CLOSE = 0.1  # a newer statement must match the question at least this well, as a share of the leader's
_CORRECTS_IF_CLOSE = 0.3  # the chance of replacing that is then enough
_SHORT = 200  # characters


def newest_correction_first(shortlist: Shortlist, ranked: list[Ranked]) -> list[Ranked]:
    """Reorder the best memory of a person and those that seem to correct it. Nothing is stored."""
    memories = [shortlist.memories[place.slot] for place in ranked[:DEPTH]]
    lead = next((place for place, memory in enumerate(memories) if not memory.assistant), None)
    if shortlist.floor is None or not shortlist.understood or lead is None:
        return ranked
    leader = memories[lead]
    contenders = {lead}
    for place, memory in enumerate(memories):
        if memory.trust > leader.trust and _cosine(memory, leader, shortlist.floor) > _SAME_CLAIM:
            contenders.add(place)
    moved = list(ranked)
    # A later event does not replace an earlier one, as a later state does.
    if not (_asks_about_the_past(shortlist) or cues.ASKS_EVENT.search(shortlist.question.text)):
        close = [
            place
            for place in range(lead + 1, len(memories))
            if ranked[place].share >= _CLOSE * ranked[lead].share and not ranked[place].is_empty
        ]
        contenders.update(_correcting(shortlist, leader, {place: memories[place] for place in close}))
        if leader.corrected_by is not None and not _asks_for_the_old(
            shortlist, leader, shortlist.memories[leader.corrected_by]
        ):
            if all(place.slot != leader.corrected_by for place in moved):
                moved.append(
                    Ranked(leader.corrected_by, 0, 0, ranked[lead].slot, "which it seems to correct")
                )
            contenders.add([place.slot for place in moved].index(leader.corrected_by))

    def precedence(place: Ranked) -> tuple[float, int, int]:
        memory = shortlist.memories[place.slot]
        return memory.trust, memory.row.at, memory.row.key

    first = min(contenders)
    together = sorted((moved[place] for place in contenders), key=precedence, reverse=True)
    if together[0] is not moved[first]:
        note = "put before a like statement that is older or less trusted"
        together[0] = together[0]._replace(helped=(*together[0].helped, note))
    others = [each for place, each in enumerate(moved) if place not in contenders]
    return _with_scores_of(ranked, [*others[:first], *together, *others[first:]])


def successor_first(shortlist: Shortlist, ranked: list[Ranked]) -> list[Ranked]:
    """Put before each superseded memory the one that replaces it, even if that was not found."""
    successors = [shortlist.memories[place.slot].replaced_by for place in ranked]
    if all(slot is None for slot in successors) or _asks_about_the_past(shortlist):
        return ranked
    may_return = shortlist.memories.keys() - feedback.dropped(shortlist.feedback)
    found = {place.slot: place for place in ranked}
    placed: dict[int, Ranked] = {}
    for place, slot in zip(ranked, successors, strict=True):
        if slot is not None and slot in may_return:
            placed.setdefault(slot, found.get(slot) or Ranked(slot, 0, 0, place.slot, "which it replaces"))
        placed.setdefault(place.slot, place)
    return _with_scores_of(ranked, list(placed.values()))


def _with_scores_of(ranked: list[Ranked], moved: list[Ranked]) -> list[Ranked]:
    """Scores stay with the places, so that they still fall from first to last."""
    places = ranked + [ranked[-1]] * (len(moved) - len(ranked))
    return [new._replace(score=old.score, share=old.share) for new, old in zip(moved, places, strict=True)]


def _cosine(one: Listed, other: Listed, floor: float) -> float:
    assert one.vector is not None and other.vector is not None
    return (float(np.vecdot(one.vector, other.vector)) - floor) / (1 - floor)


def _correcting(shortlist: Shortlist, old: Listed, others: Mapping[int, Listed]) -> list[int]:
    """Statements are linked as they are found. This judges short texts that are none, such as plain facts."""
    assert shortlist.floor is not None
    later = {
        place: new
        for place, new in others.items()
        if (new.row.speaker, new.trust, new.assistant) == (old.row.speaker, old.trust, False)
        and (new.row.at, new.row.key) > (old.row.at, old.row.key)
        and max(len(new.row.text), len(old.row.text)) <= _SHORT
        and new.traits["asking_share"] < 0.9
        and not _asks_for_the_old(shortlist, old, new)
        and _cosine(new, old, shortlist.floor) > _SAME_MATTER
    }
    if not later or not old.in_conversation:  # among documents, a later one just adds to the first
        return []
    try:
        head = shortlist.head()
    except (ModelError, StoreError) as error:
        level = logging.INFO if isinstance(error, StillFitting) else logging.WARNING
        log.log(level, "Recalling without looking for corrections. %s", error)
        return []
    memories = [old, *later.values()]
    readings = reader().read(
        [Sentence(each.row.text) for each in memories], np.array([each.vector for each in memories]), head
    )
    first, *rest = (Said(reading, reader().rarities) for reading in readings)
    compared = [
        Pair(first, said, Setting(), soon=new.row.at - old.row.at <= SITTING_GAP)
        for said, new in zip(rest, later.values(), strict=True)
    ]
    return [
        place
        for place, chances in zip(later, pairs.judge(compared, reader().weights), strict=True)
        if chances.replaces >= _CORRECTS_IF_CLOSE
    ]


def _asks_for_the_old(shortlist: Shortlist, old: Listed, new: Listed) -> bool:
    """They are worded alike, and the question has a word in which they differ: "my locker in gym 7"."""
    before = _words(old)
    after = _words(new)
    return 2 * len(before & after) >= len(before) and not (before - after).isdisjoint(
        shortlist.question.words
    )


def _words(memory: Listed) -> set[int]:
    return {term for term in memory.terms.tolist() if term & terms.KIND_BITS == terms.WORD}


def _asks_about_the_past(shortlist: Shortlist) -> bool:
    names_ended_period = any(end <= shortlist.now for _, end in shortlist.question.said_in)
    return names_ended_period or bool(cues.ASKS_EARLIER.search(shortlist.question.text))
