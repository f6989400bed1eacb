"""Statements as hits: those that a request needs, and those without which an older memory is not shown."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.sittings import NONE
from fieldmem_core.recall import worth
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.rankers import askings
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.recall.statements import held, rank
from fieldmem_core.recall.statements.chance import of as chances_of
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.recall.statements.held import Held
from fieldmem_core.store.tables import links
from fieldmem_core.values.arrays import Ints, Mask
from fieldmem_core.values.records import Hit
from fieldmem_core.values.statements import LASTS

JOINT = " … "
"""Between the statements of one hit."""

_RIDES_ALONG = 0.4  # of the chance of a message's best statement, from which another of them is shown too


class Recalled(NamedTuple):
    needed: list[Hit]
    """One for each record, the likeliest first."""
    later: dict[int, tuple[Hit, ...]]
    """By the key of a recalled message, what may have replaced something in it."""


def recall(
    candidates: Candidates,
    current: Current,
    request: Request,
    messages: Sequence[int],
    pruned: Collection[int],
    ranked: Sequence[Ranked] | None,
) -> Recalled:
    """`messages` are the slots that the ranking found, and `pruned` those that feedback has ruled out.

    Without the `ranked` messages, there are only the statements that the messages bring along.
    """
    chances = {} if ranked is None else _needed(candidates, current, request, ranked, pruned)
    later = {position: list(current.later(position)) for position in chances}
    later_than_message = _later_than_messages(current, messages)
    brought = [position for each in (*later.values(), *later_than_message.values()) for position in each]
    brought = [position for position in brought if _may_show(candidates, current, position, pruned)]
    if brought:
        found = np.array(brought)
        says_nothing = _are_askings(candidates, current.slots[found]) | _are_errands(
            candidates, current, found
        )
        brought = found[~says_nothing].tolist()
    loaded = held.load(candidates.view, current, [*chances, *brought])
    space = candidates.view.name
    followers = {
        position: _hit([loaded[position]], space, chances.get(position, 0), _follows) for position in brought
    }

    def following(positions: Sequence[int]) -> tuple[Hit, ...]:
        return tuple(followers[position] for position in dict.fromkeys(positions) if position in followers)

    by_record: dict[int, list[int]] = {}
    for position, chance in chances.items():
        of_record = by_record.setdefault(loaded[position].record.key, [])
        if not of_record or chance >= _RIDES_ALONG * chances[of_record[0]]:
            of_record.append(position)
    needed = [
        _hit(
            [loaded[each] for each in sorted(positions)],
            space,
            chances[positions[0]],
            _is_needed,
            following([new for each in positions for new in later[each]]),
        )
        for positions in by_record.values()
    ]
    keys = candidates.index["key"]
    return Recalled(
        needed, {int(keys[slot]): following(positions) for slot, positions in later_than_message.items()}
    )


def _needed(
    candidates: Candidates,
    current: Current,
    request: Request,
    ranked: Sequence[Ranked],
    pruned: Collection[int],
) -> dict[int, float]:
    """By position, the likeliest first."""
    head = candidates.view.store.statement_queue.loaded_head
    allowed = candidates.allowed
    if pruned:
        allowed = allowed.copy()
        allowed[list(pruned)] = False
    matches = rank.matches(candidates, current, allowed, head) if head else None
    if matches is None:
        return {}
    positions, shares = rank.best(matches, request.statements, ranked)
    chances = chances_of(shares) * ~_are_askings(candidates, shares.slots)
    chances[_are_errands(candidates, current, positions)] = 0
    worth_loading = top(chances, chances >= worth.least_chance(request.abstain_below), len(chances))
    return dict(zip(positions[worth_loading].tolist(), chances[worth_loading].tolist(), strict=True))


def _later_than_messages(current: Current, slots: Sequence[int]) -> dict[int, list[int]]:
    """A reply tends to repeat what it answers, so it is as outdated as that."""
    index = current.index
    answered = {
        slot: int(index["before"][slot])
        for slot in slots
        if index["reply"][slot] and index["before"][slot] != NONE
    }
    held_by = current.of_slots([*slots, *answered.values()])
    found = {}
    for slot in slots:
        chances = {
            new: chance
            for old in held_by.get(answered.get(slot, slot), ())
            for new, chance in current.later(old).items()
        }
        if chances:
            found[slot] = sorted(chances, key=lambda new: -chances[new])[:3]
    return found


def _are_askings(candidates: Candidates, slots: Ints) -> Mask:
    """A question about the user can pass for a faint statement."""
    distinct, places = np.unique(slots, return_inverse=True)
    return askings.among(candidates, distinct).askings[places]


def _are_errands(candidates: Candidates, current: Current, positions: Ints) -> Mask:
    """A faint statement in a request that tools have dealt with. Shown again, it would read as an order."""
    records = current.statements["record"][positions]
    is_faint: Mask = current.statements["lasting"][positions] < LASTS
    if not (is_faint.any() and candidates.index["procedure"].any()):
        return np.zeros_like(is_faint)
    return is_faint & np.isin(records, links.with_episode(candidates.view.db, records[is_faint].tolist()))


def _may_show(candidates: Candidates, current: Current, position: int, pruned: Collection[int]) -> bool:
    slot = int(current.slots[position])
    return bool(candidates.allowed[slot]) and slot not in pruned


def _is_needed(statement: Held) -> str:
    return f"a lasting statement: {statement.statement.kind}, on {statement.statement.attribute}"


def _follows(statement: Held) -> str:
    return f"a later statement on {statement.statement.attribute}, which may replace another hit"


def _hit(
    parts: Sequence[Held], space: str, chance: float, why: Callable[[Held], str], later: tuple[Hit, ...] = ()
) -> Hit:
    first = parts[0]
    fields = first.record.public_fields(space)
    fields["private"] = any(part.private for part in parts)
    fields["superseded_by"] = first.successor
    return Hit(
        **fields,
        score=chance,
        confidence=chance,
        why=why(first),
        via=None,
        excerpt=JOINT.join(part.shown for part in parts),
        _key=first.record.key,
        _statements=tuple(part.statement.id for part in parts),
        _later=later,
    )
