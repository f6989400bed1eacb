"""Where hits say different things of one matter, the more trusted goes first, and then the newer."""

from collections.abc import Collection

import numpy as np

from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.text import cues, terms
from fieldmem_core.values.checks import DAY

DEPTH = 5

_HOUR = DAY // 24

_SAME_MATTER, _SAME_CLAIM = 0.45, 0.55  # cosines: for one author's statements, and for different spaces'
_CLOSE = 0.3  # a newer statement must match the question at least this well, as a share of the leader's
_SHORT = 8  # keywords
_SAME_WORDS = 0.6  # and hold this share of the leader's keyword score


def corrections_first(match: Match, ranked: list[Ranked]) -> list[Ranked]:
    return _in_places(ranked, _likely_corrections_first(match, ranked))


def successors_first(match: Match, ranked: list[Ranked], but: Collection[int]) -> list[Ranked]:
    return _in_places(ranked, _successors_first(match, ranked, but))


def _in_places(ranked: list[Ranked], moved: list[Ranked]) -> list[Ranked]:
    """Scores stay with the places, so that they still fall from first to last."""
    if moved is ranked:
        return ranked
    places = [*ranked, *[ranked[-1]] * (len(moved) - len(ranked))]
    return [
        hit._replace(score=place.score, share=place.share) for hit, place in zip(moved, places, strict=True)
    ]


def successor(match: Match, slot: int) -> int | None:
    """The latest memory in force that replaces this one."""
    index, latest = match.index, None
    while (following := index.slots.get(int(index["successor"][slot]))) is not None:
        slot = following
        latest = slot if match.visible[slot] else latest
    return latest


def _successors_first(match: Match, ranked: list[Ranked], but: Collection[int]) -> list[Ranked]:
    own = {hit.slot: hit for hit in ranked}
    if not match.index["successor"][list(own)].any() or _asks_about_the_past(match):
        return ranked
    placed: dict[int, Ranked] = {}
    for hit in ranked:
        if (latest := successor(match, hit.slot)) is not None and match.allowed[latest] and latest not in but:
            placed.setdefault(latest, own.get(latest) or Ranked(latest, 0, 0, hit.slot, "which it replaces"))
        placed.setdefault(hit.slot, hit)
    return list(placed.values())


def _likely_corrections_first(match: Match, ranked: list[Ranked]) -> list[Ranked]:
    index, meaning = match.index, match.meaning
    slots = np.array([hit.slot for hit in ranked[:DEPTH]])
    if meaning is None or not match.understood or (people := ~index["assistant"][slots]).sum() < 2:
        return ranked
    lead = int(people.argmax())
    if not index.sources and ranked[lead + 1].share < _CLOSE * ranked[lead].share:
        return ranked  # nothing comes close
    leader, traits, trust = slots[lead], index.traits.values[slots], match.trust(slots)
    vectors = meaning.first_chunks(slots)
    cosine = (np.vecdot(vectors, vectors[lead]) - meaning.floor) / (1 - meaning.floor)
    rival = (trust > trust[lead]) & (cosine > _SAME_CLAIM)
    if not (_asks_about_the_past(match) or cues.ASKS_EVENT.search(match.question.text)):
        shares, keywords = np.array([hit.share for hit in ranked[:DEPTH]]), match.keywords.bm25[slots]
        by_leader = (index["speaker"][slots] == index["speaker"][leader]) & (trust == trust[lead]) & people
        # Within one sitting, or among documents, a later statement may just add to the first.
        later = (index["at"][slots] - index["at"][leader] > _HOUR) & (index["conversation"][slots] >= 0)
        later = (later | (traits["tells_change"] > 0)) & (index["at"][slots] >= index["at"][leader])
        apt = (shares >= _CLOSE * shares[lead]) & (keywords >= _SAME_WORDS * keywords[lead])
        rival |= by_leader & later & apt & (cosine > _SAME_MATTER) & (traits["asking_share"] < 0.9)
        for place in rival.nonzero()[0].tolist():
            rival[place] = trust[place] > trust[lead] or _same_subject(match, leader, slots[place])
    rival[lead] = True
    places = rival.nonzero()[0]
    by_rank = places[
        np.lexsort((index["key"][slots[places]], index["at"][slots[places]], trust[places]))[::-1]
    ]
    result = list(ranked)
    for place, source in zip(places.tolist(), by_rank.tolist(), strict=True):
        note = ("put before a like statement that is older or less trusted",) * (place < source)
        result[place] = ranked[source]._replace(helped=ranked[source].helped + note)
    return result


def _same_subject(match: Match, old: int, new: int) -> bool:
    """A short correction swaps word for word, but "My dog's name is Rex" adds to "My name is Ada"."""
    before, after = (
        {
            term
            for term in match.index.postings.terms_of(slot)[0].tolist()
            if term & terms.KIND_BITS == terms.WORD
        }
        for slot in (old, new)
    )
    added = len(after - before - match.question.words.keys()) - match.index.traits.values["tells_change"][new]
    return len(after) > _SHORT or bool(added <= len(before - after))


def _asks_about_the_past(match: Match) -> bool:
    ended = any(end <= match.now for _, end in match.question.said_in)
    return ended or bool(cues.ASKS_EARLIER.search(match.question.text))
