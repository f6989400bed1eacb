"""Applying the repairs of like questions to a ranking."""

from collections import defaultdict
from collections.abc import Sequence

from fieldmem_core.index.repairs import IndexedRepair
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.store.tables.repairs import EXPAND, JOIN, PRUNE, SPLIT, Link

SAME = 0.5  # from this chance on, two questions count as one

_SURE = 0.9  # and from this one, a harmful memory is left out altogether
_STEEP = 4  # so that only a sure likeness takes the first place
_DOUBTFUL, _LOW_PLACE = 0.0075, 5  # from this chance times weight on, a doubtful one still gets this place
_NEWS = 2  # leading hits
_AS_NEAR = 0.7  # of the nearest repair's chance; among repairs this near, the latest decides
_MOST_TAKEN = 0.9  # of the ranking's own shares

_Choice = dict[int, tuple[Link, float]]


class FeedbackStage:
    """One link decides for each memory, so that no amount of feedback adds up to more than one."""

    def __init__(self, match: Match, like: Sequence[tuple[IndexedRepair, float]]) -> None:
        self._match = match
        told = [pair for pair in like if not pair[0].guess]
        # Several doubtful likenesses would crowd the ranking, and at most one of them is right.
        least = min(SAME, _AS_NEAR * max((chance for _, chance in told), default=0))
        told = [pair for pair in told if pair[1] >= least]
        self._horizon = max((held.horizon for held, chance in told if chance >= SAME), default=None)
        self._told = self._choose(told, (EXPAND, PRUNE))
        self._shapes = self._choose([pair for pair in told if pair[1] >= SAME], (SPLIT, JOIN))
        # A guess holds until there is a newer one, or until somebody says what was wanted.
        same = [(held, 1.0) for held, chance in like if chance >= SAME and (held.guess or _expands(held))]
        self._guessed = self._choose([pair for pair in same[-1:] if pair[0].guess], (EXPAND, PRUNE))

    @property
    def pruned(self) -> int:
        """How many more hits to rank, since so many may go."""
        return sum(link.action == PRUNE for each in (self._told, self._guessed) for link, _ in each.values())

    @property
    def dropped(self) -> set[int]:
        return {slot for slot, (link, chance) in self._told.items() if _drops(link, chance)}

    @property
    def answerable(self) -> float:
        return max((chance for link, chance in self._told.values() if link.action == EXPAND), default=0)

    def applied(self, ranked: list[Ranked], *, guesses: bool) -> list[Ranked]:
        ranked = self._with_news(ranked[:_NEWS], _moved(ranked, self._told, by_place=True))
        ranked = _moved(ranked, self._guessed if guesses else {}, by_place=False)
        if not self._shapes:
            return ranked
        return [
            each._replace(shape=self._shapes[each.slot][0]) if each.slot in self._shapes else each
            for each in ranked
        ]

    def _with_news(self, leaders: list[Ranked], moved: list[Ranked]) -> list[Ranked]:
        """Feedback says nothing of what was told after it, which stays ahead of whatever it was ahead of."""
        index = self._match.index
        for hit in leaders if self._horizon is not None else ():
            if hit.slot in self._told:
                break
            told = not (index["assistant"][hit.slot] or index.traits.values["asks"][hit.slot])
            if told and index["key"][hit.slot] > self._horizon:
                first = hit._replace(score=moved[0].score, share=moved[0].share)
                return [first, *(each for each in moved if each.slot != hit.slot)]
        return moved

    def _choose(self, like: Sequence[tuple[IndexedRepair, float]], actions: Sequence[str]) -> _Choice:
        found = defaultdict(list)
        for held, chance in like:
            for link in held.links:
                if link.action in actions and (slot := self._slot(link)) is not None:
                    found[slot].append((link, chance))
        chosen = {}
        for slot, links in found.items():
            least = _AS_NEAR * max(chance for _, chance in links)
            chosen[slot] = [pair for pair in links if pair[1] >= least][-1]
        return chosen

    def _slot(self, link: Link) -> int | None:
        index = self._match.index
        slot = index.slots.get(link.record)
        # What was wrong with a memory, and where its passage lay, may have changed with its text.
        if slot is None or (link.action != EXPAND and index["revision"][slot] != link.revision):
            return None
        while slot is not None and index["merged"][slot] and link.action != SPLIT:
            slot = index.slots.get(int(index["successor"][slot]))
        return slot if slot is not None and self._match.allowed[slot] else None


def _drops(link: Link, chance: float) -> bool:
    return link.action == PRUNE and chance >= _SURE and not link.weight


def _expands(held: IndexedRepair) -> bool:
    return any(link.action == EXPAND for link in held.links)


def _moved(ranked: list[Ranked], links: _Choice, *, by_place: bool) -> list[Ranked]:
    """Shares differ by orders of magnitude, so `by_place` also moves a memory to a low place outright."""
    if not links:
        return ranked
    given = {slot: p**_STEEP * link.weight for slot, (link, p) in links.items() if link.action == EXPAND}
    total = sum(given.values())
    left = 1 - _MOST_TAKEN * min(total, 1)
    low = left * ranked[:_LOW_PLACE][-1].share if ranked else 0
    hits, moved = {each.slot: each for each in ranked}, []
    for slot in dict.fromkeys((*hits, *given)):
        hit = hits.get(slot) or Ranked(slot, 0, 0)
        share, helped = left * hit.share, hit.helped
        if slot in given:
            link, chance = links[slot]
            share += _MOST_TAKEN * given[slot] / max(total, 1)
            if by_place and link.weight * chance >= _DOUBTFUL:
                share = max(share, low * (0.99 + chance / 100))
            helped += ("linked by feedback on a like question",) * (share > left * hit.share * 1.1)
        elif slot in links:
            link, chance = links[slot]
            if _drops(link, chance):
                continue
            share *= 1 - chance * (1 - link.weight)
            if by_place and chance >= SAME:
                share = min(share, low * 0.98)
        moved.append(hit._replace(score=share, share=share, helped=helped))
    return sorted(moved, key=lambda each: -each.share)
