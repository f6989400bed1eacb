"""Tell a resent message from a new one that happens to say the same."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher


def align(log: Sequence[Hashable], given: Sequence[Hashable], ends: Sequence[int]) -> list[int | None]:
    """For each given mark, the place in the log that it repeats, or None if it is new.

    `ends` are the places of the thread's first and last message, if the log holds them. A history may be
    resent whole, as a sliding window, with gaps or with a branch, so the longest common run is the anchor:
    what follows it can only repeat what followed it then.
    """
    found: list[int | None] = [None] * len(given)
    if given and list(given[: len(log)]) == list(log[: len(given)]):
        at, start, size = 0, 0, min(len(log), len(given))  # the usual case, without the search
    else:
        at, start, size = SequenceMatcher(None, log, given, autojunk=False).find_longest_match()
    # One "yes" in common is chance, unless it is where a resent history would start.
    if size == 0 or (size == 1 and len(given) > 1 and not (start == 0 and at in ends)):
        return found
    found[start : start + size] = range(at, at + size)
    free: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place in (*range(at), *range(at + size, len(log))):
        free[log[place]].append(place)
    for i in (*range(start), *range(start + size, len(given))):
        places = free[given[i]]
        found[i] = next((place for place in places if i < start or place > at), None)
        if (place_found := found[i]) is not None:
            places.remove(place_found)
    return found
