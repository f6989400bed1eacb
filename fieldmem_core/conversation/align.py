"""Tell a resent message from a new one that happens to say the same."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple


class _Anchor(NamedTuple):
    """The longest run of messages that the log and the given messages have in common."""

    log_start: int
    given_start: int
    size: int


def align(log: Sequence[Hashable], given: Sequence[Hashable], ends: Sequence[int]) -> list[int | None]:
    """For each given message, the place in the log that it repeats, or None if it is new.

    A history may be resent whole, as a sliding window, with gaps or with a branch. So the longest common run
    is the anchor: what follows it can only repeat what followed it then.

    Args:
        log: The digests of the stored messages, in order.
        given: The digests of the messages that have just been sent.
        ends: The places of the thread's first and last message, if the log holds them.
    """
    repeats: list[int | None] = [None] * len(given)
    anchor = _find_anchor(log, given)
    if _may_be_chance(anchor, len(given), ends):
        return repeats
    log_end = anchor.log_start + anchor.size
    given_end = anchor.given_start + anchor.size
    repeats[anchor.given_start : given_end] = range(anchor.log_start, log_end)

    # Each message outside the anchor takes the earliest place with its digest that is still free.
    free_places: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place in chain(range(anchor.log_start), range(log_end, len(log))):
        free_places[log[place]].append(place)
    for index in chain(range(anchor.given_start), range(given_end, len(given))):
        places = free_places[given[index]]
        for place in places:
            if index < anchor.given_start or place >= log_end:
                repeats[index] = place
                places.remove(place)
                break
    return repeats


def _find_anchor(log: Sequence[Hashable], given: Sequence[Hashable]) -> _Anchor:
    # Usually one is the start of the other, and no search is needed.
    shorter = min(len(log), len(given))
    if given and list(given[:shorter]) == list(log[:shorter]):
        return _Anchor(log_start=0, given_start=0, size=shorter)
    match = SequenceMatcher(None, log, given, autojunk=False).find_longest_match()
    return _Anchor(log_start=match.a, given_start=match.b, size=match.size)


def _may_be_chance(anchor: _Anchor, given_count: int, ends: Sequence[int]) -> bool:
    """A single "yes" in common is chance, unless it is all that was sent or starts a resent history."""
    if anchor.size != 1:
        return anchor.size == 0
    starts_a_history = anchor.given_start == 0 and anchor.log_start in ends
    return given_count > 1 and not starts_a_history
