"""Applying the repairs of like questions to a ranking."""

from collections import defaultdict
from collections.abc import Sequence

from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.shortlist import Applied, FeedbackLinks, Ranked, Shortlist
from fieldmem_core.recall.stages.same_question import SAME, LikeRepair, like_repairs
from fieldmem_core.store.tables.repairs import Action, RepairLink

_SURE = 0.9  # from this chance that it is the same question, a harmful memory is left out altogether
_STEEP = 4  # the power of that chance, so that only a sure likeness takes the first place
_DOUBTFUL = 0.0075  # from this chance times weight on, an expansion gets at least the low place
_LOW_PLACE = 5
_NEWS = 2  # leading hits that may be newer than the feedback
_AS_NEAR = 0.7  # of the nearest repair's chance; among repairs this near, the latest decides
_MOST_TAKEN = 0.9  # of the ranking's own shares
_RANKING_ACTIONS = (Action.EXPAND, Action.PRUNE)


def links_for(candidates: Candidates) -> FeedbackLinks:
    """One link decides for each memory, so that no amount of feedback adds up to more than one."""
    like = like_repairs(candidates)
    told = [each for each in like if not each.repair.guess]
    # Several doubtful likenesses would crowd the ranking, and at most one of them is right.
    least = min(SAME, _AS_NEAR * max((each.chance for each in told), default=0))
    told = [each for each in told if each.chance >= least]
    told_of_same = [each for each in told if each.chance >= SAME]
    # A guess holds until there is a newer one, or until somebody says what was wanted.
    deciding = [each.repair for each in like if each.chance >= SAME and (each.repair.guess or _expands(each))]
    guessed = [LikeRepair(repair, 1.0) for repair in deciding[-1:] if repair.guess]
    return FeedbackLinks(
        told=_choose(candidates, told, _RANKING_ACTIONS),
        guessed=_choose(candidates, guessed, _RANKING_ACTIONS),
        shapes=_choose(candidates, told_of_same, (Action.SPLIT, Action.JOIN)),
        horizon=max((each.repair.horizon for each in told_of_same), default=None),
    )


def without_expansions(links: FeedbackLinks) -> FeedbackLinks:
    told = {slot: applied for slot, applied in links.told.items() if applied.link.action is not Action.EXPAND}
    return FeedbackLinks(told=told, shapes=links.shapes)


def dropped(links: FeedbackLinks) -> set[int]:
    """The slots that must not be returned."""
    return {slot for slot, applied in links.told.items() if _drops(applied)}


def apply_feedback(shortlist: Shortlist, ranked: list[Ranked]) -> list[Ranked]:
    links = shortlist.feedback
    ranked = _with_news(shortlist, ranked[:_NEWS], _moved(ranked, links.told, by_place=True))
    if shortlist.request.guesses:
        ranked = _moved(ranked, links.guessed, by_place=False)
    return [
        place._replace(shape=links.shapes[place.slot].link) if place.slot in links.shapes else place
        for place in ranked
    ]


def _choose(
    candidates: Candidates, like: Sequence[LikeRepair], actions: Sequence[Action]
) -> dict[int, Applied]:
    found = defaultdict(list)
    for repair, chance in like:
        reactions = {link.record for link in repair.links if link.action is Action.REACTION}
        for link in repair.links:
            if link.action not in actions or (slot := _slot(candidates, link)) is None:
                continue
            is_outdated = link.record in reactions and candidates.index["successor"][slot]
            if not (is_outdated and link.action is Action.EXPAND):
                found[slot].append(Applied(link, chance))
    chosen = {}
    for slot, links in found.items():
        least = _AS_NEAR * max(each.chance for each in links)
        chosen[slot] = [each for each in links if each.chance >= least][-1]
    return chosen


def _slot(candidates: Candidates, link: RepairLink) -> int | None:
    """Where the link now leads, if to a memory that may be returned."""
    index = candidates.index
    slot = index.slots.get(link.record)
    # What was wrong with a memory, and where its passage lay, may have changed with its text.
    if slot is None or (link.action is not Action.EXPAND and index["revision"][slot] != link.revision):
        return None
    while slot is not None and index["merged"][slot] and link.action is not Action.SPLIT:
        slot = index.slots.get(int(index["successor"][slot]))
    return slot if slot is not None and candidates.allowed[slot] else None


def _expands(like: LikeRepair) -> bool:
    return any(link.action is Action.EXPAND for link in like.repair.links)


def _drops(applied: Applied) -> bool:
    return applied.link.action is Action.PRUNE and applied.chance >= _SURE and not applied.link.weight


def _with_news(shortlist: Shortlist, leaders: list[Ranked], moved: list[Ranked]) -> list[Ranked]:
    """Feedback says nothing of what was told after it, which stays ahead of whatever it was ahead of."""
    horizon = shortlist.feedback.horizon
    for leader in leaders:
        if horizon is None or leader.slot in shortlist.feedback.told:
            break
        memory = shortlist.memories[leader.slot]
        is_told = not (memory.assistant or memory.traits["asks"])
        if is_told and memory.row.key > horizon:
            first = leader._replace(score=moved[0].score, share=moved[0].share)
            return [first, *(place for place in moved if place.slot != leader.slot)]
    return moved


def _moved(ranked: list[Ranked], links: dict[int, Applied], *, by_place: bool) -> list[Ranked]:
    """Shares differ by orders of magnitude, so `by_place` also moves a memory to a low place outright."""
    if not links:
        return ranked
    given = {
        slot: chance**_STEEP * link.weight
        for slot, (link, chance) in links.items()
        if link.action is Action.EXPAND
    }
    total = sum(given.values())
    left = 1 - _MOST_TAKEN * min(total, 1)
    low_share = left * ranked[:_LOW_PLACE][-1].share if ranked else 0
    found = {place.slot: place for place in ranked}
    moved = []
    for slot in dict.fromkeys((*found, *given)):
        place = found.get(slot) or Ranked(slot, 0, 0)
        own_share = share = left * place.share
        if slot in given:
            link, chance = links[slot]
            share += _MOST_TAKEN * given[slot] / max(total, 1)
            if by_place and link.weight * chance >= _DOUBTFUL:
                share = max(share, low_share * (0.99 + chance / 100))
            if share > 1.1 * own_share:
                place = place._replace(helped=(*place.helped, "linked by feedback on a like question"))
        elif slot in links:
            if _drops(links[slot]):
                continue
            link, chance = links[slot]
            share *= 1 - chance * (1 - link.weight)
            if by_place and chance >= SAME:
                share = min(share, low_share * 0.98)
        moved.append(place._replace(score=share, share=share))
    return sorted(moved, key=lambda place: -place.share)
