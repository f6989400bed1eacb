"""Where hits say different things of one matter, the more trusted goes first, and then the newer."""

import numpy as np

from fieldmem_core.recall.shortlist import Listed, Ranked, Shortlist
from fieldmem_core.recall.stages import feedback
from fieldmem_core.text import cues, terms
from fieldmem_core.values.checks import DAY

DEPTH = 5
"""A likely correction is looked for among this many hits."""

_HOUR = DAY // 24
_SAME_MATTER = 0.45  # the cosine from which one author's statements are about the same thing
_SAME_CLAIM = 0.55  # and from which different spaces' statements are
_CLOSE = 0.3  # a newer statement must match the question at least this well, as a share of the leader's
_SAME_WORDS = 0.6  # and hold this share of the leader's keyword score
_SHORT = 8  # keywords


def newest_correction_first(shortlist: Shortlist, ranked: list[Ranked]) -> list[Ranked]:
    """Reorder the best statement of a person and those that seem to correct it. Nothing is stored."""
    memories = [shortlist.memories[place.slot] for place in ranked[:DEPTH]]
    by_people = [place for place, memory in enumerate(memories) if not memory.assistant]
    if shortlist.floor is None or not shortlist.understood or len(by_people) < 2:
        return ranked
    lead = by_people[0]
    leader = memories[lead]
    least_share = _CLOSE * ranked[lead].share
    if not shortlist.coupled and ranked[lead + 1].share < least_share:
        return ranked  # nothing comes close
    # A later event does not replace an earlier one, as a later state does.
    asks_for_state = not (_asks_about_the_past(shortlist) or cues.ASKS_EVENT.search(shortlist.question.text))

    contenders = []
    for place, memory in enumerate(memories):
        cosine = _cosine(memory, leader, shortlist.floor)
        is_more_trusted = memory.trust > leader.trust and cosine > _SAME_CLAIM
        is_close = asks_for_state and cosine > _SAME_MATTER and ranked[place].share >= least_share
        if place == lead or is_more_trusted or (is_close and _may_correct(shortlist, leader, memory)):
            contenders.append(place)

    def precedence(place: int) -> tuple[float, int, int]:
        return memories[place].trust, memories[place].row.at, memories[place].row.key

    moved = list(ranked)
    for place, source in zip(contenders, sorted(contenders, key=precedence, reverse=True), strict=True):
        moved[place] = ranked[source]
        if place < source:
            note = "put before a like statement that is older or less trusted"
            moved[place] = ranked[source]._replace(helped=(*ranked[source].helped, note))
    return _with_scores_of(ranked, moved)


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


def _may_correct(shortlist: Shortlist, old: Listed, new: Listed) -> bool:
    same_author = (new.row.speaker, new.trust) == (old.row.speaker, old.trust) and not new.assistant
    # Within one sitting, or among documents, a later statement may just add to the first.
    in_later_sitting = new.in_conversation and new.row.at - old.row.at > _HOUR
    tells_change = new.traits["tells_change"] > 0 and new.row.at >= old.row.at
    is_statement = new.traits["asking_share"] < 0.9
    matches_as_well = new.keyword_score >= _SAME_WORDS * old.keyword_score
    if not (same_author and (in_later_sitting or tells_change) and is_statement and matches_as_well):
        return False
    # A short correction swaps word for word, but "My dog's name is Rex" adds to "My name is Ada".
    before = _words(old)
    after = _words(new)
    added = len(after - before - shortlist.question.words.keys()) - new.traits["tells_change"]
    return len(after) > _SHORT or bool(added <= len(before - after))


def _words(memory: Listed) -> set[int]:
    return {term for term in memory.terms.tolist() if term & terms.KIND_BITS == terms.WORD}


def _asks_about_the_past(shortlist: Shortlist) -> bool:
    names_ended_period = any(end <= shortlist.now for _, end in shortlist.question.said_in)
    return names_ended_period or bool(cues.ASKS_EARLIER.search(shortlist.question.text))
